import pytest

from storage.queries.selections import Decision
from tests.work import Work
from tests.workflows.importing.reading import cohort, cohort_names, genotyped, history, marker_file, values
from workflows.catalogue.cohorts import find_entry
from workflows.importing import inventory
from workflows.importing.reading import known_lines
from workflows.importing.removal import remove_cohort, remove_import
from workflows.ranking.background import latest_ranking
from workflows.review.screen import View, screen
from workflows.selections import log
from workflows.selections.settings import Settings

FIRST = """line,cohort,family,selected,yield,class
A,2020,F1,1,5,feed
B,2020,F1,0,4,feed
C,2021,F2,,6,feed
D,2021,F2,,3,feed
"""
SECOND = (
    "line,cohort,family,selected,yield,protein,class\n"
    "A,2020,F9,1,9,12,bread\nB,2020,F1,1,4,13,feed\nX,2020,F1,0,1,1,feed\n"
)


@pytest.fixture
def imports(empty, upload):
    upload("first.csv", FIRST)
    upload("markers.csv", marker_file("a", "B", "C", "D"))
    upload("second.csv", SECOND)
    return [each.id for each in inventory.list_imports(empty)]


def test_removing_an_update_restores_what_stood_before(empty, upload, imports):
    losses = remove_import(empty, imports[2], confirmed=True)
    assert {"Cohort 2020 will lose 1 candidate.", "No values of protein will be left."} <= set(losses)
    data = cohort(empty, "2020")
    assert (data.families, data.attributes) == (["F1"] * 2, [{"class": "feed"}] * 2)
    assert (values(empty, "2020", "yield"), history(empty, "2020")) == (
        {"A": 5, "B": 4},
        {"A": True, "B": False},
    )
    assert "X" not in known_lines(empty)
    assert upload("second.csv", SECOND).stored


def test_what_a_later_file_also_says_outlives_the_first(empty, imports):
    remove_import(empty, imports[0], confirmed=True)
    assert cohort_names(empty) == ["2020"]
    assert history(empty, "2020") == {"A": True, "B": True, "X": False}
    assert values(empty, "2020", "yield") == {"A": 9, "B": 4, "X": 1}


def test_asking_names_what_depends_on_it_and_removes_nothing(empty, imports):
    waiting = cohort(empty, "2021")
    selection = log.start(empty, waiting.info, name="Organic")
    log.mark(empty, selection, [Decision(find_entry(waiting, "C"), "accept")])
    revision = empty.revision()
    lost = "1 decision on 2021, made in Organic by Breeder, will be lost."
    assert lost in remove_cohort(empty, waiting.info.id, confirmed=False)
    assert lost in remove_import(empty, imports[0], confirmed=False)
    learnt = "The ranking of 2021 will no longer learn from them."
    assert learnt in remove_cohort(empty, cohort(empty, "2020").info.id, confirmed=False)
    assert empty.revision() == revision
    assert log.load(empty, selection.id).counts == {"accept": 1}


def test_a_removed_cohort_can_be_imported_again_and_finds_its_markers(empty, upload, imports):
    remove_cohort(empty, cohort(empty, "2020").info.id, confirmed=True)
    assert [each.file_name for each in inventory.list_imports(empty)] == ["first.csv", "markers.csv"]
    upload("first.csv", FIRST)
    assert (genotyped(empty, "2020"), history(empty, "2020")) == (["A", "B"], {"A": True, "B": False})


def test_removing_markers_leaves_the_lines(empty, imports):
    losses = remove_import(empty, imports[1], confirmed=True)
    assert "4 lines will be left without markers. Their decisions stay." in losses
    assert (genotyped(empty, "2021"), cohort(empty, "2021").names) == ([], ["C", "D"])


def test_the_desk_opens_after_a_decided_line_has_been_removed(empty, imports):
    mine = Work(empty, "2020")
    kept = mine.mark("A", "accept")
    mine.mark("X", "reject")
    remove_import(empty, imports[2], confirmed=True)
    latest_ranking(empty, mine.state, patience=60)
    assert [step["id"] for step in screen(empty, mine.selection, View())["steps"]] == [kept.uid]


def corrected(workspace, selection, **verdicts):
    data = cohort(workspace, "2020")
    log.reopen(workspace, selection)
    log.mark(workspace, selection, [Decision(find_entry(data, line), to) for line, to in verdicts.items()])
    log.finish(workspace, selection)


def test_an_imported_decision_corrected_in_the_app_outlives_a_repeat_and_a_removal(empty, upload, imports):
    corrected(empty, log.list_selections(empty)[0], A="reject", X="accept")
    upload("third.csv", SECOND.replace(",12,", ",14,"))
    assert history(empty, "2020") == {"A": False, "B": True, "X": True}
    for each in inventory.list_imports(empty)[2:]:
        remove_import(empty, each.id, confirmed=True)
    assert history(empty, "2020") == {"A": False, "B": False}


def test_a_meetings_list_still_replaces_imported_decisions_after_a_removal(empty, imports):
    info = cohort(empty, "2020").info
    with empty.write() as connection:
        ours = log.begin(empty, connection, info, Settings(1), own=False).state.selection
    corrected(empty, ours, A="reject")
    remove_import(empty, imports[2], confirmed=True)
    assert history(empty, "2020") == {"A": False, "B": False}
