import numpy as np
import pytest
from scipy.optimize import minimize

from recommender.prediction.mixed import fit_mixed
from recommender.trials.matrices import indicators
from tests.dense import blup, deviance


def test_it_finds_the_dense_reml_solution_on_unbalanced_weighted_records():
    rng = np.random.default_rng(0)
    line, block, env = (rng.integers(count, size=240) for count in (70, 25, 3))
    weights = rng.choice([1.0, 2.0], 240)
    y = env + rng.normal(size=70)[line] + rng.normal(0, 0.8, 25)[block] + rng.normal(size=240) / weights**0.5
    fit = fit_mixed(y, line, indicators(env), {"block": indicators(block)}, weights)

    parts, fixed = (
        [line[:, None] == line, block[:, None] == block, np.diag(1 / weights)],
        indicators(env).toarray(),
    )
    best = np.exp(minimize(lambda v: deviance(np.tensordot(np.exp(v), parts, 1), fixed, y), np.zeros(3)).x)
    assert [fit.variances["line"], fit.variances["block"], fit.error_variance] == pytest.approx(
        best, rel=0.03
    )
    effects, lines, _ = blup(best[0] * parts[0], np.tensordot(best, parts, 1), fixed, y)
    assert fit.fixed == pytest.approx(effects, abs=0.01)
    assert fit.parts["line"] == pytest.approx(lines, abs=0.02)


def test_a_term_given_by_line_is_the_same_as_one_given_by_record():
    rng = np.random.default_rng(0)
    line, env, markers = rng.integers(50, size=200), rng.integers(3, size=200), rng.normal(size=(50, 4))
    y, weights = markers[line, 0] + rng.normal(size=200), rng.uniform(0.5, 2, 200)
    by_record = fit_mixed(y, line, indicators(env), {"markers": markers[line]}, weights)
    by_line = fit_mixed(y, line, indicators(env), {}, weights, {"markers": markers})
    assert by_line.variances == pytest.approx(by_record.variances)
    assert by_line.parts["markers"] == pytest.approx(by_record.parts["markers"])
    assert by_line.residuals == pytest.approx(by_record.residuals)
