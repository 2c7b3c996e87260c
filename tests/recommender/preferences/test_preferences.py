from dataclasses import replace

import numpy as np
import pytest

from recommender.models.joint import Joint
from recommender.preferences.explained import explained_variance
from recommender.preferences.responses import responses
from recommender.preferences.retrospective import retrospective
from recommender.problem import Answer, PastCohort, Predictors, answers_from
from recommender.simulation import Design, as_problem, simulate

PROBLEM = as_problem(simulate(Design(sizes=(1500, 200), markers=0)))
COHORT = PROBLEM.history[0].cohort
NOISE = np.random.default_rng(0).normal(size=1500)


def decided(accepted):
    return PastCohort(COHORT, answers_from(accepted))


def test_the_retrospective_index_recovers_the_index_that_was_used():
    weights = np.array([0, 0, 0, 1.0, -0.5])
    index = retrospective([decided(COHORT.scores @ weights > 1.2)]).index
    assert index / index[3] == pytest.approx(weights, abs=0.1)


def test_differentials_are_against_the_whole_cohort_though_only_the_top_was_reviewed():
    best = np.argsort(-COHORT.values[:, 0])[:100]
    past = PastCohort(COHORT, tuple(Answer(row, place < 50) for place, row in enumerate(best)))
    expected = COHORT.values[best[:50]].mean(axis=0) - COHORT.values.mean(axis=0)
    assert retrospective([past]).differentials == pytest.approx(expected)


def test_a_cohort_without_an_accept_has_no_differentials():
    assert np.isnan(retrospective([decided(np.zeros(1500, dtype=bool))]).index).all()


def test_weights_and_curves_show_a_slope_and_a_window():
    appeal = -0.8 * COHORT.scores[:, 4] - 2.0 * (np.abs(COHORT.scores[:, 3]) > 0.8)
    found = responses(
        Joint(replace(PROBLEM, history=(decided(appeal + NOISE > 0.5),)), Predictors.ALL, 0), ()
    )
    assert found.weights[4] == pytest.approx(-0.8, abs=0.15)
    window = found.curves[3].chance
    assert window[len(window) // 2] > 3 * max(window[0], window[-1])
    assert (np.diff(found.curves[4].chance[::6]) < 0).all()
    assert {effect.column for effect in found.effects[:2]} == {3, 4}
    values = PROBLEM.candidates.values[:, 3]
    assert (found.curves[3].window - values.mean()) / values.std() == pytest.approx([-0.8, 0.8], abs=0.3)
    assert [curve.window for at, curve in enumerate(found.curves) if at != 3] == [None] * 4


def test_explained_variance_is_the_true_share_and_needs_the_data():
    problem = replace(PROBLEM, history=(decided(COHORT.scores[:, 0] + NOISE > 1),))
    assert explained_variance(problem, Predictors.TRAITS).latent == pytest.approx(0.5, abs=0.06)
    assert explained_variance(problem, Predictors.MARKERS) is None
