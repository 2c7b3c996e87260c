"""The A-efficiency of a block design: how precisely it compares lines, as a share of complete blocks'."""

import numpy as np
from scipy import sparse

from recommender.arrays import Ints

_ZERO = 1e-9


def a_efficiency(line_of_plot: Ints, block_of_plot: Ints) -> float:
    """The harmonic mean of the canonical efficiency factors, or 0 if some lines cannot be compared.

    Those that differ from one are found among the blocks, which are far fewer than the lines.
    """
    _, line, replication = np.unique(line_of_plot, return_inverse=True, return_counts=True)
    _, block, size = np.unique(block_of_plot, return_inverse=True, return_counts=True)
    if len(replication) == 1:
        return 1.0
    incidence = sparse.csr_array((1 / np.sqrt(replication[line] * size[block]), (line, block)))
    # The smallest is the overall mean's, and always zero.
    factors = np.linalg.eigvalsh(np.eye(len(size)) - (incidence.T @ incidence).toarray())[1:]
    if (factors < _ZERO).any():
        return 0.0
    return float((len(replication) - 1) / (len(replication) - len(size) + (1 / factors).sum()))
