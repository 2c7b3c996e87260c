"""Multi-response GBLUP with missing cells: var(y) = G x genetic + I x error, and a mean for each response.

Responses are traits or environments. Conjugate gradients solve V a = y with two passes over the markers a
step, whatever the number of responses. Between steps the covariances are updated by pseudo-expectation
(Xavier & Habier 2022): for any linear t(y), E[t' u_hat] = E[t' u], whose right side is a known trace.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.linalg import block_diag, cho_factor, cho_solve

from recommender.arrays import Floats

ROUNDS, ROUND_TOLERANCE, MOST_STEPS = 8, 0.12, 200
MOST_COARSE_EQUATIONS = 600
SHRINKAGE = 0.3


@dataclass(frozen=True)
class Multitrait:
    gebv: Floats
    """Lines by responses, as deviations from `means`."""
    means: Floats
    genetic: Floats
    """The responses' genetic covariance, for a relationship of one."""
    error: Floats
    """Their error covariance, for records of weight one."""


def correlations(covariance: Floats) -> Floats:
    spread = np.sqrt(covariance.diagonal())
    return np.asarray(covariance / np.outer(spread, spread))


def fit_multitrait(
    features: Floats,
    components: Floats,
    y: Floats,
    weights: Floats,
    *,
    environments: bool = False,
    covariances: tuple[Floats, Floats] | None = None,
    tolerance: float = 0.007,
) -> Multitrait:
    """Predict every line for every response. `y` and `weights` are lines by responses, `y` NaN where missing.

    `components` are the features' leading principal components. Errors are independent between
    `environments`, and their genetic correlations are shrunk to their mean, since there are so many.
    The genetic and error `covariances` are learnt unless they are given.
    """
    weights = np.where(np.isnan(y), 0, weights)
    share = weights / weights.sum(axis=0)
    level = np.nansum(share * y, axis=0)
    centred = np.nan_to_num(y - level)
    scale = np.sqrt((weights * centred**2).sum(axis=0) / (weights > 0).sum(axis=0)).clip(1e-12)
    system = _System(features, components, centred / scale, weights)

    scales = np.outer(scale, scale)
    genetic, error = (
        (each / scales for each in covariances) if covariances else _learn_covariances(system, environments)
    )
    system.solve(genetic, error, tolerance)
    gebv = system.related @ genetic
    unexplained = system.y - gebv - system.errors(system.solution, error)
    return Multitrait(
        gebv * scale, level + (share * unexplained).sum(axis=0) * scale, genetic * scales, error * scales
    )


class _System:
    """V a = y - means, for an `a` that sums to zero in each response and is zero in missing cells."""

    def __init__(self, features: Floats, components: Floats, y: Floats, weights: Floats) -> None:
        self.features, self.y, self.weights = features, y, weights
        self.seen = weights > 0
        self.shares = self.seen / self.seen.sum(axis=0)
        self.noise = np.divide(1, np.sqrt(weights), out=np.zeros(y.shape), where=self.seen)
        self.lengths = np.vecdot(features, features).astype(float)
        self.components = components[:, : max(MOST_COARSE_EQUATIONS // y.shape[1], 1)].astype(float)
        self._seen_components = [self.components[column] for column in self.seen.T]
        self.solution, self.related = np.zeros(y.shape), np.zeros(y.shape)
        """`a`, and G a."""

    def relate(self, columns: Floats) -> Floats:
        effects = columns.T.astype(self.features.dtype) @ self.features
        return np.ascontiguousarray((effects @ self.features.T).T, dtype=float)

    def errors(self, columns: Floats, error: Floats) -> Floats:
        return np.asarray(self.noise * ((self.noise * columns) @ error))

    def centre(self, columns: Floats) -> Floats:
        return np.asarray((columns - np.einsum("ij,ij->j", columns, self.shares)) * self.seen)

    def solve(self, genetic: Floats, error: Floats, tolerance: float) -> None:
        """Improve the solution until the residual is `tolerance` of y."""
        precondition = None
        residual = self.centre(self.y - self.related @ genetic - self.errors(self.solution, error))
        direction, last = np.zeros(self.y.shape), 1.0
        for _ in range(MOST_STEPS):
            if np.linalg.norm(residual) <= tolerance * np.linalg.norm(self.y):
                break
            precondition = precondition or self._preconditioner(genetic, error)
            guess = self.centre(precondition(residual))
            size = float(np.vdot(residual, guess))
            direction, last = guess + size / last * direction, size
            related = self.relate(direction)
            change = self.centre(related @ genetic + self.errors(direction, error))
            length = size / np.vdot(direction, change)
            self.solution += length * direction
            self.related += length * related
            residual -= length * change

    def _preconditioner(self, genetic: Floats, error: Floats) -> Callable[[Floats], Floats]:
        """V's inverse, were the lines unrelated beyond the leading components and errors independent."""
        axes = self.components
        rest = (self.lengths - np.vecdot(axes, axes)).clip(0)
        precision = self.seen / (np.outer(rest, genetic.diagonal()) + self.noise**2 * error.diagonal() + 1e-9)
        parts = (
            own * np.sqrt(column[column > 0, None])
            for own, column in zip(self._seen_components, precision.T, strict=True)
        )
        coarse = block_diag(*(part.T @ part for part in parts))
        factor = cho_factor(coarse + np.kron(np.linalg.inv(genetic), np.eye(axes.shape[1])))

        def precondition(residual: Floats) -> Floats:
            effects = cho_solve(factor, ((precision * residual).T @ axes).ravel(), check_finite=False)
            return np.asarray(precision * (residual - axes @ effects.reshape(len(genetic), -1).T))

        return precondition


def _learn_covariances(system: _System, environments: bool) -> tuple[Floats, Floats]:
    weights, features = system.weights, system.features
    weighted = weights * system.y
    # The leading components are few and large. Flattened, they no longer drown the rest in the estimates.
    axes = system.components / np.linalg.norm(system.components, axis=0).clip(1e-12)
    directions = np.linalg.qr((axes.T.astype(features.dtype) @ features).T)[0]
    scores = (directions.T @ features.T).T.astype(float)
    sizes = np.square(scores).sum(axis=0).clip(1e-12)
    scores *= np.sqrt((1 - max(sizes.min(), system.lengths.mean()) / sizes).clip(0))
    probe = system.relate(weighted) - scores @ (scores.T @ weighted)
    totals = np.square(weights.T.astype(features.dtype) @ features).sum(1) - np.square(
        weights.T @ scores
    ).sum(1)
    traces = (system.lengths - np.vecdot(scores, scores)) @ weights - totals / weights.sum(axis=0)
    traces = traces.clip(1e-9)

    pairs = system.seen.T.astype(float) @ system.seen
    unit = 1 / max(system.lengths.mean(), 1e-9)
    identity: Floats = np.eye(len(traces))
    genetic: Floats = 0.3 * unit * ((identity + 1) / 2 if environments else identity)
    error: Floats = 0.7 * identity
    for _ in range(ROUNDS):
        system.solve(genetic, error, ROUND_TOLERANCE)
        products = probe.T @ system.solution @ genetic
        genetic = _bend((products + products.T) / np.add.outer(traces, traces) / unit) * unit
        if environments:
            genetic = _shrink(genetic)
        root = np.sqrt(weights)
        products = (root * system.y).T @ (root * system.errors(system.solution, error))
        # Few shared lines say little about how errors go together.
        products = (products + products.T) / 2 / (pairs - 1 + 20 * (1 - identity)).clip(1)
        error = _bend(products * identity if environments else products)
    return genetic, error


def _bend(covariance: Floats) -> Floats:
    """A positive definite covariance near this estimate, with variances that standardised values can have."""
    spread = np.sqrt(covariance.diagonal().clip(0.01, 3))
    related = (covariance / np.outer(spread, spread)).clip(-1, 1)
    np.fill_diagonal(related, 1)
    values, vectors = np.linalg.eigh(related)
    return np.asarray(correlations((vectors * values.clip(0.02)) @ vectors.T) * np.outer(spread, spread))


def _shrink(genetic: Floats) -> Floats:
    """Part of the way to equal variances and equal covariances."""
    variance = genetic.diagonal().mean()
    covariance = (genetic.sum() - genetic.trace()) / (genetic.size - len(genetic))
    even = covariance + (variance - covariance) * np.eye(len(genetic))
    return np.asarray(genetic + SHRINKAGE * (even - genetic))
