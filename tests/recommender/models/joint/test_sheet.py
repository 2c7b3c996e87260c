"""What the joint model learns from beside traits and markers, and what must teach it nothing."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.special import ndtri

from recommender.evaluation.metrics import auc
from recommender.loop import Loop
from recommender.models.joint import Joint
from recommender.problem import Answer, PastCohort, Predictors, TextColumn, answers_from, standardise
from recommender.simulation.sheets import Manner, simulated_sheet

PLAIN = simulated_sheet(Manner.NOISY, (300, 300), 0).problem
FIRST_SEASON = replace(PLAIN, history=())
NAMED = {
    "text_columns": (TextColumn("class", ("a", "b")),),
    "earlier_names": ("yield last year",),
    "ancestor_names": ("A", "B"),
}


def in_column(marked, width, blank):
    table = np.full((len(marked), width), blank)
    table[:, 0] = marked
    return table


def parents(marked):
    """Each line is a cross of its own."""
    table = in_column(marked, 6, -1)
    table[:, 1] = np.where(marked < 0, -1, 2 + np.arange(len(marked)))
    return table


# From 0 or 1 for each line, to the fields of a cohort that show it.
SHOWN_AS = {
    "categories": lambda marked: {"categories": marked[:, None]},
    "ancestors": lambda marked: {"ancestors": parents(marked)},
    "ancestor_verdicts": lambda marked: {
        "ancestors": in_column(np.minimum(marked, 0), 6, -1),
        "ancestor_verdicts": in_column(2 * marked - 1, 6, 0),
    },
    "earlier": lambda marked: {"earlier": np.where(marked < 0, np.nan, 2.0 * marked)[:, None]},
    "failed": lambda marked: {"failed": in_column(marked == 0, 4, False)},
    "sureness": lambda marked: {
        "reliabilities": np.where(marked < 0, np.nan, 0.2 + 0.7 * marked)[:, None].repeat(4, axis=1)
    },
}


def described(part, past, now, accepted):
    earlier, candidates = PLAIN.history[0].cohort, PLAIN.candidates
    history = (PastCohort(replace(earlier, **SHOWN_AS[part](past)), answers_from(accepted)),)
    return replace(PLAIN, candidates=replace(candidates, **SHOWN_AS[part](now)), history=history, **NAMED)


@pytest.mark.parametrize("part", SHOWN_AS)
def test_what_swayed_earlier_decisions_ranks_the_candidates_and_is_named_as_the_reason(part):
    past, now, whim = np.random.default_rng(0).integers(2, size=(3, 300))
    model = Joint(described(part, past, now, past & whim == 1), Predictors.ALL, 0)
    index, terms = model.index((), ()), model.contributions((), (), np.arange(300))
    assert auc(now[np.argsort(-index)] == 1) > 0.95
    sums = {
        name: value.reshape(300, -1).sum(axis=1)
        for name, value in vars(terms).items()
        if name not in ("rows", "relatives")
    }
    assert max(sums, key=lambda name: sums[name].std()) == part
    assert sum(sums.values()) == pytest.approx(ndtri(index), abs=1e-5)


@pytest.mark.parametrize("part", [part for part in SHOWN_AS if part != "failed"])
def test_filling_it_in_for_the_kept_lines_alone_lifts_no_line(part):
    rng = np.random.default_rng(0)
    kept, filled = rng.random((2, 300)) < 0.3
    past, now = (np.where(has, rng.integers(2, size=300), -1) for has in (kept, filled))
    parts = Joint(described(part, past, now, kept), Predictors.ALL, 0).terms(())
    assert getattr(parts, part)[filled].mean() == pytest.approx(0, abs=1e-3)
    assert not getattr(parts, part)[~filled].any()


@pytest.mark.parametrize("problem", [PLAIN, FIRST_SEASON])
def test_the_breeders_own_weights_start_the_ranking(problem):
    weights = np.array([0, 10.0, -30.0, 0])
    index = Loop(replace(problem, weights=weights)).index()
    assert np.corrcoef(ndtri(index), problem.candidates.scores @ weights)[0, 1] > 0.85


@pytest.mark.parametrize("settled", [True, False])
def test_a_named_fault_counts_against_that_trait_and_spares_the_others(settled):
    scores = FIRST_SEASON.candidates.scores
    rows = np.argsort(-np.minimum(scores[:, 0], scores[:, 1]))[:5].tolist()

    def slopes(fault):
        answers = tuple(Answer(row, False, fault) for row in rows)
        index = Loop(FIRST_SEASON).index(*((answers, ()) if settled else ((), answers)))
        return np.linalg.lstsq(np.c_[scores, np.ones(300)], ndtri(index))[0]

    unnamed, named = slopes(-1), slopes(0)
    assert named[0] < unnamed[0] - 0.1
    assert named[1] > unnamed[1]


def test_hundreds_of_traits_add_little_more_than_a_feature_each():
    values = np.random.default_rng(0).normal(size=(60, 300))
    values[values > 2] = np.nan
    cohort = replace(PLAIN.candidates.only(np.arange(60)), values=values, scores=standardise(values))
    problem = replace(FIRST_SEASON, candidates=cohort, directions=np.ones(300), target=8)
    model = Joint(problem, Predictors.ALL, 0)
    assert len(model.encoding.groups) < 360
    assert model.index((), ()).sum() == pytest.approx(8, rel=0.05)


def test_the_lasting_index_knows_a_rule_in_the_traits_own_units():
    sheet = simulated_sheet(Manner.RULE, (300, 300), 0)
    now = sheet.problem.candidates
    now = replace(now, values=now.values * [100, 1, 0.1, 5] + 40)
    lasting = Joint(replace(sheet.problem, candidates=now), Predictors.ALL, 0).lasting_index(())
    assert lasting.chance(now.values).sum() == pytest.approx(sheet.problem.target, rel=0.05)
    for appeal in lasting.appeal(now.values), now.values @ lasting.weights:
        assert auc(sheet.selected[np.argsort(-appeal)]) > 0.99
