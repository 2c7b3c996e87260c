"""A matrix's eigenvalues, or a few numbers that stand for them in any smooth sum over them.

A likelihood needs only such sums. For a large matrix, Lanczos's steps from random vectors give them for a
hundredth of the work of its eigenvectors (Ubaru, Chen and Saad 2017).
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
from scipy.linalg import eigh, eigh_tridiagonal

from recommender.arrays import Floats

MOST_EXACT = 1000
PROBES = 15
"""They add a fifteenth to the sampling variance of a variance that is estimated with them."""
MOST_STEPS, STEPS_AT_A_TIME = 240, 4


class Spectrum(NamedTuple):
    """The sum of f over it is `weights @ f(values)`. Values that are zero but for rounding are left out."""

    values: Floats
    weights: Floats


def spectra(times: Callable[[Floats], Floats], vector: Floats) -> Iterator[tuple[Spectrum, Spectrum]]:
    """Of a positive semi-definite matrix: for the trace of f(matrix), and for vector' f(matrix) vector.

    `times` multiplies rows by it. Each pair is closer than the last. A small matrix has one, exact.
    """
    if len(vector) <= MOST_EXACT:
        values, vectors = eigh(
            times(np.eye(len(vector), dtype=vector.dtype)), check_finite=False, driver="evd"
        )
        yield _real(values, np.ones(len(values))), _real(values, (vector @ vectors) ** 2)
        return
    probes = np.random.default_rng(0).choice([-1, 1], (PROBES, len(vector))) / PROBES**0.5
    following = np.vstack([vector, probes]).astype(vector.dtype)
    current = np.zeros_like(following)
    diagonal, beside = np.zeros((2, len(following), MOST_STEPS), vector.dtype)
    for step in range(MOST_STEPS):
        beside[:, step] = np.linalg.norm(following, axis=1)
        previous, current = current, following / beside[:, [step]].clip(1e-30)
        following = times(current) - beside[:, [step]] * previous
        diagonal[:, step] = np.vecdot(following, current)
        following -= diagonal[:, [step]] * current
        if (done := step + 1) % STEPS_AT_A_TIME == 0:
            rules = np.array(list(map(_quadrature, diagonal[:, :done], beside[:, :done])), vector.dtype)
            yield _real(rules[1:, 0], rules[1:, 1]), _real(*rules[0])


def _quadrature(diagonal: Floats, beside: Floats) -> tuple[Floats, Floats]:
    """Gauss's nodes and weights. The first of `beside` is the length of the starting vector."""
    values, vectors = eigh_tridiagonal(diagonal.astype(float), beside[1:].astype(float))
    return values, (beside[0] * vectors[0]) ** 2


def _real(values: Floats, weights: Floats) -> Spectrum:
    real = values > max(values.max(), 1e-9) * np.finfo(values.dtype).eps
    return Spectrum(values[real].astype(float), weights[real].astype(float))
