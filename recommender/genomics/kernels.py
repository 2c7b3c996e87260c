"""Similarities between lines from their markers: the genomic relationship and the Gaussian kernel."""

import numpy as np

from recommender.arrays import Bools, Floats
from recommender.threads import side_by_side

_STRIP = 512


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
    kernel = np.empty((len(rows), len(rows)), rows.dtype)

    def fill(start: int) -> None:
        strip, below = slice(start, start + _STRIP), slice(start + _STRIP, None)
        kernel[strip, strip] = rows[strip] @ rows[strip].T
        np.matmul(rows[strip], rows[below].T, out=kernel[strip, below])
        kernel[below, strip] = kernel[strip, below].T

    list(side_by_side(fill, range(0, len(rows), _STRIP)))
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
