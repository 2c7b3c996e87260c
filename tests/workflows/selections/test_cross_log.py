"""A cross plan's log: the selection's own saving, undo and conflicts, on crosses."""

from uuid import uuid4

import pytest

from recommender.errors import UserError
from tests.work import Work
from workflows.catalogue.cohorts import find_cohort, load_cohort
from workflows.catalogue.pedigree import load_pedigree
from workflows.importing import removal
from workflows.importing.inventory import list_imports
from workflows.review.delivery import deliver, deliver_all
from workflows.selections import cross_log, history, lists, log
from workflows.selections.cross_log import ParentPair

AB, AC, BA = ParentPair("A", "B"), ParentPair("A", "C"), ParentPair("B", "A")


@pytest.fixture
def plan(sheet):
    return cross_log.start(sheet, find_cohort(sheet, "2024"), {"crosses": 3})


def standing(workspace, plan):
    marked = cross_log.marked_crosses(workspace, log.load(workspace, plan.id)).values()
    return {each.pair: (each.standing.verdict, each.stored.family) for each in marked}


def message(workspace, plan, verdict, *pairs, **more):
    seen = log.load(workspace, plan.id).events[-1].uid
    sent = {"id": uuid4().hex, "kind": "mark", "selection": plan.uid, "sender": "one tab", "seen": seen}
    return sent | {"crosses": list(map(list, pairs)), "verdict": verdict} | more


def test_a_message_counts_once_and_can_be_undone(sheet, plan):
    both = message(sheet, plan, "accept", AB, AC)
    for _ in range(2):
        assert deliver_all(sheet.database, sheet.actor, [both]).stored == [both["id"]]
    assert standing(sheet, plan) == {AB: ("accept", "BE2025-001"), AC: ("accept", "BE2025-002")}
    deliver(sheet, plan, [{"id": "back", "kind": "undo", "undoes": both["id"]}])
    assert standing(sheet, plan) == {}


def test_a_family_name_stays_with_its_cross_and_is_never_given_again(sheet, plan, upload):
    upload("own.csv", "line,cohort,family,yield\nG,2023,be2025_002,3\n")
    cross_log.mark(sheet, plan, [AB], "accept")
    log.undo(sheet, plan)
    cross_log.mark(sheet, plan, [AC], "reject")
    cross_log.mark(sheet, plan, [BA, AB], "accept")
    assert standing(sheet, plan) == {
        AB: ("accept", "BE2025-001"),
        AC: ("reject", None),
        BA: ("accept", "BE2025-003"),
    }


def test_a_colleagues_unseen_decision_is_not_overturned(sheet, plan):
    late = message(sheet, plan, "accept", AC, AB)
    cross_log.mark(sheet.acting_as("Ana"), plan, [AB], "reject")
    refusal = deliver(sheet, plan, [late]).refused[late["id"]]
    assert refusal.why == "A × B: Meanwhile Ana has rejected it."
    assert standing(sheet, plan) == {AB: ("reject", None)}
    assert deliver(sheet, plan, [late | refusal.amendment]).stored
    assert [verdict for verdict, _ in standing(sheet, plan).values()] == ["accept"] * 2


@pytest.mark.parametrize(
    ("verdict", "pair", "why"),
    [
        ("hold", AB, "accepted or rejected"),
        ("accept", ("A", "A"), "two different parents"),
        ("accept", ("A", "Nobody"), "no line named Nobody"),
        ("accept", ("A",), "cannot be read"),
    ],
)
def test_what_cannot_be_recorded_is_refused(sheet, plan, verdict, pair, why):
    sent = message(sheet, plan, verdict, pair)
    assert why in deliver(sheet, plan, [sent]).refused[sent["id"]].why
    assert standing(sheet, plan) == {}


def test_a_plan_is_no_selection_of_lines_and_teaches_nothing(sheet, plan):
    work = Work(sheet, "2024")
    before = history.revision(sheet)
    cross_log.mark(sheet, plan, [AB, AC], "accept")
    log.finish(sheet, plan)
    assert log.list_selections(sheet) == [work.selection] == [log.last_worked_on(sheet)]
    assert not lists.cohort_list(sheet, plan.cohort_id).has_decisions
    assert history.decided(sheet, work.info) is None
    assert history.revision(sheet) == before
    with pytest.raises(UserError, match="is finished"):
        cross_log.mark(sheet, plan, [BA], "accept")


def test_starting_twice_gives_the_open_plan(sheet, plan):
    info = find_cohort(sheet, "2024")
    assert cross_log.start(sheet, info, {"progeny": "ril"}) == plan
    assert cross_log.stored_settings(log.load(sheet, plan.id)) == {"crosses": 3, "progeny": "ril"}
    log.finish(sheet, plan)
    assert cross_log.start(sheet, info, {}).name == "Cross plan 2"


def test_progeny_that_name_a_cross_get_its_parents_for_good(sheet, plan, upload, moved):
    cross_log.mark(sheet, plan, [BA], "accept")
    report = upload(
        "progeny.csv",
        "line,cohort,family,female_parent,male_parent,yield\n"
        "P1,2026,BE2025-001,,,1\nP2,2026,BE2025-001,C,D,2\nP3,2026,BE2025-002,,,3\n"
        "be2025_001_7,2026,,,,4\nbe2025_0017,2026,,,,5\n",
    )
    assert "2 lines to planned crosses: BE2025-001." in report.matched
    copy = moved(sheet)
    assert standing(copy, cross_log.list_plans(copy)[0]) == {BA: ("accept", "BE2025-001")}
    losses = removal.remove_import(sheet, list_imports(sheet)[0].id, confirmed=True)
    assert "1 decision on 2024, made in Cross plan by Breeder, will be lost." in losses
    for workspace in (sheet, copy):
        progeny = load_cohort(workspace, find_cohort(workspace, "2026").id)
        assert progeny.parents == [("B", "A"), ("C", "D"), (None, None), (None, None), ("B", "A")]
        assert load_pedigree(workspace).parents["P1"] == ("B", "A")


def test_a_cross_outlives_its_parents_import_and_follows_a_new_spelling(sheet, plan, upload):
    upload("old.csv", "line,cohort,yield\nOld-7,2020,3\n")
    cross_log.mark(sheet, plan, [ParentPair("A", "Old-7")], "accept")
    removal.remove_import(sheet, list_imports(sheet)[-1].id, confirmed=True)
    assert standing(sheet, plan) == {("A", "Old-7"): ("accept", "BE2025-001")}
    upload("again.csv", "line,cohort,yield\nOLD 7,2020,3\n")
    cross_log.mark(sheet, plan, [ParentPair("A", "OLD 7")], "reject")
    assert standing(sheet, plan) == {("A", "OLD 7"): ("reject", "BE2025-001")}
