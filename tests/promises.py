"""The accuracy that a prediction promises in simulated trials, beside the one that it reaches."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from recommender.prediction.population import make_population
from recommender.prediction.predicting import Plots, PredictionSettings, predict
from tests.series import OPTIONAL, simulate_series

MARKERS, FAMILY_SIZE, PARENTS, LINKED = 300, 10, 12, 10


@dataclass(frozen=True)
class Promise:
    shown: bool
    promised: float
    realised: float


def breed(size, rng):
    """Doubled haploids from crosses among a few parents: their calls, and their families."""
    parents, family = rng.random((PARENTS, MARKERS)) < 0.5, np.arange(size) // FAMILY_SIZE
    crosses = np.array([rng.choice(PARENTS, 2, replace=False) for _ in range(family[-1] + 1)])[family]
    inherited = (rng.random((size, MARKERS // LINKED)) < 0.5).repeat(LINKED, axis=1)
    return np.where(inherited, parents[crosses[:, 0]], parents[crosses[:, 1]]), family


def promise(plan, seed, markers=False):
    """Of the genetic values. With markers, they explain four fifths of the genetic variance."""
    rng, size = np.random.default_rng([seed, 1]), plan.checks + plan.lines * plan.years
    alleles, family = breed(size, rng)
    additive = alleles @ rng.normal(size=MARKERS)
    merits = 0.8**0.5 * (additive - additive.mean()) / additive.std() + 0.2**0.5 * rng.normal(size=size)
    plots, truth = simulate_series(plan, seed, merits if markers else None)
    lines = np.arange(len(truth))
    population = make_population(
        (240 * alleles[:, : MARKERS * markers]).astype(np.uint8),
        lines if markers else np.full(len(lines), -1),
        [f"F{each}" * markers for each in family[lines]],
        [("", "")] * len(lines),
        lines < plan.checks,
    )
    layout = plots.assign(batch=1, **{name: np.nan for name in OPTIONAL if name not in plots})
    found = predict(Plots(layout, plots[["value"]]), population, PredictionSettings())["value"]
    realised = found.lines["genetic_value"].corr(pd.Series(truth)) if plan.genetic else np.nan
    return Promise(found.differences_shown, found.lines["value_accuracy"].mean(), realised)


def means_of(promises):
    """The promised and the realised accuracy, over the runs that promised any."""
    return np.mean([(each.promised, each.realised) for each in promises if each.shown], axis=0)
