"""Best linear unbiased prediction from a covariance between lines, with the mean estimated."""

from collections.abc import Callable

import numpy as np
from scipy.linalg import cho_solve, cholesky, get_lapack_funcs, solve_triangular

from recommender.arrays import Floats, Ints

Covariance = Callable[[Ints, Ints], Floats]
"""Between two sets of lines, given by their numbers, as a new array."""

BLOCK = 200
LEAST_NOISE = 1e-4
"""Beside variances near one. With less, rounding could leave the equations without a solution."""


def covariance_matrix(covariance: Covariance, lines: Ints) -> Floats:
    """Its upper half, a block at a time."""
    matrix = np.zeros((len(lines), len(lines)), np.float32)
    for start in range(0, len(lines), BLOCK):
        matrix[start : start + BLOCK, start:] = covariance(lines[start : start + BLOCK], lines[start:])
    return matrix


class Blup:
    """y = mean + value + noise, for the `tested` lines."""

    def __init__(
        self, covariance: Covariance, tested: Ints, matrix: Floats, y: Floats, noise: Floats
    ) -> None:
        """`matrix` is the tested lines' covariance. Its upper half is read, and it is overwritten."""
        self._covariance, self._tested, self._y, self._noise = covariance, tested, y, noise
        self._priors = matrix.diagonal().copy()
        matrix[np.diag_indices(len(y))] += noise
        # The transpose is in LAPACK's order, and has the lower half filled.
        self._factor = cholesky(matrix.T, lower=True, overwrite_a=True, check_finite=False)
        sides = np.array([np.ones(len(y)), y], matrix.dtype).T
        self._ones, solved = cho_solve((self._factor, True), sides, check_finite=False).T
        self.mean = float(solved.sum() / self._ones.sum())
        self.solved = solved - self.mean * self._ones
        """A line's covariance with the tested lines, times this, is its value."""

    def predict(self, lines: int) -> tuple[Floats, Floats, Floats]:
        """For all `lines`: the mean plus the value, the value's variance, and the part that is explained.

        Call it once: it uses up the factor.
        """
        tested, noise, ones = self._tested, self._noise, self._ones
        values, priors, explained = np.zeros((3, lines))
        untested = np.setdiff1d(np.arange(lines), tested)
        for start in range(0, len(untested), BLOCK):
            rows = untested[start : start + BLOCK]
            cross = self._covariance(rows, tested)
            values[rows], priors[rows] = (
                self.mean + cross @ self.solved,
                self._covariance(rows, rows).diagonal(),
            )
            whitened = solve_triangular(self._factor, cross.T, lower=True, check_finite=False)
            explained[rows] = np.vecdot(whitened.T, whitened.T) - (cross @ ones) ** 2 / ones.sum()
        # For tested lines the inverse's diagonal is enough, at a third of the cost.
        root = get_lapack_funcs("trtri", (self._factor,))(self._factor, lower=True, overwrite_c=True)[0]
        unexplained = noise - noise**2 * np.vecdot(root.T, root.T) + (1 - noise * ones) ** 2 / ones.sum()
        values[tested], priors[tested] = self._y - noise * self.solved, self._priors
        explained[tested] = self._priors - unexplained
        return values, priors, explained
