"""Which list is a cohort's, and what later cohorts learn from."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from threading import Barrier

import pytest

from recommender.errors import UserError
from storage.database import Database
from storage.queries.selections import Decision
from tests.databases import on_both, on_sqlite
from workflows.catalogue.cohorts import find_cohort, load_cohort
from workflows.core.workspace import LocalOwner, open_programme
from workflows.evaluation.learnt import learnt
from workflows.importing import removal
from workflows.importing.inventory import list_imports
from workflows.selections import deciding, history, lists, log, lookup, managing
from workflows.selections.overview import overview
from workflows.shortlist import finishing, meeting

pytestmark = on_sqlite


@pytest.fixture
def season(sheet, upload):
    """The cohort, with A and B accepted by a file and the rest rejected."""
    upload(
        "kept.csv",
        "line,cohort,selected\n" + "".join(f"{name},2024,{int(name in 'AB')}\n" for name in "ABCDEF"),
    )
    return find_cohort(sheet, "2024")


def learns(workspace):
    found = history.decided(workspace, find_cohort(workspace, "2024"))
    return {found.names[row]: accepted for row, accepted, _ in found.answers}


def list_of(workspace):
    """As every place names it."""
    (summary,) = overview(workspace)
    assert lookup.final(workspace, summary.info, None) == summary.final.selection
    return lists.titled(summary.final.selection), summary.accepted


@on_both
def test_32_first_decisions_at_once_make_one_selection(upload, empty):
    upload(
        "lines.csv", "line,cohort,yield\n" + "".join(f"L{number},2024,{number}.5\n" for number in range(32))
    )
    cohort, together = load_cohort(empty, find_cohort(empty, "2024").id), Barrier(32)

    def decide(entry):
        # Each has a database object of its own, as a command has, so only the database can queue them.
        with closing(Database(empty.database.url)) as database:
            workspace = open_programme(database, LocalOwner())
            together.wait(60)
            deciding.decide(workspace, cohort, Decision(entry, "accept"))

    with ThreadPoolExecutor(32) as pool:
        list(pool.map(decide, cohort.entry_ids.tolist()))
    (state,) = lists.selections_of(empty, cohort.info.id)
    assert state.counts == {"accept": 32}


def test_history_is_laid_over_line_by_line(sheet, season, work):
    imported, mine = learns(sheet), work(sheet, "2024")
    mine.mark("C", "accept")
    mine.mark("A", "reject", reason="No seed")
    assert learns(sheet) == imported
    assert len(learnt(sheet, season).seasons[0].decisions.answers) == 5
    mine.finish()
    assert learns(sheet) == {"B": True, "C": True, "D": False, "E": False, "F": False}
    assert learns(sheet.acting_as("Ben")) == imported
    assert "1 line (B)" in list(finishing.doubts(sheet, mine.cohort, mine.state))[-1]
    log.reopen(sheet, mine.selection)
    assert finishing.take_over_imported(sheet, mine.cohort, mine.selection) == 4
    assert mine.verdicts() == dict.fromkeys("ADEF", "reject") | dict.fromkeys("BC", "accept")


def test_everyone_names_the_meetings_list_once_there_is_one(sheet, season, work):
    ana, ben = (work(sheet.acting_as(name), "2024", name) for name in ("Ana", "Ben"))
    assert list_of(ana.workspace) == ("Imported decisions (the programme's)", 2), "hers is still empty"
    ana.decide("accept", "C", "D", "E")
    ben.decide("accept", "C")
    assert (list_of(ana.workspace), list_of(ben.workspace)) == (("Ana (Ana's)", 3), ("Ben (Ben's)", 1))
    ours = meeting.begin(sheet, meeting.compare(sheet, [ana.selection, ben.selection]))
    log.mark(sheet, ours, [Decision(ana.entry(name), "reject") for name in "AD"])
    log.finish(sheet, ours)
    ana.finish()
    assert {list_of(each) for each in (sheet, ana.workspace, ben.workspace)} == {
        ("Meeting (the programme's)", 1)
    }
    assert "The cohort's list is Meeting" in lists.described(ana.workspace, ana.state)
    assert [name for name, accepted in learns(ben.workspace).items() if accepted] == ["B", "C"]


def test_colleagues_lists_are_not_the_cohorts_until_they_meet(sheet, work):
    work(sheet.acting_as("Ana"), "2024").mark("A", "accept")
    assert list_of(sheet) == ("Selection 1 (Ana's)", 1)
    work(sheet.acting_as("Ben"), "2024").mark("B", "accept")
    assert (overview(sheet)[0].accepted, overview(sheet)[0].status) == (None, "Needs a meeting")
    with pytest.raises(UserError, match="Hold a meeting"):
        list_of(sheet)


def test_a_later_file_reaches_the_open_selection_but_overturns_nothing_decided_there(sheet, upload, work):
    upload("first.csv", "line,cohort,selected\nA,2024,1\nB,2024,0\n")
    mine = work(sheet, "2024")
    managing.delete(sheet, mine.state)
    mine.selection = lookup.final(sheet, mine.info, None)
    mine.mark("C", "hold")
    report = upload("second.csv", "line,cohort,selected\nA,2024,0\nB,2024,0\nC,2024,1\nD,2024,1\n")
    assert mine.verdicts() == {"A": "reject", "B": "reject", "C": "hold", "D": "accept"}
    assert report.warnings[-1].endswith("where that decision stays: C.")
    removal.remove_import(sheet, list_imports(sheet)[-1].id, confirmed=True)
    assert mine.verdicts() == {"A": "accept", "B": "reject", "C": "hold"}
    removal.remove_import(sheet, list_imports(sheet)[-1].id, confirmed=True)
    assert mine.verdicts() == {"C": "hold"}


def test_a_trial_list_teaches_only_what_the_finished_selection_left_open_and_says_so(sheet, upload, work):
    mine = work(sheet, "2024")
    mine.mark("A", "reject")
    mine.finish()
    report = upload("next.csv", "line\nA\nB\n", follows="2024")
    assert "already decided 1 of these lines" in report.warnings[-1]
    assert learns(sheet) == dict.fromkeys("ACDEF", False) | {"B": True}


@on_both
def test_names_stay_unique_and_a_meeting_keeps_its_sides(sheet, season, work):
    first, second = work(sheet, "2024", "Selection 3"), work(sheet.acting_as("Ben"), "2024")
    assert second.selection.name == "Selection 4"
    for name, why in ((" selection 4", "Ben already has"), ("", "1 to")):
        with pytest.raises(UserError, match=why):
            managing.rename(sheet, first.selection, name)
    ours = meeting.begin(sheet, meeting.compare(sheet, [first.selection, second.selection]))
    imported = lists.selections_of(sheet, season.id)[0]
    for state, why in ((first.state, "Delete the meeting first"), (imported, "remove that import")):
        with pytest.raises(UserError, match=why):
            managing.delete(sheet, state)
    managing.delete(sheet, log.load(sheet, ours.id))
    shown = first.state
    first.mark("A", "accept")
    with pytest.raises(UserError, match="has just changed"):
        managing.delete(sheet, shown)
    managing.delete(sheet, first.state)
    assert [each.name for each in log.list_selections(sheet)] == ["Imported decisions", "Selection 4"]
