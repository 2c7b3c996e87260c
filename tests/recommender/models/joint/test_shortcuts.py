"""The fits that are skipped or cut short must be ones that would not have counted."""

import numpy as np
import pytest

from recommender.loop import Loop
from recommender.models.joint import mixture
from recommender.models.joint.history import SWEEPS
from recommender.models.joint.inference import fit
from recommender.models.joint.priors import TEMPERAMENTS, general_prior
from recommender.problem import answers_from
from recommender.simulation.sheets import Manner, simulated_sheet


@pytest.mark.parametrize("manner", Manner)
def test_history_has_the_temperament_that_trying_them_all_finds(manner):
    problem = simulated_sheet(manner, (300, 100), 2).problem
    model = Loop(problem, "joint").ranker
    cohorts = [model.encoding.observations(0, problem.history[0].answers)]
    scores = {
        at: np.log(each.chance)
        + fit(cohorts, general_prior(problem, model.encoding, each), SWEEPS).log_evidence
        for at, each in enumerate(TEMPERAMENTS)
        if each.slopes >= 1
    }
    assert model.history.temperament == max(scores, key=scores.get)


@pytest.mark.parametrize("manner", Manner)
@pytest.mark.parametrize("sizes", [(300,), (200, 300)])
def test_the_index_is_the_same_with_every_fit_finished(manner, sizes, monkeypatch):
    sheet = simulated_sheet(manner, sizes, 0)
    answers = answers_from(sheet.selected)[:200]
    quick = Loop(sheet.problem, "joint").index(answers)
    monkeypatch.setattr(mixture, "HOPELESS", np.inf)
    np.testing.assert_array_equal(quick, Loop(sheet.problem, "joint").index(answers))
