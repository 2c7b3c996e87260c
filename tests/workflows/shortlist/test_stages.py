import pytest

from recommender.errors import UserError
from tests.databases import on_sqlite
from workflows.catalogue.cohorts import list_cohorts
from workflows.selections.last_stage import last_stages
from workflows.shortlist import stages
from workflows.shortlist.stages import NextStage


@pytest.fixture
def mine(sheet, work):
    started = work(sheet, "2024")
    started.decide("accept", "A", "D")
    started.mark("B", "hold")
    started.mark("C", "reject")
    return started


def test_accepted_lines_and_checks_go_on_to_a_stage_with_its_own_history(sheet, mine, upload, work):
    to = stages.suggest(sheet, mine.info)
    assert to == NextStage("2025 Stage 2", "Stage 2")
    assert "2 lines and 1 check" in stages.carry(sheet, mine.selection, to)
    assert mine.state.finished
    later = work(sheet, to.cohort)
    assert (later.cohort.names, later.cohort.is_check.tolist()) == (["A", "D", "Std"], [False, False, True])
    upload("results.csv", "line,yield\nA,5\nD,6\nStd,4\n", cohort=to.cohort)
    assert [row[0] for row in later.ranked()] == ["D", "A"]
    assert later.inputs().history == []
    later.change(all_stages=True)
    assert [each.data.info.name for each in later.inputs().history] == ["2024"]


@on_sqlite
def test_each_destination_has_its_own_cohort_and_last_stages_values_stay_in_view(sheet, mine, work):
    mine.mark("B", "accept", destination="retest")
    mine.mark("F", "accept", destination="parent")
    stages.carry(sheet, mine.selection, NextStage("AYT 2025", "AYT"))
    on, again = work(sheet, "AYT 2025"), work(sheet, "2025")
    assert (on.cohort.names, again.cohort.names, again.info.stage) == (["A", "D", "Std"], ["B", "Std"], None)
    last = last_stages(sheet, on.info.id)[on.entry("D")]
    assert (last.label, [(trait, float(text)) for trait, text in last.values()]) == ("2024", [("yield", 8)])
    assert last_stages(sheet, mine.info.id) == {}


@on_sqlite
def test_segments_join_in_one_cohort_and_next_year_follows_suit(sheet, mine, upload, work):
    stages.carry(sheet, mine.selection, NextStage("AYT 2025", "AYT"), with_checks=False)
    other = work(sheet, "2024")
    other.decide("accept", "A", "F")
    assert "also holds 1" in stages.carry(
        sheet, other.selection, NextStage("AYT 2025", ""), with_checks=False
    )
    assert work(sheet, "AYT 2025").cohort.names == ["A", "D", "F"]
    upload("next.csv", "line,cohort,yield\nN,2025,1\nO,2025,2\n")
    assert stages.suggest(sheet, work(sheet, "2025").info) == NextStage("2026 AYT", "AYT")


@on_sqlite
@pytest.mark.parametrize(
    ("to", "said"),
    [
        (NextStage("2024", "AYT"), "does not come after"),
        (NextStage("2019 AYT", "AYT"), "does not come after"),
        (NextStage("2025", " "), "a stage that differs"),
        (NextStage(" ", "AYT"), "needs a name"),
    ],
)
def test_a_wrong_next_stage_changes_nothing(sheet, mine, to, said):
    with pytest.raises(UserError, match=said):
        stages.carry(sheet, mine.selection, to)
    assert (len(list_cohorts(sheet)), mine.state.finished) == (1, False)
