"""Similarities between lines from their markers: the genomic relationship and the Gaussian kernel."""

import numpy as np
from scipy.linalg import get_blas_funcs

from recommender.arrays import Bools, Floats

_BLOCK = 128


def relationship_features(markers: Floats, known: Bools | None = None) -> Floats:
    """Centre and scale complete markers (lines by markers, -1 to +1) in place: W W' is then VanRaden's G.

    Lines that are not `known` become zeros.
    """
    known = np.ones(len(markers), bool) if known is None else known
    mean = known.astype(markers.dtype) @ markers / int(known.sum())
    expected_heterozygosity = float(np.sum(1 - mean**2)) / 2
    markers -= mean
    if expected_heterozygosity > 0:
        markers *= expected_heterozygosity**-0.5
    markers[~known] = 0
    return markers


def linear_kernel(rows: Floats, columns: Floats | None = None) -> Floats:
    """Inner products between two sets of lines, or within one, which takes half the time."""
    if columns is not None:
        return rows @ columns.T
    # NumPy's own `rows @ rows.T` is slow to mirror its triangle.
    turned = rows.flags.c_contiguous
    kernel: Floats = get_blas_funcs("syrk", (rows,))(1, rows.T if turned else rows, trans=turned, lower=1).T
    for at in range(0, len(rows), _BLOCK):
        block = slice(at, at + _BLOCK)
        kernel[block, block] += np.triu(kernel[block, block], 1).T
        kernel[at + _BLOCK :, block] = kernel[block, at + _BLOCK :].T
    return kernel


def gaussian_kernel(linear: Floats, row_lengths: Floats, column_lengths: Floats, scale: float) -> Floats:
    """exp(-d2 / scale), with d2 the squared distance, from the linear kernel and each line's squared length.

    The usual scale is the mean d2, which for centred features is twice the mean squared length.
    """
    kernel = 2 * linear
    kernel -= row_lengths[:, None]
    kernel -= column_lengths
    kernel /= scale
    return np.exp(np.minimum(kernel, 0, out=kernel), out=kernel)
