"""Linkage without any positions, from how the markers go together in the calls.

Each marker is joined to the one that it follows most closely, which gives a tree in place of a chromosome.
Along the tree the correlations multiply, as they do along a map.
"""

from itertools import pairwise

import numpy as np

from recommender.arrays import Calls, Floats, Ints
from recommender.crossing.lines import evenly

_SMALLEST_FAMILY = 8
_MOST_FAMILIES = 40
_MOST_LINES = 1000
_AS_MANY_SIBS = 40
"""What the correlation among all the lines counts for, beside that within families."""
_LEAST_LINKED = 0.55
"""A weaker correlation, as at 30 cM, joins no markers."""


def unit_columns(calls: Calls) -> Floats:
    """Each marker centred and of length 1, or 0 if it does not vary, so that products are correlations."""
    doses = calls[evenly(np.arange(len(calls)), _MOST_LINES)].astype(np.float32)
    doses -= doses.mean(axis=0)
    doses /= np.maximum(np.linalg.norm(doses, axis=0), 1e-3)
    return doses


def groups_from_calls(calls: Calls, families: Ints) -> tuple[bool, list[tuple[Ints, Floats]]]:
    """Whether families showed the linkage; and each group's markers, with their correlations in a gamete."""
    doses = unit_columns(calls)
    # Many meioses have worn down the correlation among all lines, so it stands for the square of one's.
    squares = np.abs(doses.T @ doses) * _AS_MANY_SIBS
    weights = np.full(squares.shape, _AS_MANY_SIBS, np.float32)
    spread = calls[evenly(np.arange(len(calls)), _MOST_LINES)].std(axis=0)
    names, sizes = np.unique(families[families >= 0], return_counts=True)
    largest = np.argsort(-sizes, kind="stable")[: min(np.sum(sizes >= _SMALLEST_FAMILY), _MOST_FAMILIES)]
    for family in names[largest]:
        sibs = calls[evenly(np.flatnonzero(families == family), _MOST_LINES)]
        segregating = np.flatnonzero(sibs.std(axis=0) > spread / 2)
        doses, cells = unit_columns(sibs[:, segregating]), np.ix_(segregating, segregating)
        # Squares do not depend on the parents' phase. Chance alone adds 1 to each.
        squares[cells] += (len(sibs) - 1) * np.square(doses.T @ doses) - 1
        weights[cells] += len(sibs) - 2
    squares /= weights
    return bool(sizes[largest].sum() >= _AS_MANY_SIBS), _trees(np.sqrt(squares.clip(0, 1, out=squares)))


def _trees(likeness: Floats) -> list[tuple[Ints, Floats]]:
    """By Prim's algorithm, which finishes one tree before it starts the next."""
    count = len(likeness)
    order, starts = np.zeros(count, int), []
    correlation = np.eye(count, dtype=np.float32)
    closest, beside, waiting = np.zeros(count), np.zeros(count, int), np.ones(count, bool)
    for at in range(count):
        marker = order[at] = np.argmax(np.where(waiting, closest, -1))
        if closest[marker] < _LEAST_LINKED:
            starts.append(at)
        else:
            earlier = slice(starts[-1], at)
            correlation[at, earlier] = closest[marker] * correlation[beside[marker], earlier]
            correlation[earlier, at] = correlation[at, earlier]
        waiting[marker] = False
        beside[likeness[marker] > closest] = at
        np.maximum(closest, likeness[marker], out=closest)
    # Small trees are handed on together, which saves time and changes nothing.
    _, firsts = np.unique(np.array(starts) // 100, return_index=True)
    edges = [*np.array(starts)[firsts], count]
    return [(order[start:end], correlation[start:end, start:end].copy()) for start, end in pairwise(edges)]
