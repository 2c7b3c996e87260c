import numpy as np
import pytest

from recommender.genomics import imputation
from recommender.genomics.doses import FULL, MISSING, signed
from recommender.genomics.imputation import extend, impute
from recommender.simulation import Design, simulate


@pytest.fixture(scope="module")
def truth():
    return simulate(Design(sizes=(400,), markers=900, family_size=50)).cohorts["2015"].calls


def explained(filled, truth, cells):
    errors = signed(filled) - signed(truth)
    return 1 - np.mean(errors[cells] ** 2) / np.mean((signed(truth) - signed(truth).mean(axis=0))[cells] ** 2)


def test_each_gap_is_the_ridge_prediction_from_the_other_lines():
    rng = np.random.default_rng(0)
    values, gaps = rng.normal(size=(15, 25)), rng.random((15, 25)) < 0.2
    gaps[:, 0], values[gaps] = True, 0
    found, precision = values.copy(), np.linalg.inv(values.T @ values + 2 * np.eye(25))
    found[gaps] += imputation._steps(values, *np.nonzero(gaps), precision)
    for row, gap in enumerate(gaps):
        others = np.delete(values, row, axis=0)
        known = others[:, ~gap]
        effects = np.linalg.solve(known.T @ known + 2 * np.eye(known.shape[1]), known.T @ others[:, gap])
        assert np.allclose(found[row, gap], values[row, ~gap] @ effects)


def test_masked_calls_are_recovered_with_the_markers_in_any_order(truth):
    rng = np.random.default_rng(1)
    truth = truth[:, rng.permutation(truth.shape[1])]
    masked = rng.random(truth.shape) < 0.1
    filled = impute(np.where(masked, MISSING, truth).astype(np.uint8))
    assert (filled[~masked] == truth[~masked]).all()
    assert filled.max() <= FULL
    assert explained(filled, truth, masked) > 0.7


def test_markers_of_a_denser_panel_are_predicted_for_the_other_lines(truth):
    core, extra = truth[:, ::3], truth[:, 1::3]
    untested = np.broadcast_to((np.arange(len(truth)) % 4 == 0)[:, None], extra.shape)
    gappy = np.where(untested, MISSING, extra).astype(np.uint8)
    filled = extend(core, gappy, np.flatnonzero(~untested[:, 0]), np.arange(extra.shape[1]))
    assert explained(filled, extra, untested) > 0.5


@pytest.mark.parametrize(
    ("calls", "expected"),
    [
        ([[0], [FULL], [MISSING]], [[0], [FULL], [120]]),
        ([[60, 60], [MISSING, MISSING]], [[60, 60], [60, 60]]),
    ],
)
def test_with_nothing_to_go_on_a_gap_gets_the_mean(calls, expected):
    assert impute(np.array(calls, dtype=np.uint8)).tolist() == expected
