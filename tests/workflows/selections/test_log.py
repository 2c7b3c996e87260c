import pytest

from recommender.errors import UserError
from recommender.problem import Answer
from storage.queries.selections import Decision
from tests.databases import on_sqlite
from tests.seasons import uncached
from workflows.selections import log, lookup
from workflows.selections.merit import MERIT_REASONS, OTHER_REASONS
from workflows.selections.state import fold
from workflows.shortlist import together


def test_only_decisions_on_merit_train(sheet, work):
    mine = work(sheet, "2024")
    mine.mark("A", "accept")
    mine.mark("B", "hold")
    mine.mark("C", "reject", reason="no seed")
    mine.mark("D", "reject", reason="Disease")
    mine.mark("E", note="look again")
    assert mine.state.rounds.recent == (Answer(mine.entry("A"), True), Answer(mine.entry("D"), False))
    mine.mark("D", reason="Mix-up")
    assert mine.state.rounds.recent == (Answer(mine.entry("A"), True),)


@on_sqlite
@pytest.mark.parametrize(
    ("reasons", "trains"),
    [
        (["no seeds", "mixup", "Mixed up at harvest", "too little seed", "seed shortage", "low seed"], False),
        (["shortage of seed", "seed low", "seed lot too small", "low stock", "seed arrived late"], False),
        (["bad sample", "too little data", "too few plots"], False),
        (["plot lost", "no yield data", "kein Saatgut", "ask Maria", *OTHER_REASONS], False),
        (
            ["too tall", "Lodged", "low protein", "small seed", "poor seed quality", "Spelz", *MERIT_REASONS],
            True,
        ),
    ],
)
def test_a_typed_reason_trains_only_if_it_is_about_merit(sheet, work, upload, reasons, trains):
    upload("more.csv", "line,cohort,spelz\nA,2024,1.5\nB,2024,2.5\n")
    mine = work(sheet, "2024")
    for reason in reasons:
        assert mine.mark("A", "reject", reason=reason).marks[0].merit == trains, reason
        assert mine.of("A").answer is (False if trains else None)


def test_the_breeder_has_the_last_word_on_merit(sheet, work):
    mine = work(sheet, "2024")
    mine.mark("A", "reject", reason="zu lang", merit=True)
    mine.mark("A", reason="zu lang", note="sent again with a note")
    assert uncached(sheet) and mine.of("A").answer is False


@pytest.mark.parametrize("first", [None, "reject", "hold"])
@pytest.mark.parametrize("repeated", [None, "No seed"])
def test_accepting_drops_a_reason_against_the_line(sheet, work, first, repeated):
    mine = work(sheet, "2024")
    mine.mark("A", first, reason="No seed")
    mine.mark("A", "accept", reason=repeated)
    assert (mine.of("A").reason, mine.of("A").merit) == ("", True)


def test_rejecting_many_leaves_no_seed_as_it_is(sheet, work):
    mine = work(sheet, "2024")
    mine.mark("A", "reject", reason="No seed")
    mine.mark("B", reason="No seed")
    step = together.plan(mine.cohort, mine.state, [0, 1, 2], "reject")
    together.take(sheet, step, together.Remarks("Yield"))
    assert [mine.of(name).reason for name in "ABC"] == ["No seed", "No seed", "Yield"]


def test_only_an_accepted_line_has_a_destination(sheet, work):
    mine = work(sheet, "2024")
    seen = []
    for verdict, to in [
        ("accept", None),
        (None, "parent"),
        ("accept", None),
        ("hold", None),
        ("accept", None),
    ]:
        mine.mark("A", verdict, destination=to)
        seen.append(mine.of("A").destination)
    assert seen == ["advance", "parent", "parent", None, "advance"]
    with pytest.raises(UserError, match="Only an accepted line"):
        mine.mark("A", "reject", destination="retest")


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
