import numpy as np
import pytest

from recommender.errors import UserError
from tests.databases import on_sqlite
from workflows.selections import scales
from workflows.selections.search import found_by
from workflows.selections.settings import Limit
from workflows.shortlist import exploring
from workflows.shortlist.exploring import Filter


@on_sqlite
def test_a_line_must_meet_every_part_of_a_filter(sheet, work):
    mine = work(sheet, "2024", limits=(Limit("yield", minimum=8),))
    mine.mark("A", "accept", note="Lodged")
    mine.mark("D", tags=["old seed"])

    def found(**parts):
        return "".join(
            np.array(mine.cohort.names)[exploring.matching(mine.cohort, mine.state, Filter(**parts))]
        )

    assert (found(text=" LODG"), found(text="seed"), found(families=["F2"])) == ("A", "D", "DEF")
    assert found(statuses=["accept", "set aside"]) == "AF"
    assert found(texts={"class": ["white", ""]}) == "CDE"
    assert found(windows=[Limit("yield", maximum=9)]) == "CDF"
    assert found(families=["F1"], texts={"class": ["red"]}, windows=[Limit("rust", minimum=0)]) == "B"


@on_sqlite
def test_search_finds_what_the_file_says_of_a_line(empty, upload, work):
    upload("notes.csv", "line,cohort,yield,remarks\nA,2024,1,Frost damage\nB,2024,2,\nC,2024,3,late\n")
    mine = work(empty, "2024")
    mine.mark("C", "reject", reason="frosted ears")
    assert found_by(mine.cohort, mine.state, "FROST").tolist() == [True, False, True]


@on_sqlite
def test_a_filter_and_the_comparison_go_by_the_base_on_show(sheet, work):
    mine = work(sheet, "2024", against_check="Std", hidden_traits=("rust",))
    wanted = Filter(windows=[Limit("yield", 90, 110, "percent", "Std")])
    assert np.flatnonzero(exploring.matching(mine.cohort, mine.state, wanted)).tolist() == [1, 2, 6]
    facts = exploring.side_by_side(mine.cohort, mine.state, [0, 2], np.full(7, np.nan)).rows
    assert facts[1:3] == [["yield", "120%", "90%"], ["Family", "F1", "F1"]]


@on_sqlite
def test_limits_are_drawn_on_the_scale_that_is_shown(sheet, work):
    mine = work(
        sheet,
        "2024",
        limits=(Limit("yield", 90, 120, "percent", "Std"), Limit("rust", None, -0.5, "difference", "Std")),
    )
    for base, places in ((None, [[9, 12], [0.5]]), ("Std", [[90, 120], [-0.5]])):
        shown = scales.shown(mine.cohort, base)
        assert [exploring.limit_values(mine.cohort, mine.state, each) for each in shown] == places


def test_a_check_marked_in_the_app_is_no_candidate_and_takes_no_accepted_line_away(sheet, work):
    mine = work(sheet, "2024")
    mine.mark("A", "accept")
    with pytest.raises(UserError, match="A: accepted in Selection 1"):
        exploring.change_checks(sheet, mine.cohort, [0])
    with pytest.raises(UserError, match="at least one"):
        exploring.change_checks(sheet, mine.cohort, range(7))
    exploring.change_checks(sheet, mine.cohort, [1])
    assert sorted(row[0] for row in mine.ranked()) == ["C", "D", "E", "F", "Std"]
    with pytest.raises(UserError, match="B is a check"):
        mine.mark("B", "accept")


def test_a_lines_earlier_stages_leave_out_later_ones(sheet, upload, work):
    upload("others.csv", "line,cohort,height,selected\nA,2023,90,1\nZ,2023,80,0\nA,2025,70,0\nZ,2025,60,1\n")
    cohort = work(sheet, "2024").cohort
    assert exploring.earlier_stages(sheet, cohort, 0) == (
        ["Cohort", "height", "Decision"],
        [["2023", "90", "accept"]],
    )
    assert exploring.earlier_stages(sheet, cohort, 1).rows == []
