import numpy as np
from scipy.spatial.distance import cdist

from recommender.genomics.kernels import gaussian_kernel, linear_kernel, relationship_features

MARKERS = np.random.default_rng(0).integers(-1, 2, (12, 40)).astype(float)


def test_relationship_is_vanraden():
    frequency = (MARKERS + 1).mean(axis=0) / 2
    centred = MARKERS + 1 - 2 * frequency
    expected = centred @ centred.T / (2 * np.sum(frequency * (1 - frequency)))
    np.testing.assert_allclose(linear_kernel(relationship_features(MARKERS.copy())), expected, atol=1e-12)


def test_a_kernel_of_several_strips_is_whole():
    rows = np.random.default_rng(1).standard_normal((1100, 7))
    np.testing.assert_allclose(linear_kernel(rows), rows @ rows.T, atol=1e-12)


def test_gaussian_kernel_decays_with_squared_distance():
    rows, columns = MARKERS[:5], MARKERS[5:]
    kernel = gaussian_kernel(linear_kernel(rows, columns), (rows**2).sum(1), (columns**2).sum(1), 50)
    np.testing.assert_allclose(kernel, np.exp(-cdist(rows, columns, "sqeuclidean") / 50))


def test_identical_lines_give_finite_features():
    assert not relationship_features(np.ones((3, 5))).any()
