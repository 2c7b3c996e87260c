"""The share of a cross's progeny that stays within the limits, and that the breeder would accept.

The progeny's traits are taken as jointly normal. The share is a mean over evenly spread draws, the same for
every cross. To make millions of draws cheap, the breeder index is first tabulated as one curve a trait.
"""

from collections.abc import Callable

import numpy as np
from scipy.special import ndtr, ndtri

from recommender.arrays import Floats

MOST_DRAWS = 4096
FEWEST_DRAWS = 64
_ALL_DRAWS = 2**25
"""Shared among the pairs, within those two bounds."""
_KNOTS = 41
_CELLS = 2048
_BLOCK_CELLS = 2**17
_FAR = 6.0
"""A probit beyond which a chance is 0 or 1."""


def even_draws(count: int, traits: int) -> Floats:
    """(traits, count) standard normal values from Sobol's sequence. `count` is a power of two."""
    from scipy.stats.qmc import Sobol

    cells = np.floor(Sobol(traits, rng=0).random(count).T * count)
    draws: Floats = ndtri((cells + 0.5) / count)
    draws /= draws[0].std()
    return draws


class Acceptance:
    def __init__(
        self,
        index: Callable[[Floats], Floats] | None,
        limits: tuple[Floats, Floats],
        span: tuple[Floats, Floats],
        typical: Floats,
        pairs: int,
    ) -> None:
        """`span` bounds each trait among all the progeny, and `typical` is (lines, traits) of some."""
        self._lower, self._upper = limits
        self._start, self._step = span[0], np.maximum(span[1] - span[0], 1e-9) / (_CELLS - 1)
        draws = np.clip(_ALL_DRAWS // max(pairs, 1), FEWEST_DRAWS, MOST_DRAWS)
        self._draws = even_draws(2 ** int(np.log2(draws)), len(self._start)).astype(np.float32)
        self._limited = np.flatnonzero(np.isfinite(self._lower) | np.isfinite(self._upper))
        self._curves = None if index is None else self._tabulate(index, typical)
        self._chances = ndtr(np.linspace(-_FAR, _FAR, _CELLS)).astype(np.float32)
        self._chances[0] = 0

    def shares(self, mean: Floats, covariance: Floats) -> tuple[Floats, Floats]:
        """Within the limits, and accepted too. `mean` is (pairs, traits); `covariance` has the pairs last."""
        within, accepted = np.ones((2, len(mean)))
        if self._curves is None and not len(self._limited):
            return within, accepted
        # Values are counted in cells of the tables, and the last column carries the mean.
        factor = _cholesky(covariance) / self._step[:, None, None]
        centre = ((mean - self._start) / self._step).T[:, None]
        loadings = np.concatenate([factor, centre + 0.5], axis=1).transpose(0, 2, 1).astype(np.float32, "C")
        draws = np.vstack([self._draws, np.ones_like(self._draws[0])])
        # The margin lets a cross without any spread pass a limit that it meets exactly.
        lower = ((self._lower - self._start) / self._step + 0.499).astype(np.float32)
        upper = ((self._upper - self._start) / self._step + 0.501).astype(np.float32)
        equally = np.full(draws.shape[1], 1 / draws.shape[1], np.float32)
        size = max(_BLOCK_CELLS // draws.shape[1], 1)
        for start in range(0, len(mean), size):
            block = slice(start, start + size)
            passed = np.ones((len(mean[block]), draws.shape[1]), bool)
            appeal = np.zeros(passed.shape, np.float32)
            for trait in self._limited if self._curves is None else range(len(loadings)):
                values = loadings[trait, block] @ draws
                if trait in self._limited:
                    passed &= (values >= lower[trait]) & (values <= upper[trait])
                if self._curves is not None:
                    appeal += self._curves[trait].take(values.astype(np.intp), mode="clip")
            within[block] = accepted[block] = passed.astype(np.float32) @ equally
            if self._curves is not None:
                accepted[block] = (self._chances.take(appeal.astype(np.intp), mode="clip") * passed) @ equally
        return within, accepted

    def _tabulate(self, index: Callable[[Floats], Floats], typical: Floats) -> Floats:
        """(traits, cells) curves that add up to the index's probit, counted in cells of the chances."""
        chances = np.clip(index(typical), 1e-15, 1 - 1e-15)
        traits = typical.shape[1]
        at = np.clip((typical - self._start) / self._step * ((_KNOTS - 1) / (_CELLS - 1)), 0, _KNOTS - 1)
        design = np.maximum(1 - np.abs(at[:, :, None] - np.arange(_KNOTS)), 0).reshape(len(at), -1)
        # An error on the probit scale matters most where the breeder is in doubt.
        weighted = design.T * (np.sqrt(chances * (1 - chances)) + 1e-6)
        bends = np.kron(np.eye(traits), np.diff(np.eye(_KNOTS), 2, axis=0))
        normal = weighted @ design
        normal += normal.trace() / len(normal) * (1e-4 * bends.T @ bends + 1e-10 * np.eye(len(normal)))
        knots = np.linalg.solve(normal, weighted @ ndtri(chances)).reshape(traits, _KNOTS)
        cells = np.linspace(0, _KNOTS - 1, _CELLS)
        curves: Floats = np.array([np.interp(cells, np.arange(_KNOTS), each) for each in knots])
        curves[0] += _FAR * _CELLS / (_CELLS - 1)
        return (curves * ((_CELLS - 1) / (2 * _FAR))).astype(np.float32)


def _cholesky(covariance: Floats) -> Floats:
    """Of (traits, traits, pairs). NumPy's refuses a trait that does not vary, or that others determine."""
    factor = np.zeros(covariance.shape)
    for trait in range(len(factor)):
        left = covariance[trait:, trait] - np.einsum(
            "skp,kp->sp", factor[trait:, :trait], factor[trait, :trait]
        )
        varies = left[0] > 1e-5 * covariance[trait, trait]
        factor[trait:, trait] = np.where(varies, left / np.sqrt(np.where(varies, left[0], 1)), 0)
    return factor
