"""What the loop may count on, whichever model it runs."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from recommender.errors import UserError
from recommender.evaluation.metrics import auc
from recommender.loop import Loop, replay
from recommender.models.directions import starting_index
from recommender.models.registry import MODELS
from recommender.problem import Answer, PastCohort, Predictors, answers_from
from recommender.simulation import Design, as_problem, simulate

PROGRAMME = simulate(Design(sizes=(160, 160, 160), markers=90), seed=1)
PROBLEM = as_problem(PROGRAMME)
SELECTED = list(PROGRAMME.cohorts.values())[-1].selected
ANSWERS = tuple(Answer(row, bool(SELECTED[row])) for row in range(0, 160, 3))
LEARNERS = [model for model in MODELS if model != "random"]
REFITTED = ["forest", "elastic-net", "bayes", "neural", "lightgbm"]


def with_cohorts(change, problem=PROBLEM):
    """`change(cohort, selected)` applied to the history and the candidates."""
    history = [
        PastCohort(
            change(past.cohort, np.array([each.accepted for each in sorted(past.answers)])), past.answers
        )
        for past in problem.history
    ]
    return replace(problem, candidates=change(problem.candidates, SELECTED), history=tuple(history))


def with_gaps(cohort, selected):
    random = np.random.default_rng(selected.sum())
    gaps = random.random(cohort.scores.shape) < 0.15
    gaps[::7], gaps[:, random.integers(5)] = True, True
    return replace(
        cohort,
        values=np.where(gaps, np.nan, cohort.values),
        scores=np.where(gaps, np.nan, cohort.scores),
        families=np.where(random.random(len(cohort)) < 0.3, -1, cohort.families),
        genotypes=np.where(random.random(len(cohort)) < 0.3, -1, cohort.genotypes),
    )


@pytest.mark.parametrize("predictors", Predictors)
@pytest.mark.parametrize("model", MODELS)
def test_with_gaps_every_line_gets_a_probability_that_undoing_and_reopening_restore(model, predictors):
    problem = with_cohorts(with_gaps)
    loop = Loop(problem, model, predictors)
    first = loop.index().copy()
    later = loop.index(ANSWERS[:30], ANSWERS[30:33]).copy()
    assert first.shape == (160,)
    assert ((first > 0) & (first < 1) & (later > 0) & (later < 1)).all()
    assert 0.05 < first.mean() < 0.25
    assert np.array_equal(loop.index(), first)
    assert np.array_equal(Loop(problem, model, predictors).index(ANSWERS[:30], ANSWERS[30:33]), later)


@pytest.mark.parametrize("model", LEARNERS)
def test_a_clear_preference_is_learnt_against_the_stated_direction(model):
    def wanted(cohort):
        return cohort.scores[:, 0] < -1

    history = [PastCohort(past.cohort, answers_from(wanted(past.cohort))) for past in PROBLEM.history]
    index = Loop(replace(PROBLEM, history=tuple(history)), model).index()
    assert roc_auc_score(wanted(PROBLEM.candidates), index) > 0.93


@pytest.mark.parametrize("model", LEARNERS)
def test_a_replay_of_shuffled_answers_does_no_better_than_chance(model):
    scores = []
    for seed in range(5):
        *earlier, now = np.random.default_rng(seed).permuted([SELECTED] * 3, axis=1)
        history = tuple(
            replace(past, answers=answers_from(kept))
            for past, kept in zip(PROBLEM.history, earlier, strict=True)
        )
        loop = Loop(replace(PROBLEM, history=history), model)
        scores.append(auc(now[replay(loop, now, max_rounds=3).rows]))
    assert np.mean(scores) == pytest.approx(0.5, abs=0.08)


@pytest.mark.parametrize("model", REFITTED)
def test_having_been_genotyped_is_no_predictor(model):
    def mostly_the_kept(cohort, selected):
        random = np.random.default_rng(selected.sum())
        genotyped = random.random(len(cohort)) < np.where(selected, 0.97, 0.06)
        return replace(cohort, genotypes=np.where(genotyped, random.permutation(cohort.genotypes), -1))

    problem = with_cohorts(mostly_the_kept)
    index = Loop(problem, model, Predictors.MARKERS).index()
    genotyped = problem.candidates.genotypes >= 0
    assert 0.3 < roc_auc_score(genotyped, index) < 0.7
    assert 0.05 < np.median(index) < 0.25


@pytest.mark.parametrize("model", REFITTED)
def test_without_both_kinds_of_answer_the_directions_rank(model):
    alone = replace(PROBLEM, history=())
    rejections = tuple(each for each in ANSWERS if not each.accepted)
    assert np.array_equal(Loop(alone, model).index(rejections), starting_index(alone))


@pytest.mark.parametrize("model", REFITTED)
def test_the_first_few_answers_do_not_throw_the_directions_away(model):
    alone = replace(PROBLEM, history=())
    index = Loop(alone, model).index((Answer(0, True), Answer(1, False)))
    assert np.corrcoef(index, starting_index(alone))[0, 1] > 0.7


@pytest.mark.parametrize("model", MODELS)
def test_three_identical_lines_can_be_replayed(model):
    cohort = PROBLEM.candidates
    same = type(cohort)(
        *(part[[0, 0, 0]] for part in (cohort.values, cohort.scores, cohort.families, cohort.genotypes))
    )
    loop = Loop(replace(PROBLEM, candidates=same, history=(), target=2), model)
    assert sorted(replay(loop, np.array([True, False, True])).rows) == [0, 1, 2]


@pytest.mark.parametrize("model", LEARNERS)
def test_asking_for_markers_where_there_are_none_is_explained(model):
    problem = with_cohorts(lambda cohort, _: replace(cohort, genotypes=np.full(len(cohort), -1)))
    with pytest.raises(UserError, match="markers"):
        Loop(problem, model, Predictors.MARKERS).index()


@pytest.mark.parametrize("model", REFITTED)
def test_a_size_too_large_is_refused_at_once_naming_another_model(model):
    past = PROBLEM.history[0]
    calls = np.broadcast_to(np.uint8(0), (len(PROBLEM.calls), 50_000))
    with pytest.raises(UserError, match=r"16,000 decided lines with 50,000 markers.*'combined'"):
        Loop(replace(PROBLEM, history=(past,) * 100, calls=calls), model, Predictors.MARKERS)
