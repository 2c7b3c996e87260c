"""GBLUP by REML: y = mean + W u + error, with W W' the relationship matrix.

The equations are those of the lines or of the markers, whichever are cheaper. Their spectrum gives the
likelihood at any ratio of the variances, and one Cholesky factor then gives the GEBVs.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
from scipy.linalg import cho_solve, cholesky, solve_triangular
from scipy.optimize import minimize_scalar

from recommender.arrays import Floats, Ints
from recommender.genomics.kernels import linear_kernel
from recommender.prediction.blup import BLOCK, LEAST_NOISE, Blup, Covariance
from recommender.prediction.population import relationships
from recommender.prediction.spectrum import Spectrum, spectra

_GRID = np.arange(-6.0, 8.0)
SETTLED = 4.0
"""A change in the deviance too small to matter."""
LEAST_RATIO = 1e-5
"""Of the largest eigenvalue. Below it, rounding could leave the equations without a solution."""


@dataclass
class Gblup:
    gebv: Floats
    """For every line, as a deviation from `mean`."""
    mean: float
    genetic_variance: float
    error_variance: float
    likelihood_ratio: float
    """Twice the log likelihood that the markers add."""
    find_reliability: Callable[[], Floats]

    @cached_property
    def reliability(self) -> Floats:
        """It costs more than the GEBVs, so it is worked out when it is first wanted."""
        found = self.find_reliability().clip(0, 1)
        # That lets go of the equations.
        self.find_reliability = found.copy
        return found


def fit_gblup(
    features: Floats,
    tested: Ints,
    y: Floats,
    weights: Floats | None = None,
    related: Covariance | None = None,
) -> Gblup:
    """Predict every row of `features` (lines by markers) from the values `y` of its rows `tested`.

    Give `related` where the lines' relationships are at hand already.
    """
    weights = np.ones(len(y)) if weights is None else weights
    # Centring with the weights takes the mean out of the likelihood, which is what makes it REML.
    root, share = np.sqrt(weights).astype(features.dtype), (weights / weights.sum()).astype(features.dtype)
    level = float(np.average(y, weights=weights))
    centred = root * (y - level).astype(features.dtype)
    reml = partial(_reml, total=float(weights @ (y - level) ** 2), freedom=len(y) - 1)

    if related is None and features.shape[1] < len(y):
        design = features[tested]
        design -= share @ design
        design *= root[:, None]
        gram, products = linear_kernel(design.T), centred @ design
        del design
        ratio, error, likelihood_ratio = reml(
            (whole, Spectrum(along.values, along.weights / along.values))
            for whole, along in spectra(lambda rows: rows @ gram, products)
        )
        gram[np.diag_indices_from(gram)] += ratio
        factor = cholesky(gram.T, lower=True, overwrite_a=True, check_finite=False)
        effects = cho_solve((factor, True), products, check_finite=False)
        reliability = partial(_by_markers, features, factor, ratio)
    else:
        related = related or partial(relationships, features)
        kernel = related(tested, tested)
        ratio, error, likelihood_ratio = reml(spectra(partial(_times_centred, kernel, share, root), centred))
        noise = np.maximum(ratio / weights, LEAST_NOISE * kernel.diagonal().max())
        blup = Blup(related, tested, kernel, y - level, noise)
        effects = np.bincount(tested, blup.solved, len(features)).astype(features.dtype) @ features
        reliability = partial(_by_lines, blup, len(features))
    gebv = (features @ effects).astype(float)
    mean = float(np.average(y - gebv[tested], weights=weights))
    return Gblup(gebv, mean, error / ratio, error, likelihood_ratio, reliability)


def _times_centred(kernel: Floats, share: Floats, root: Floats, rows: Floats) -> Floats:
    """Times the kernel of features that were centred with the `share`s and then multiplied by `root`."""
    rows = rows * root
    products = (rows - np.outer(rows.sum(axis=1), share)) @ kernel
    return np.asarray((products - (products @ share)[:, None]) * root)


def _by_markers(features: Floats, factor: Floats, ratio: float) -> Floats:
    unexplained = np.zeros(len(features))
    for start in range(0, len(features), 10 * BLOCK):
        rows = slice(start, start + 10 * BLOCK)
        whitened = solve_triangular(factor, features[rows].T, lower=True, check_finite=False).T
        unexplained[rows] = ratio * np.vecdot(whitened, whitened)
    priors = np.vecdot(features, features)
    return np.asarray((priors - unexplained) / priors.clip(1e-12))


def _by_lines(blup: Blup, lines: int) -> Floats:
    _, priors, explained = blup.predict(lines)
    return np.divide(explained, priors, out=np.zeros(lines), where=priors > 0)


def _reml(
    refinements: Iterable[tuple[Spectrum, Spectrum]], total: float, freedom: int
) -> tuple[float, float, float]:
    """The error variance over the genetic one, the error variance, and the likelihood ratio."""

    def error(ratio: float) -> float:
        outside = max(total - along.weights.sum(), 0)
        return max(float(outside + along.weights @ (ratio / (along.values + ratio))) / freedom, 1e-300)

    def deviance(log_ratio: float) -> float:
        ratio = np.exp(log_ratio)
        return float(freedom * np.log(error(ratio)) + whole.weights @ np.log1p(whole.values / ratio))

    # A rough spectrum flatters the small ratios, so only those count at which it has settled.
    now = np.full(len(_GRID), np.inf)
    for whole, along in refinements:  # noqa: B007 (the functions above read them)
        grid = np.log(whole.weights @ whole.values / freedom or 1) + _GRID
        before, now = now, np.array(list(map(deviance, grid)))
        settled = np.abs(now - before) < SETTLED
        best = int(np.where(settled, now, np.inf).argmin())
        if settled[best] and now[max(best - 1, 0)] >= now[best]:
            break
    else:
        best = int(now.argmin())
    bounds = grid[best] - 1, grid[best] + 1
    ratio = float(np.exp(minimize_scalar(deviance, bounds=bounds, method="bounded").x))
    ratio = max(ratio, LEAST_RATIO * whole.values.max(initial=0))
    return ratio, error(ratio), deviance(grid[-1] + 20) - deviance(np.log(ratio))
