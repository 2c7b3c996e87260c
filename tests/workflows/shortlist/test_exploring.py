import numpy as np
import pytest

from recommender.errors import UserError
from tests.databases import on_sqlite
from workflows.selections import log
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


@pytest.mark.parametrize(("overrule", "first"), [(False, "accept"), (True, "reject")])
def test_deciding_many_spares_checks_and_other_decisions_and_is_one_step(sheet, work, overrule, first):
    mine = work(sheet, "2024")
    mine.mark("A", "accept")
    mine.mark("B", note="thin", tags=["reserve"])
    how = {"reason": "Disease", "note": "rusty", "tags": ["late"], "overrule": overrule}
    log.mark(
        sheet,
        mine.selection,
        exploring.marks_for_many(mine.cohort, mine.state, [0, 1, 2, 6], "reject", **how),
    )
    assert mine.verdicts() == {"A": first, "B": "reject", "C": "reject"}
    assert (mine.of("B").reason, mine.of("B").note, mine.of("B").tags) == (
        "Disease",
        "thin\nrusty",
        ("reserve", "late"),
    )
    assert exploring.marks_for_many(mine.cohort, mine.state, [0, 1, 2, 6], "reject", **how) == []
    log.undo(sheet, mine.selection)
    assert (mine.verdicts(), mine.of("B").note) == ({"A": "accept"}, "thin")


@on_sqlite
def test_limits_are_drawn_in_the_traits_own_units(sheet, work):
    mine = work(
        sheet,
        "2024",
        limits=(Limit("yield", 90, 120, "percent", "Std"), Limit("rust", None, -0.5, "difference", "Std")),
    )
    assert [exploring.limit_values(mine.cohort, mine.state, trait) for trait in ("yield", "rust")] == [
        [9, 12],
        [0.5],
    ]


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
