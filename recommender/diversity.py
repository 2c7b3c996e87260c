"""How broad a set of lines is beside its cohort, by family and by markers."""

import numpy as np

from recommender.arrays import Calls, Ints

ENOUGH_MARKERS = 1000
"""A mean over all pairs of lines hardly changes with more, and these are summed after every decision."""


def effective_families(families: Ints) -> float:
    """The number of equally large families that would be as diverse: 1 / sum of squared shares.

    `families` holds a code for each line. Lines coded -1 have no family and are left out.
    """
    counts = np.bincount(families[families >= 0])
    return float(counts.sum() ** 2 / (counts @ counts)) if counts.any() else 0.0


def effective_by_chance(families: Ints, size: int) -> float:
    """The effective number of families among `size` of these lines drawn at random."""
    counts = np.bincount(families[families >= 0])
    lines = counts.sum()
    sib_share = counts @ (counts - 1) / max(lines * (lines - 1), 1)
    return float(size / (1 + (size - 1) * sib_share)) if size else 0.0


class Relationships:
    """Genomic relationships within one cohort: VanRaden's G over its mean diagonal.

    Two lines drawn from the cohort average 0, full sibs about 0.5 and identical lines about 1, whether the
    crop is inbred or not.
    """

    def __init__(self, calls: Calls, genotypes: Ints) -> None:
        """`genotypes` is each line's row in the complete `calls`, or -1."""
        step = calls.shape[1] // (ENOUGH_MARKERS + 1) + 1
        known = genotypes >= 0
        self._calls = calls[:, ::step][genotypes[known]]
        self._row_of = np.where(known, np.cumsum(known) - 1, -1)
        self._means = self._calls.sum(axis=0) / max(len(self._calls), 1)
        centred = self._calls - self._means.astype(np.float32)
        self._lengths = np.einsum("ij,ij->i", centred, centred).astype(float)

    def mean_among(self, lines: Ints) -> float | None:
        """Over all pairs of the genotyped ones of `lines`; None without such a pair."""
        rows = self._row_of[lines]
        rows = rows[rows >= 0]
        if len(rows) < 2 or not self._lengths.any():
            return None
        # The products of all pairs add up to the squared length of the sum, so G is never formed.
        total = self._calls[rows].sum(axis=0, dtype=np.uint32) - len(rows) * self._means
        pairs = len(rows) * (len(rows) - 1)
        return float((total @ total - self._lengths[rows].sum()) / pairs / self._lengths.mean())
