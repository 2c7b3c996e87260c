"""Finding samples that are probably the same line."""

from typing import NamedTuple

import numpy as np

from recommender.arrays import Calls, Floats, Ints
from recommender.genomics.doses import FULL, MISSING, signed
from recommender.genomics.filters import slabs

SAME_LINE = 0.1
"""Repeated samples that differ at a larger share of their calls are not one line."""
DUPLICATE = 0.02
"""Genotyping errors stay below this share of the calls; sister lines differ at more."""
_FEWEST_CALLS = 50
_SKETCH_SIZE = 48
_BLOCK = 512


class Pair(NamedTuple):
    first: int
    second: int
    difference: float


def differing(first: Calls, second: Calls) -> tuple[Ints, Ints]:
    """Row by row, how many calls were made in both, and how many of those differ by a dose or more."""
    both = (first != MISSING) & (second != MISSING)
    differ = np.maximum(first, second) - np.minimum(first, second) >= FULL // 6
    return both.sum(axis=1), (differ & both).sum(axis=1)


def disagreement(first: Calls, second: Calls) -> Floats:
    """Row by row, the share of the calls made in both that differ."""
    compared, differ = differing(first, second)
    shares: Floats = differ / np.maximum(compared, 1)
    return shares


def find_duplicates(calls: Calls, imputed: Calls) -> list[Pair]:
    """Each line with its closest earlier line, where the two are all but identical; the closest pairs first.

    The closest line is sought in a random projection of the imputed calls, which keeps distances.
    Only that pair's real calls are then compared.
    """
    if len(calls) < 2:
        return []
    axes = np.random.default_rng(0).standard_normal((imputed.shape[1], _SKETCH_SIZE), dtype=np.float32)
    sketch = np.concatenate([signed(imputed[rows]) @ axes for rows in slabs(imputed)])
    sketch -= sketch.mean(axis=0)
    half_lengths = np.square(sketch).sum(axis=1) / 2
    pairs = []
    for start in range(1, len(calls), _BLOCK):
        rows = np.arange(start, min(start + _BLOCK, len(calls)))
        closeness = sketch[rows] @ sketch[: rows[-1]].T
        closeness -= half_lengths[: rows[-1]]
        closeness[:, start:][np.arange(start, rows[-1]) >= rows[:, None]] = -np.inf
        nearest = closeness.argmax(axis=1)
        differences = disagreement(calls[rows], calls[nearest])
        compared = ((calls[rows] != MISSING) & (calls[nearest] != MISSING)).sum(axis=1)
        for at in np.flatnonzero((differences <= DUPLICATE) & (compared >= _FEWEST_CALLS)):
            pairs.append(Pair(int(nearest[at]), int(rows[at]), float(differences[at])))
    return sorted(pairs, key=lambda pair: pair.difference)
