import gc
import weakref

import numpy as np
import pytest

from recommender.loop import Loop
from workflows.catalogue.cohorts import find_cohort
from workflows.catalogue.markers import load_markers
from workflows.core.cache import cache
from workflows.ranking import ranking
from workflows.ranking.background import latest_ranking
from workflows.review.screen import View, screen
from workflows.selections import log, lookup


def work_through(mine, count):
    for turn in range(count):
        mine.mark(mine.ranked()[0][0], "reject" if turn % 3 else "accept")


def forget_everything(workspace):
    """As after a restart: every cache keys on the revision."""
    with workspace.change_data():
        pass


@pytest.mark.parametrize("model", ["combined", "forest", "elastic-net"])
def test_undo_and_reopening_restore_the_ranking_exactly(filled, work, model):
    mine = work(filled, "2023", model=model, round_size=4)
    work_through(mine, 7)
    before = mine.ranked()
    work_through(mine, 2)
    assert mine.ranked() != before
    for _ in range(2):
        log.undo(filled, mine.selection)
    assert mine.ranked() == before
    forget_everything(filled)
    assert mine.ranked() == before


def test_a_forest_keeps_its_list_until_the_round_ends_or_it_is_retrained(filled, work):
    mine = work(filled, "2023", model="forest")
    first = [(name, index) for name, _, index in mine.ranked()]
    work_through(mine, 3)
    assert [(name, index) for name, _, index in mine.ranked()] == first[3:]
    log.retrain(filled, mine.selection)
    assert [(name, index) for name, _, index in mine.ranked()] != first[3:]


def test_later_cohorts_change_no_ranking(filled, work, upload):
    mine = work(filled, "2022")
    before = mine.ranked()
    later = work(filled, "2023")
    work_through(later, 5)
    later.finish()
    upload("more.csv", "line,cohort,selected,Grain yield,New trait\nN1,2030,1,500,1\nN2,2030,0,-500,2\n")
    markers = load_markers(filled, mine.cohort.line_ids).markers
    calls = [",".join([name, *[call] * len(markers)]) for name, call in (("N1", "2"), ("N2", "NA"))]
    upload("markers.csv", "\n".join([",".join(["line", *markers]), *calls]))
    assert mine.ranked() == before


def test_without_history_it_starts_from_the_directions_and_says_so(sheet, work):
    mine = work(sheet, "2024", model="forest", round_size=1)
    assert [row[0] for row in mine.ranked()][:2] == ["A", "E"]
    assert "No earlier decisions" in ranking.rank(sheet, mine.state).basis
    mine.mark("A", "accept")
    assert "Only one kind of answer" in ranking.rank(sheet, mine.state).basis
    mine.mark("F", "reject")
    assert ranking.rank(sheet, mine.state).basis == "Learnt from 2 decisions in this selection."


def test_a_decision_trains_with_the_values_it_was_made_on(sheet, work, upload):
    mine = work(sheet, "2024")
    mine.mark("A", "accept")
    upload("late.csv", "line,cohort,yield,quality\nA,2024,1,5\nB,2024,2,6\n")
    inputs = mine.inputs()
    assert [trait.name for trait in inputs.traits] == ["quality", "rust", "yield"]
    np.testing.assert_array_equal(inputs.problem.candidates.values[:2], [[np.nan, -1, 12], [6, 0.5, 2]])
    assert inputs.problem.candidates.scores[0, 2] > 1
    mine.mark("A", "reject")
    np.testing.assert_array_equal(mine.inputs().problem.candidates.values[0], [5, -1, 1])


def test_history_is_ones_own_finished_work_else_a_named_colleagues_else_the_programmes(upload, empty, work):
    upload(
        "lines.csv", "line,cohort,selected,yield\nA,2023,1,3\nB,2023,0,2\nC,2023,0,1\nD,2024,,1\nE,2024,,2\n"
    )

    def history(workspace, **settings):
        past = work(workspace, "2024", **settings).inputs().problem.history
        return [tuple(answer[:2] for answer in each.answers) for each in past]

    imported, own = [((0, True), (1, False), (2, False))], [((0, True), (2, True))]
    first, second = empty.acting_as("First"), empty.acting_as("Second")
    earlier = work(first, "2023")
    earlier.mark("C", "accept")
    earlier.mark("B", "hold")
    assert history(first) == imported
    earlier.finish()
    assert (history(first), history(second), history(second, learn_from="First")) == (own, imported, own)


def test_the_index_starts_at_the_share_that_this_breeder_keeps(upload, empty):
    rows = [f"L{row},2023,{int(row % 5 < 2)},{row % 7}" for row in range(50)]
    rows += [f"N{row},2024,,{row % 7}" for row in range(30)]
    upload("lines.csv", "\n".join(["line,cohort,selected,yield", *rows]))
    state = lookup.supposing(empty, find_cohort(empty, "2024"), None)
    assert state.settings.target == 12
    assert ranking.rank(empty, state).index.mean() == pytest.approx(0.4, abs=0.02)
    assert lookup.usual_settings(empty, find_cohort(empty, "2023")).target == 6


def test_history_is_from_the_same_stage_unless_asked(upload, empty, work):
    upload("lines.csv", "line,cohort,stage,selected,yield\nA,2023,AYT,1,3\nB,2023,AYT,0,2\nD,2024,PYT,,1\n")
    assert not work(empty, "2024").inputs().history
    assert len(work(empty, "2024", all_stages=True).inputs().history) == 1


def test_when_the_model_fails_the_screen_says_so_and_deciding_goes_on(sheet, work, monkeypatch):
    monkeypatch.setattr(Loop, "index", lambda *_: 1 / 0)
    mine = work(sheet, "2024")
    mine.mark("A", "accept")
    latest_ranking(sheet, mine.state, patience=60)
    shown = screen(sheet, mine.selection, View())
    assert "could not run" in shown["warning"]
    assert (shown["counts"]["accept"], len(shown["queue"])) == (1, 5)


def test_a_followed_selection_does_not_keep_its_model_in_memory(sheet, work, monkeypatch):
    monkeypatch.setattr(cache, "most_bytes", 1)
    first, second = work(sheet, "2024"), work(sheet, "2024")
    insight = latest_ranking(sheet, first.state, patience=60).insight
    model = weakref.ref(ranking.learner_for(sheet, first.state).loop)
    second.ranked()
    gc.collect()
    assert model() is None
    insight.explain([first.entry("A")])


def test_finishing_drops_only_the_models_that_learn_from_it(filled, work):
    ana, ben = (filled.acting_as(name) for name in ("Ana", "Ben"))
    anas, bens, earlier = work(ana, "2023"), work(ben, "2023"), work(ben, "2022")
    earlier.mark(earlier.ranked()[-1][0], "accept")
    before = [ranking.learner_for(filled, each.state) for each in (anas, bens)]
    log.finish(ben, earlier.selection)
    assert ranking.learner_for(filled, anas.state) is before[0]
    assert ranking.learner_for(filled, bens.state) is not before[1]
