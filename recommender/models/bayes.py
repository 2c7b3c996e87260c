"""The paper's Bayesian model: a probit with one Gaussian prior on all effects (BGLR's BRR).

P(accept) = Φ(mean + x·u), u ~ N(0, variance), with BGLR's default prior on the variance. Expectation
propagation gives what its Gibbs sampler converges to, in a few dozen matrix factorisations.
"""

from collections import deque
from dataclasses import dataclass

import numpy as np
from scipy.linalg import cho_solve, cholesky, solve_triangular
from scipy.special import ndtr

from recommender.arrays import Bools, Floats
from recommender.models.probit import evidence
from recommender.models.refitted import Refitted

MOST_WORK = 6e10
"""Lines times the square of the smaller side: 12,000 lines at 2,219 markers, or 3,900 at any density."""

_PRIOR_DEGREES = 5
_PRIOR_MODE = 0.5
"""Of var(Xu), under a scaled inverse chi-square prior."""
_MEAN_VARIANCE = 100.0
_MEMORY = 4
_TOLERANCE = 2e-3


class Bayes(Refitted[None]):
    @staticmethod
    def can_serve(lines: int, width: int) -> bool:
        return lines * min(lines, width) ** 2 <= MOST_WORK

    def tune(self, train: Floats, accepted: Bools) -> None:
        return None

    def probability(self, tuning: None, train: Floats, accepted: Bools, test: Floats) -> Floats:
        return fit_probit(train, accepted, test).probability


@dataclass(frozen=True, eq=False)
class Probit:
    probability: Floats
    """(test rows,) posterior means."""
    variance: float
    """Of one effect."""
    published_share: float
    """The paper's eq. 3, m var / (m var + 2), which counts the unit variance twice and depends on coding."""
    latent_share: float
    """var(Xu) / (var(Xu) + 1): how much of the lines' appeal the predictors explain."""


def fit_probit(train: Floats, accepted: Bools, test: Floats | None = None) -> Probit:
    """Fit (lines, predictors) without gaps to both kinds of answer."""
    width = train.shape[1]
    centre = train.mean(axis=0)
    train, test = (np.float32(1) * (rows - centre) for rows in (train, train[:0] if test is None else test))
    spread = max(float(np.square(train).sum(axis=1).mean()), 1e-6)
    unexplained: Floats = np.zeros(len(test))
    if width > len(train):
        train, test, unexplained = _in_span_of_lines(train, test, spread)
    train, test = (np.insert(rows.astype(np.float32), 0, 1, axis=1) for rows in (train, test))

    posterior = _propagate(train, np.where(accepted, 1.0, -1.0), _PRIOR_MODE / spread)

    variance, (mean, line_variance) = posterior.variance, posterior.at(train)
    explained = float(
        mean.var() + line_variance.mean() - posterior.at(train.mean(axis=0, keepdims=True))[1][0]
    )
    mean, line_variance = posterior.at(test)
    return Probit(
        probability=ndtr(mean / np.sqrt(1 + line_variance + variance * unexplained)),
        variance=variance,
        published_share=width * variance / (width * variance + 2),
        latent_share=explained / (explained + 1),
    )


def _in_span_of_lines(train: Floats, test: Floats, spread: float) -> tuple[Floats, Floats, Floats]:
    """The same inner products from one column a training line, and the test rows' squared length outside."""
    kernel = (train @ train.T).astype(float)
    kernel[np.diag_indices(len(train))] += 1e-3 * spread
    root = cholesky(kernel, lower=True)
    inside = solve_triangular(root, train @ test.T, lower=True).T
    return root, inside, np.maximum(np.square(test).sum(axis=1) - np.square(inside).sum(axis=1), 0)


def _propagate(design: Floats, signs: Floats, prior_mode: float) -> "_Effects":
    """Update every answer's Gaussian stand-in (its "site") and the variance together until they hold still.

    The two creep toward each other, so each step extrapolates from the last few (Anderson acceleration).
    """
    lines = len(signs)
    state = np.r_[*evidence(signs, np.zeros(lines), np.ones(lines)), np.log(prior_mode)]
    proposals: deque[Floats] = deque(maxlen=_MEMORY)
    moves: deque[Floats] = deque(maxlen=_MEMORY)
    for _ in range(60):
        precision, pull = state[:lines].clip(0, 1), state[lines:-1]
        posterior = _Effects(design, precision, pull, float(np.exp(state[-1])))
        mean, line_variance = posterior.at(design)
        cavity = 1 / np.maximum(1 / line_variance - precision, 1 / _MEAN_VARIANCE)
        # The variance's posterior mean, counting only as many effects as the data determine (MacKay 1992).
        squares = np.square(posterior.effects[1:]).sum() + prior_mode * (_PRIOR_DEGREES + 2)
        degrees = max(precision @ line_variance - 1, 0) + _PRIOR_DEGREES
        proposals.append(
            np.r_[
                *evidence(signs, cavity * (mean / line_variance - pull), cavity),
                np.log(squares / (degrees - 2)),
            ]
        )
        moves.append(proposals[-1] - state)
        if np.abs(moves[-1]).max() < _TOLERANCE:
            break
        mix = np.linalg.lstsq(np.diff(moves, axis=0).T, moves[-1])[0]
        leap = mix @ np.diff(proposals, axis=0)
        state = proposals[-1] - leap / max(1, 2 * np.abs(leap).max())
    return posterior


class _Effects:
    """Of the effects, the first being the mean, given the sites."""

    def __init__(self, design: Floats, precision: Floats, pull: Floats, variance: float) -> None:
        self.variance = variance
        weighted = design * np.sqrt(precision, dtype=np.float32)[:, None]
        curvature = weighted.T @ weighted
        curvature[np.diag_indices(len(curvature))] += (
            1 / np.r_[_MEAN_VARIANCE, [variance] * (len(curvature) - 1)]
        )
        self._root = cholesky(curvature.T, lower=True, overwrite_a=True, check_finite=False)
        self.effects = cho_solve((self._root, True), pull.astype(np.float32) @ design, check_finite=False)

    def at(self, rows: Floats) -> tuple[Floats, Floats]:
        """The mean and variance of each row's appeal."""
        whitened = solve_triangular(self._root, rows.T, lower=True, check_finite=False)
        return (rows @ self.effects).astype(float), np.einsum("ij,ij->j", whitened, whitened).astype(float)
