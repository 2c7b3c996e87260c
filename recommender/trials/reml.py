"""Estimating variances from a restricted likelihood: its maximum, a test, and an integral over it.

Data are scaled to a variance near one before they come here.
"""

from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from typing import Generic, TypeVar

import numpy as np

from recommender.arrays import Floats

Solution = TypeVar("Solution")

ZERO = 1e-6
"""The least variance. It stands for none."""
UNBOUNDED = 1e6
"""A term held at this variance is not shrunk, which makes it a fixed effect."""
SIGNIFICANT = 3.0
"""Twice the gain in log likelihood that a variance of zero exceeds in 5% of small data sets."""
DRAWS = 240
_MOST_STEPS = 60
_TAIL_FREEDOM = 6


@dataclass(frozen=True)
class Likelihood(Generic[Solution]):
    """A model at given variances."""

    variances: Floats
    log: float
    solution: Solution
    slopes: Callable[[], tuple[Floats, Floats]]
    """Computes the gradient and the average information (Gilmour, Thompson and Cullis 1995)."""


VarianceModel = Callable[[Floats], Likelihood[Solution]]


def maximise(
    model: VarianceModel[Solution], start: Floats, held: Collection[int] = ()
) -> Likelihood[Solution]:
    """By Newton's steps. The variances numbered in `held` stay as they start."""
    best = model(start)
    for _ in range(_MOST_STEPS):
        gradient, information = best.slopes()
        step = _step(best.variances, gradient, information, held)
        if gradient @ step < 2e-4:
            break
        for length in (1, 0.4, 0.1, 0.01):
            tried = model(np.maximum(best.variances + length * step, ZERO))
            if tried.log > best.log:
                best = tried
                break
        else:
            break
    return best


def _step(variances: Floats, gradient: Floats, information: Floats, held: Collection[int]) -> Floats:
    """Newton's step, in which no variance loses more than nineteen twentieths or grows without bound."""
    free = (variances > 1.5 * ZERO) | (gradient > 0)
    free[list(held)] = False
    lowest = np.maximum(variances / 20, ZERO) - variances
    step = np.zeros(len(variances))
    while free.any():
        pull = gradient[free] - information[np.ix_(free, ~free)] @ step[~free]
        step[free] = np.linalg.solve(_steadied(information[np.ix_(free, free)]), pull)
        if not (too_low := free & (step < lowest)).any():
            break
        worst = np.where(too_low, step / np.minimum(lowest, -1e-12), 0).argmax()
        step[worst], free[worst] = lowest[worst], False
    return np.asarray(step / max(1, (step / (10 * variances + 1)).max()))


def _steadied(information: Floats) -> Floats:
    """Invertible even where the data cannot tell two variances apart."""
    return information + np.diag(1e-6 * np.abs(information.diagonal()) + 1e-9)


def degrees_of_freedom(best: Likelihood[Solution], term: int, held: Collection[int] = ()) -> float:
    """How well a variance is known, as Satterthwaite's degrees of freedom."""
    free = best.variances > 100 * ZERO
    free[list(held)], free[term] = False, True
    covariance = np.linalg.inv(_steadied(best.slopes()[1][np.ix_(free, free)]))
    return float(2 * best.variances[term] ** 2 / covariance.diagonal()[free[:term].sum()])


def is_shown(model: VarianceModel[Solution], best: Likelihood[Solution], terms: list[int]) -> bool:
    """Whether the likelihood ratio tells these variances from zero, at the 5% level."""
    if best.variances[terms].sum() < 100 * ZERO:
        return False
    # Five standard errors from zero need no second fit.
    if max(degrees_of_freedom(best, term) for term in terms) > 50:
        return True
    start = np.maximum(best.variances, 0.05)
    start[terms] = ZERO
    return 2 * (best.log - maximise(model, start, terms).log) > SIGNIFICANT


def integrate(model: VarianceModel[Solution], best: Likelihood[Solution]) -> tuple[list[Solution], Floats]:
    """Solutions at variances drawn from their posterior, and weights that sum to one.

    Each standard deviation has a half-Cauchy prior as wide as the data. The draws are importance
    samples of the log variances, from a t distribution about their mode, and are the same every time.
    """

    def posterior(variances: Floats) -> Likelihood[Solution]:
        found = model(variances)

        def slopes() -> tuple[Floats, Floats]:
            gradient, information = found.slopes()
            return gradient + 0.5 / variances - 1 / (1 + variances), information + np.diag(0.5 / variances**2)

        prior = float(np.sum(0.5 * np.log(variances) - np.log1p(variances)))
        return replace(found, log=found.log + prior, slopes=slopes)

    mode = maximise(posterior, np.maximum(best.variances, 0.02))
    precision = mode.slopes()[1] * np.outer(mode.variances, mode.variances)
    rng, size = np.random.default_rng(0), len(precision)
    half = rng.normal(size=(DRAWS // 2, size))
    half /= np.sqrt(rng.chisquare(_TAIL_FREEDOM, (len(half), 1)) / _TAIL_FREEDOM)
    standard = np.vstack([half, -half])
    proposal = -(_TAIL_FREEDOM + size) / 2 * np.log1p((standard**2).sum(axis=1) / _TAIL_FREEDOM)
    variances = mode.variances * np.exp(standard @ np.linalg.cholesky(np.linalg.inv(precision)).T)
    possible = ((variances > ZERO / 100) & (variances < 1e3)).all(axis=1)
    solutions, logs = [], -proposal[possible]
    for place, found in enumerate(map(posterior, variances[possible])):
        solutions.append(found.solution)
        logs[place] += found.log
    weights = np.exp(logs - logs.max())
    return solutions, weights / weights.sum()
