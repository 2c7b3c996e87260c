import re

import pytest

from recommender.errors import UserError
from storage.queries import selections
from tests.databases import on_sqlite
from tests.seasons import uncached
from workflows.catalogue.cohorts import list_cohorts
from workflows.selections import log
from workflows.selections.last_stage import last_stages
from workflows.shortlist import meeting, stages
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


def test_carrying_again_takes_out_what_was_rejected_since_and_keeps_the_rest(sheet, mine, work, upload):
    mine.decide("accept", "B", "E", "F")
    stages.carry(sheet, mine.selection, NextStage("AYT 2025", "AYT"))
    later = work(sheet, "AYT 2025")
    later.decide("accept", "A", "B")
    upload("results.csv", "line,yield\nE,5.5\n", cohort="AYT 2025")
    log.reopen(sheet, mine.selection)
    mine.decide("reject", "B", "D", "E")
    mine.mark("F", destination="retest")
    assert "D" in stages.out_of_date(sheet, mine.cohort, mine.state)
    said = stages.carry(sheet, mine.selection, stages.suggest(sheet, mine.info))
    assert (later.cohort.names, later.cohort.info.stage) == (["A", "B", "E", "Std"], "AYT")
    assert later.verdicts() == {"A": "accept", "B": "accept"}
    assert re.search(r"Taken out of AYT 2025 again: D.*F\. Left in AYT 2025.*: B.*E\.", said)
    assert stages.out_of_date(sheet, mine.cohort, mine.state) == ""


@on_sqlite
def test_a_meetings_list_replaces_what_its_sides_carried(sheet, mine, work):
    stages.carry(sheet, mine.selection, NextStage("Wrong name", "AYT"))
    ben = work(sheet.acting_as("Ben"), "2024")
    ben.mark("A", "accept")
    ours = meeting.begin(sheet, meeting.compare(sheet, [mine.selection, ben.selection]))
    stages.carry(sheet, ours, NextStage("AYT 2025", "AYT"))
    assert [(each.name, each.candidates) for each in list_cohorts(sheet)] == [("2024", 6), ("AYT 2025", 1)]
    with pytest.raises(UserError, match="Meeting has taken the place"):
        stages.carry(sheet, mine.selection, NextStage("AYT 2025", "AYT"))


def test_carrying_is_all_or_nothing(sheet, mine, monkeypatch):
    def fail(*_):
        raise OSError("the disk is full")

    mine.mark("B", "accept", destination="retest")
    monkeypatch.setattr(selections, "set_finished", fail)
    with pytest.raises(OSError, match="full"):
        stages.carry(sheet, mine.selection, NextStage("AYT 2025", "AYT"))
    assert (len(list_cohorts(uncached(sheet))), mine.state.finished) == (1, False)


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


@on_sqlite
def test_every_change_since_carrying_is_named_until_the_list_is_carried_again(sheet, mine):
    mine.mark("E", "accept", destination="retest")
    assert stages.out_of_date(sheet, mine.cohort, mine.state) == ""
    stages.carry(sheet, mine.selection, NextStage("AYT 2025", "AYT"))
    log.reopen(sheet, mine.selection)
    mine.mark("B", "accept")
    mine.mark("D", destination="retest")
    mine.mark("E", destination="advance")
    mine.mark("F", "accept", destination="parent")
    said = stages.out_of_date(sheet, mine.cohort, mine.state)
    assert re.match(
        r"In this list, but not carried on yet: B\. Carried to another [^:]*: D(,| and) E\.", said
    )
    stages.carry(sheet, mine.selection, NextStage("AYT 2025", "AYT"))
    assert stages.out_of_date(sheet, mine.cohort, mine.state) == ""
