import pytest

from recommender.errors import UserError
from tests.databases import on_sqlite
from workflows.selections import log
from workflows.selections.settings import Limit
from workflows.shortlist import chosen, together
from workflows.shortlist.together import Remarks

EVERYONE = range(7)


def planned(mine, rows, *what, **how):
    step = together.plan(mine.cohort, mine.state, rows, *what, **how)
    return step, "".join(mine.cohort.names[row] for row in step.rows)


@pytest.mark.parametrize(("overrule", "first"), [(False, "accept"), (True, "reject")])
def test_deciding_many_spares_checks_and_other_decisions_and_is_one_step(sheet, work, overrule, first):
    mine = work(sheet, "2024")
    mine.mark("A", "accept")
    mine.mark("B", note="thin", tags=["reserve"])
    step, _ = planned(mine, [0, 1, 2, 6], "reject", overrule=overrule)
    together.take(sheet, step, Remarks("Disease", "rusty", ["late", " "]))
    assert mine.verdicts() == {"A": first, "B": "reject", "C": "reject"}
    said = mine.of("B")
    assert (said.reason, said.note, said.tags) == ("Disease", "thin\nrusty", ("reserve", "late"))
    assert planned(mine, [0, 1, 2, 6], "reject", overrule=overrule)[1] == ""
    log.undo(sheet, mine.selection)
    assert (mine.verdicts(), mine.of("B").note) == ({"A": "accept"}, "thin")


@on_sqlite
def test_a_note_or_a_reason_reaches_only_the_lines_listed_and_leaves_a_mishap(sheet, work):
    mine = work(sheet, "2024")
    mine.mark("A", "reject", reason="No seed")
    mine.mark("B", "hold", reason="Mix-up")
    step, listed = planned(mine, [0, 1, 2], "reject", overrule=True)
    together.take(sheet, step, Remarks("Yield", "weak"))
    assert (listed, step.already) == ("BC", 1)
    said = [(mine.of(name).reason, mine.of(name).note) for name in "ABC"]
    assert said == [("No seed", ""), ("Mix-up", "weak"), ("Yield", "weak")]


@on_sqlite
def test_accepting_many_keeps_to_the_limits_and_the_cap_unless_told_otherwise(sheet, work):
    mine = work(sheet, "2024", limits=(Limit("yield", minimum=9),), family_cap=2)
    mine.mark("F", tags=["rescued"])
    step, listed = planned(mine, EVERYONE, "accept")
    assert (listed, step.breaking) == (
        "ABEF",
        {2: "family would have more than 2 accepted", 3: "yield under 9"},
    )
    assert (
        planned(mine, EVERYONE, "accept", past_limits=True)[1]
        == planned(mine, EVERYONE, "hold")[1]
        == "ABCDEF"
    )


@on_sqlite
def test_another_destination_overrules_and_shows_in_the_list(sheet, work):
    mine = work(sheet, "2024")
    mine.mark("A", "accept")
    step, listed = planned(mine, [0, 1], "accept", "parent")
    together.take(sheet, step, Remarks())
    assert (listed, step.otherwise) == ("B", 1)
    assert [row[3] for row in chosen.lines_as_text(mine.cohort, mine.state).rows] == [
        "Next stage",
        "Parent only",
    ]


def test_a_step_is_refused_whole_once_one_of_its_lines_is_decided_elsewhere(sheet, work):
    mine = work(sheet, "2024")
    step, _ = planned(mine, [0, 1], "reject")
    mine.mark("B", "accept")
    with pytest.raises(UserError, match="B has just been decided"):
        together.take(sheet, step, Remarks())
    assert mine.verdicts() == {"B": "accept"}
