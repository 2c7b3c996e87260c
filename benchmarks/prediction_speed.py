"""The engines' own solvers beside bWGR at the paper's size, and rrBLUP if it is asked for (a minute).

Usage: python -m benchmarks.prediction_speed [rrblup]
"""

import sys
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from benchmarks.timing import cpu_seconds, print_table, r_result
from recommender.arrays import Floats
from recommender.genomics.doses import signed
from recommender.prediction.gblup import Gblup, fit_gblup
from recommender.prediction.multitrait import fit_multitrait
from recommender.prediction.population import Population, make_population
from recommender.simulation import Design, simulate

TRAITS, HERITABILITY, CAUSAL_SHARE = 10, 0.3, 0.1
REPEATS = 3


def peers(rrblup: bool) -> Iterator[list[object]]:
    calls = np.concatenate([cohort.calls for cohort in simulate(Design(), seed=3).cohorts.values()])
    markers, rng = signed(calls), np.random.default_rng(0)
    effects = rng.normal(size=(calls.shape[1], TRAITS + 3)) * (rng.random((calls.shape[1], 1)) < CAUSAL_SHARE)
    effects = effects @ np.vstack([np.eye(TRAITS), rng.normal(size=(3, TRAITS))])
    effects /= (markers @ effects).std(axis=0)
    truth = markers @ effects
    y = truth + rng.normal(0, (1 / HERITABILITY - 1) ** 0.5, truth.shape)
    sparse = np.where(rng.random(y.shape) < 0.5, np.nan, y)

    lines = np.arange(len(y))

    def ours(fit: Callable[[Population], Floats]) -> tuple[float, Floats]:
        """From the calls, through the population that `predict` makes of them."""
        gebvs, unrelated = [], ([""] * len(y), [("", "")] * len(y), lines < 0)
        return cpu_seconds(
            lambda: gebvs.append(fit(make_population(calls, lines, *unrelated))), REPEATS
        ), gebvs[0]

    def theirs(call: str, gebvs: str, records: Floats, repeats: int = REPEATS) -> tuple[float, Floats]:
        code = f"""Z <- scale(Z, scale = FALSE)
            Y[is.nan(Y)] <- NA
            seconds <- numeric({repeats})
            for (run in 1:{repeats}) seconds[run] <- sum(system.time(fit <- {call})[1:2])
            result <- c(median(seconds), {gebvs})"""
        found = r_result(code, Z=markers, Y=records)
        return found[0], found[1:].reshape(-1, len(y)).T

    def alone(population: Population) -> Gblup:
        return fit_gblup(population.features, lines, y[:, 0], None, population.kept_relationships(len(y)))

    def with_reliabilities(population: Population) -> Floats:
        fit = alone(population)
        return np.where(fit.reliability >= 0, fit.gebv, np.nan)[:, None]

    def together(population: Population, **options: Any) -> Floats:
        return fit_multitrait(
            population.features, population.components, sparse, np.ones(y.shape), **options
        ).gebv

    scale = np.sum(1 - markers.mean(axis=0) ** 2) / 2
    true = np.cov(effects.T) * scale, (1 / HERITABILITY - 1) * np.eye(TRAITS)
    one_trait = {
        "One trait: bWGR `emML`": theirs("bWGR::emML(Y, Z)", "Z %*% fit$b", y[:, 0]),
        "One trait": ours(lambda population: alone(population).gebv[:, None]),
        "One trait, with reliabilities": ours(with_reliabilities),
    }
    if rrblup:
        one_trait["One trait: rrBLUP `mixed.solve`"] = theirs(
            "rrBLUP::mixed.solve(Y, Z = Z)", "Z %*% fit$u", y[:, 0], 1
        )
    ten_traits = {
        "Ten half-missing traits: bWGR `mrr`": theirs("bWGR::mrr(Y, Z)", "Z %*% fit$b", sparse),
        "Ten half-missing traits": ours(together),
        "The same, solved exactly with the true covariances": ours(
            lambda population: together(population, covariances=true, tolerance=1e-4)
        ),
    }
    for runs in (one_trait, ten_traits):
        peer = next(iter(runs.values()))[0]
        for name, (seconds, gebvs) in runs.items():
            accuracy = np.mean([np.corrcoef(gebv, truth[:, k])[0, 1] for k, gebv in enumerate(gebvs.T)])
            yield [name, seconds, peer / seconds, f"{accuracy:.4f}"]


if __name__ == "__main__":
    print_table(["4,674 × 2,219", "CPU, s", "Times bWGR's speed", "Accuracy"], peers("rrblup" in sys.argv))
