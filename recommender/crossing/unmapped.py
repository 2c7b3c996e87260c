"""Linkage without any positions, from how the markers go together in the calls."""

import numpy as np

from recommender.arrays import Calls, Floats, Ints
from recommender.crossing.lines import evenly


def unit_columns(calls: Calls) -> Floats:
    """Each marker centred and of length 1, or 0 if it does not vary, so that products are correlations."""
    doses = calls.astype(np.float32)
    doses -= doses.mean(axis=0)
    doses /= np.maximum(np.linalg.norm(doses, axis=0), 1e-3)
    return doses


def groups_from_calls(calls: Calls, families: Ints) -> tuple[bool, list[tuple[Ints, Floats]]]:
    """Whether families showed the linkage; and each group's markers, with their correlations in a gamete."""
    doses = unit_columns(calls[evenly(np.arange(len(calls)), 1000)])
    correlation = np.square(doses.T @ doses)
    np.fill_diagonal(correlation, 1)
    return False, [(np.arange(len(correlation)), correlation)]
