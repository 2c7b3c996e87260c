"""GBLUP by REML: y = mean + W u + error, with W W' the relationship matrix.

One eigendecomposition, on the lines or the markers, whichever are fewer, gives the likelihood at any
variance ratio and every line's prediction error.
"""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import eigh
from scipy.optimize import minimize_scalar

from recommender.arrays import Floats, Ints
from recommender.genomics.kernels import linear_kernel


@dataclass(frozen=True)
class Gblup:
    gebv: Floats
    """For every line, as a deviation from `mean`."""
    standard_error: Floats
    reliability: Floats
    mean: float
    genetic_variance: float
    error_variance: float
    likelihood_ratio: float
    """Twice the log likelihood that the markers add."""


def fit_gblup(features: Floats, tested: Ints, y: Floats, weights: Floats | None = None) -> Gblup:
    """Predict every row of `features` (lines by markers) from the values `y` of its rows `tested`."""
    weights = np.ones(len(y)) if weights is None else weights
    root, share = np.sqrt(weights), weights / weights.sum()
    # Centring with the weights takes the mean out of the likelihood, which is what makes it REML.
    design = features[tested]
    design -= share.astype(design.dtype) @ design
    design *= root.astype(design.dtype)[:, None]
    centred = root * (y - share @ y)

    by_marker = design.shape[1] < len(y)
    gram = linear_kernel(design.T if by_marker else design)
    spectrum, vectors = eigh(gram, overwrite_a=True, check_finite=False, driver="evd")
    real = np.searchsorted(spectrum, max(spectrum[-1], 1e-9) * np.finfo(spectrum.dtype).eps, "right")
    spectrum, vectors = spectrum[real:].astype(float), vectors[:, real:]
    response = centred.astype(design.dtype)
    # `loadings` is each line's covariance with the independent contrasts among the records.
    if by_marker:
        contrasts = (response @ design) @ vectors / np.sqrt(spectrum)
        loadings = features @ vectors
        loadings *= np.sqrt(spectrum).astype(design.dtype)
    else:
        contrasts = (response @ vectors).astype(float)
        loadings = linear_kernel(features, design) @ vectors

    ratio, error, likelihood_ratio = _reml(spectrum, contrasts**2, float(centred @ centred), len(y) - 1)
    gebv = (loadings @ (contrasts / (spectrum + ratio)).astype(design.dtype)).astype(float)
    explained = np.square(loadings, out=loadings) @ (1 / (spectrum + ratio)).astype(design.dtype)
    prior = np.einsum("ij,ij->i", features, features).astype(float)
    return Gblup(
        gebv=gebv,
        standard_error=np.sqrt((prior - explained).clip(0) * error / ratio),
        reliability=(explained / prior.clip(1e-12)).clip(0, 1),
        mean=float(share @ (y - gebv[tested])),
        genetic_variance=error / ratio,
        error_variance=error,
        likelihood_ratio=likelihood_ratio,
    )


def _reml(spectrum: Floats, squares: Floats, total: float, freedom: int) -> tuple[float, float, float]:
    """The error variance over the genetic one, the error variance, and the likelihood ratio."""
    outside = max(total - squares.sum(), 0) if freedom > len(spectrum) else 0

    def error(ratio: float) -> float:
        return max(float(outside + np.sum(squares * ratio / (spectrum + ratio))) / freedom, 1e-300)

    def deviance(log_ratio: float) -> float:
        ratio = np.exp(log_ratio)
        return float(freedom * np.log(error(ratio)) + np.log1p(spectrum / ratio).sum())

    grid = np.log(spectrum.sum() / freedom or 1) + np.arange(-6.0, 8.0)
    start = min(grid, key=deviance)
    ratio = float(np.exp(minimize_scalar(deviance, bounds=(start - 1, start + 1), method="bounded").x))
    return ratio, error(ratio), deviance(grid[-1] + 20) - deviance(np.log(ratio))
