"""The design matrices of mixed models in which the lines are absorbed."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from recommender.arrays import Floats

DesignMatrix = Any
"""Records by effects: a dense or sparse array."""


def indicators(labels: Any) -> DesignMatrix:
    """One column for each distinct label. A missing label is in no column."""
    codes, levels = pd.factorize(labels)
    known = np.flatnonzero(codes >= 0)
    return sparse.csr_array((np.ones(len(known)), (known, codes[known])), shape=(len(codes), len(levels)))


def sum_over_lines(totals: DesignMatrix, line_weights: Floats) -> Callable[[Floats], Floats]:
    """The function c -> T' diag(c) T, for a c that is equal among lines of equal weight.

    Most lines of a trial have the same number of plots, so their sum is made only once.
    """
    values, counts = np.unique(line_weights, return_counts=True)
    usual = line_weights == values[counts.argmax()]
    common = (totals[usual].T @ totals[usual]).toarray()
    others = totals[~usual].toarray()

    def weighted_sum(factors: Floats) -> Floats:
        scaled = others * np.sqrt(factors[~usual])[:, None]
        return np.asarray(common * factors[usual][0] + scaled.T @ scaled)

    return weighted_sum
