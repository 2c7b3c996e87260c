import pytest

from recommender.errors import UserError
from storage.queries.selections import Decision
from workflows.selections import log, lookup
from workflows.selections.state import fold


def test_only_decisions_on_merit_train(sheet, work):
    mine = work(sheet, "2024")
    mine.mark("A", "accept")
    mine.mark("B", "hold")
    mine.mark("C", "reject", reason="no seed")
    mine.mark("D", "reject", reason="Disease")
    mine.mark("E", note="look again")
    assert mine.state.rounds.recent == ((mine.entry("A"), True), (mine.entry("D"), False))
    mine.mark("D", reason="Mix-up")
    assert mine.state.rounds.recent == ((mine.entry("A"), True),)


def test_a_changed_decision_drops_its_reason_and_keeps_the_note(sheet, work):
    mine = work(sheet, "2024")
    mine.mark("A", "hold", reason="No seed", note="ask the store", tags=["reserve"])
    mine.mark("A", "reject")
    standing = mine.state.of(mine.entry("A"))
    assert (standing.answer, standing.reason, standing.note, standing.tags) == (
        False,
        "",
        "ask the store",
        ("reserve",),
    )


def test_many_lines_are_one_step_to_undo(sheet, work):
    mine = work(sheet, "2024", round_size=3)
    mine.mark("A", "accept")
    log.mark(sheet, mine.selection, [Decision(mine.entry(name), "reject") for name in "ABC"])
    assert mine.state.rounds.number == 2
    log.undo(sheet, mine.selection)
    assert (mine.state.counts, mine.state.rounds.number, mine.state.rounds.left) == ({"accept": 1}, 1, 2)


def test_undo_takes_back_the_users_own_step(sheet, work):
    mine = work(sheet, "2024")
    mine.mark("A", "accept")
    log.mark(sheet.acting_as("Other"), mine.selection, [Decision(mine.entry("B"), "reject")])
    log.undo(sheet, mine.selection)
    assert mine.state.counts == {"reject": 1}
    with pytest.raises(UserError, match="nothing to undo"):
        log.undo(sheet, mine.selection)


def test_the_state_kept_step_by_step_is_that_of_the_whole_log(sheet, work):
    mine = work(sheet, "2024", round_size=2)
    for name, verdict in zip("ABCAD", ["accept", "reject", "hold", "reject", "accept"], strict=True):
        mine.mark(name, verdict)
        kept = mine.state
        whole = fold(kept.selection, kept.events)
        assert (kept.standings, vars(kept.rounds)) == (whole.standings, vars(whole.rounds))


@pytest.mark.parametrize(
    ("name", "verdict", "note", "why"),
    [
        ("Std", "accept", None, "never candidates"),
        ("A", "maybe", None, "not maybe"),
        ("A", "hold", "x" * 10_001, "Shorten"),
    ],
    ids=["check", "verdict", "long note"],
)
def test_a_bad_decision_is_refused(sheet, work, name, verdict, note, why):
    mine = work(sheet, "2024")
    with pytest.raises(UserError, match=why):
        mine.mark(name, verdict, note=note)
    assert not mine.state.standings


def test_a_finished_selection_changes_only_after_reopening(sheet, work):
    mine = work(sheet, "2024")
    mine.finish()
    with pytest.raises(UserError, match="Reopen"):
        mine.mark("A", "accept")
    log.reopen(sheet, mine.selection)
    mine.mark("A", "accept")
    assert mine.state.counts == {"accept": 1}


def test_commands_mean_the_users_latest_open_selection(sheet, work):
    first, second = work(sheet, "2024"), work(sheet, "2024")
    work(sheet.acting_as("Other"), "2024")
    assert lookup.existing(sheet, first.info, None).id == second.selection.id
    second.finish()
    assert lookup.existing(sheet, first.info, None).id == first.selection.id
    assert lookup.existing(sheet, first.info, "selection 2").id == second.selection.id
