import shutil
from contextlib import closing

import pytest

from storage.backups import BackupReason, restoring
from storage.database import Database
from storage.queries.selections import Decision, delete_selection
from tests.databases import on_sqlite
from workflows.catalogue.cohorts import load_cohort
from workflows.core.workspace import LocalOwner, ensure_programme, open_programme
from workflows.importing.run import import_files
from workflows.review.delivery import deliver, deliver_all
from workflows.review.screen import View, screen
from workflows.selections import log


@pytest.fixture
def mine(sheet, work):
    return work(sheet, "2024")


def hand_in(mine, *messages):
    return deliver_all(mine.workspace.database, LocalOwner(), list(messages))


def refusal(mine, message):
    return hand_in(mine, message).refused[message["id"]]


def undo_of(mine, message):
    return mine.message(message["name"], kind="undo", undoes=message["id"])


def by_ben(mine, name, verdict=None, **more):
    log.mark(mine.workspace.acting_as("Ben"), mine.selection, [Decision(mine.entry(name), verdict, **more)])


def test_a_message_sent_again_counts_once(mine):
    first, second = mine.message("A", "accept"), mine.message("A", "reject")
    hand_in(mine, first, second, first)
    assert hand_in(mine, first).stored == [first["id"]]
    assert (mine.state.counts, len(mine.state.steps)) == ({"reject": 1}, 2)


def test_an_undo_sent_again_takes_back_one_step(mine):
    second = mine.message("B", "reject")
    undo = undo_of(mine, second)
    hand_in(mine, mine.message("A", "accept"), second, undo)
    hand_in(mine, undo)
    assert mine.verdicts() == {"A": "accept"}


@pytest.mark.parametrize(
    ("theirs", "ours", "why"),
    [
        ({"verdict": "reject"}, {"verdict": "accept"}, "Meanwhile Ben has rejected it."),
        (
            {"verdict": "accept", "destination": "parent"},
            {"verdict": "accept", "destination": "advance"},
            "Meanwhile Ben has accepted it (parent only).",
        ),
        ({"verdict": "accept"}, {"reason": "No seed"}, "Meanwhile Ben has accepted it."),
        ({"note": "thin"}, {"note": "tall"}, "Meanwhile Ben has written the note “thin”."),
        ({"tags": ["reserve"]}, {"tags": ["rescued"]}, "Meanwhile Ben has tagged it reserve."),
        ({"reason": "Yield"}, {"reason": "Quality"}, "Meanwhile Ben has given the reason “Yield”."),
    ],
)
def test_what_the_sender_had_not_seen_stands_until_they_apply_theirs(mine, theirs, ours, why):
    late = mine.message("A", **ours)
    by_ben(mine, "A", **theirs)
    before = mine.of("A")
    refused = refusal(mine, late)
    assert (refused.why, mine.of("A")) == (why, before)
    assert hand_in(mine, late | refused.amendment).stored == [late["id"]]
    assert mine.state.steps[-1].event.uid == late["id"]


@pytest.mark.parametrize("theirs", [{"verdict": "accept"}, {"note": "thin"}])
def test_agreeing_or_saying_something_else_is_no_conflict(mine, theirs):
    late = mine.message("A", "accept")
    by_ben(mine, "A", **theirs)
    by_ben(mine, "B", "reject")
    assert hand_in(mine, late).stored == [late["id"]]
    assert (mine.of("A").verdict, mine.of("A").note) == ("accept", theirs.get("note", ""))


def test_applying_overrules_only_what_was_shown(mine):
    late = mine.message("A", "accept")
    by_ben(mine, "A", "reject")
    shown = refusal(mine, late)
    by_ben(mine, "A", "hold")
    assert refusal(mine, late | shown.amendment).why == "Meanwhile Ben has held it."


def test_a_tab_that_knew_of_anothers_unsent_decision_may_overrule_it(mine):
    first = mine.message("A", "accept")
    knowing = mine.message("A", "reject", sender="second tab", follows=[first["id"]])
    unknowing = mine.message("A", "hold", sender="third tab")
    assert list(hand_in(mine, first, knowing, unknowing).refused) == [unknowing["id"]]
    assert mine.verdicts() == {"A": "reject"}


def test_a_refused_decision_that_was_undone_leaves_no_trace(mine):
    late = mine.message("A", "accept")
    undo = undo_of(mine, late)
    mine.finish()
    before = mine.state.position
    assert (hand_in(mine, late, undo).stored, mine.state.position) == ([undo["id"]], before)


def test_a_finished_selection_is_reopened_only_by_the_breeders_choice_and_only_once(mine):
    first, second = mine.message("A", "accept"), mine.message("B", "hold")
    mine.finish()
    refused = hand_in(mine, first, second).refused
    assert (mine.state.finished, mine.verdicts()) == (True, {})
    hand_in(mine, first | refused[first["id"]].amendment)
    assert (mine.state.finished, mine.verdicts()) == (False, {"A": "accept"})
    mine.finish()
    assert refusal(mine, second | refused[second["id"]].amendment).remedy == "Reopen and apply"


def test_each_message_goes_to_its_own_selection_under_its_makers_name(mine, work):
    other = work(mine.workspace, "2024")
    lost = mine.message("C", "hold", selection="f00d")
    receipt = hand_in(mine, mine.message("A", "accept", by="Ana"), lost, other.message("B", "reject"))
    assert (mine.verdicts(), other.verdicts()) == ({"A": "accept"}, {"B": "reject"})
    assert (list(receipt.refused), mine.of("A").event.made_by) == ([lost["id"]], "Ana")
    assert deliver(mine.workspace, mine.selection, [other.message("C", "hold")]).refused


@pytest.fixture
def on_file(tmp_path, work):
    """Work in a SQLite file, and a way to add a line to any workspace."""

    def add(workspace, *names):
        rows = "".join(f"{name},2024,{n}\n" for n, name in enumerate(names))
        (tmp_path / "lines.csv").write_text(f"line,cohort,yield\n{rows}")
        import_files(workspace, [tmp_path / "lines.csv"])

    with closing(Database(tmp_path / "first.sqlite")) as database:
        workspace = ensure_programme(database, LocalOwner())
        add(workspace, "Ara", "Bea")
        yield work(workspace, "2024"), add


def test_a_copy_of_the_database_takes_no_decision_unasked_and_none_on_another_line(on_file, tmp_path):
    mine, add = on_file
    shutil.copy(mine.workspace.database.back_up(BackupReason.REQUEST).path, tmp_path / "second.sqlite")
    add(mine.workspace, "Only here")
    messages = [mine.message("Only here", "accept"), mine.message("Bea", "reject")]
    with closing(Database(tmp_path / "second.sqlite")) as copy:
        there = open_programme(copy, LocalOwner())
        add(there, "Only there")
        refused = deliver_all(copy, LocalOwner(), messages).refused
        assert [each.remedy for each in refused.values()] == ["Apply here"] * 2
        receipt = deliver_all(copy, LocalOwner(), [each | refused[each["id"]].amendment for each in messages])
        cohort, state = load_cohort(there, mine.info.id), log.load(there, mine.selection.id)
    assert [cohort.names[cohort.row_of[entry]] for entry in state.standings] == ["Bea"]
    assert receipt.refused[messages[0]["id"]].why == "That line is no longer in cohort 2024."


def test_after_a_restore_a_later_decision_is_not_taken_for_one_that_was_seen(on_file):
    mine, _ = on_file
    database = mine.workspace.database
    backup = database.back_up(BackupReason.REQUEST)
    for verdict in ("hold", "reject", "hold"):
        mine.mark("Bea", verdict)
    late = mine.message("Ara", "accept")
    restoring.restore(database.url, backup.path)
    by_ben(mine, "Ara", "reject")
    assert refusal(mine, late).why == "Meanwhile Ben has rejected it."


def test_the_one_who_is_overruled_is_told(mine):
    mine.decide("accept", "A", "B")
    heard = View(position=mine.state.position)
    by_ben(mine, "A", "reject")
    by_ben(mine, "B", "accept")
    news = screen(mine.workspace, mine.selection, heard)["news"]
    assert [(each["by"], each["overruled"]) for each in news] == [("Ben", ["A"]), ("Ben", [])]


@pytest.mark.parametrize(
    "fault",
    [
        {"name": "Nobody"},
        {"name": "Std"},
        {"name": 5},
        {"verdict": "maybe"},
        {"destination": "bin"},
        {"kind": "finish"},
        {"note": 5},
        {"note": "pasted\0"},
        {"note": "half an emoji \ud83d"},
    ],
)
def test_a_bad_message_is_refused_and_holds_up_no_other(mine, fault):
    bad, good = mine.message("A", "accept") | fault, mine.message("B", "accept")
    receipt = hand_in(mine, bad, good)
    assert (list(receipt.refused), receipt.stored) == ([bad["id"]], [good["id"]])
    assert mine.verdicts() == {"B": "accept"}


@on_sqlite
def test_an_unsent_decision_can_follow_its_selection_through_an_archive(mine, sheet, moved):
    plain, crossing, original = mine.message("A", "accept"), mine.message("B", "accept"), mine.selection
    mine.follow(moved(sheet))
    with sheet.write() as connection:
        delete_selection(connection, original.id)
    mine.mark("B", "reject")
    offer = refusal(mine, plain)
    assert (offer.remedy, mine.verdicts()) == ("Apply there", {"B": "reject"})
    assert hand_in(mine, plain | offer.amendment).stored == [plain["id"]]
    assert refusal(mine, crossing | offer.amendment).remedy == "Apply mine"
    assert mine.verdicts() == {"A": "accept", "B": "reject"}
