"""Both solvers against the dense formulas, and the integral over variances against a grid."""

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import approx_fprime

from recommender.trials import reml
from recommender.trials.matrices import indicators
from recommender.trials.plot_model import PlotModel
from recommender.trials.series import standardise
from recommender.trials.series_model import Covariate, SeriesModel
from tests.series import SeriesPlan, fit_trials, simulate_series


def restricted(y, fixed, covariance):
    """The log likelihood, and the projection P."""
    precision = np.linalg.inv(covariance)
    equations = fixed.T @ precision @ fixed
    projection = precision - precision @ fixed @ np.linalg.solve(equations, fixed.T @ precision)
    logs = np.linalg.slogdet(covariance)[1] + np.linalg.slogdet(equations)[1]
    return -(logs + y @ projection @ y) / 2, projection


def same(*labels):
    return np.prod([np.equal.outer(np.asarray(each), np.asarray(each)) for each in labels], axis=0)


@pytest.mark.parametrize("seed", range(3))
def test_the_plot_model_is_the_dense_one(seed):
    rng = np.random.default_rng(seed)
    line, block, y = (
        np.append(np.arange(12), rng.integers(12, size=25)),
        rng.integers(6, size=37),
        rng.normal(size=37),
    )
    fixed, variances = np.ones((37, 1)), rng.uniform(0.2, 1, 3)
    model = PlotModel(y, line, fixed, {"block": indicators(block)})

    def covariance(v):
        return v[0] * same(block) + v[1] * same(line) + v[2] * np.eye(37)

    fit, (log, projection) = model(variances), restricted(y, fixed, covariance(variances))
    lines = np.eye(12)[line]
    assert fit.log == pytest.approx(log)
    assert fit.solution.lines == pytest.approx(variances[1] * lines.T @ projection @ y)
    gradient = approx_fprime(variances, lambda v: restricted(y, fixed, covariance(v))[0])
    assert fit.slopes()[0] == pytest.approx(gradient, abs=1e-4)

    errors = variances[1] * np.eye(12) - variances[1] ** 2 * lines.T @ projection @ lines
    differences = np.add.outer(errors.diagonal(), errors.diagonal()) - 2 * errors
    size = model.design.shape[1]
    own, apart = model.line_errors(fit, np.zeros((12, size)), np.zeros(size))
    assert own == pytest.approx(errors.diagonal())
    assert 2 * apart.mean() == pytest.approx(differences.sum() / (12 * 11))

    others = np.linalg.inv(covariance(variances) - variances[1] * np.outer(lines[:, 3], lines[:, 3]))
    weight = lines[:, 3] @ others @ lines[:, 3]
    value = lines[:, 3] @ others @ (y - fit.solution.effects[0]) / weight
    assert np.array(model.deregress(fit, model.columns(["block"])))[:, 3] == pytest.approx(
        [value, 1 / weight]
    )


@pytest.mark.parametrize("seed", range(3))
def test_the_series_model_is_the_dense_one(seed):
    rng = np.random.default_rng(seed)
    records = pd.DataFrame(
        [(line, trial) for line in range(10) for trial in range(6)], columns=["line", "trial"]
    )
    records = records.sample(45, random_state=seed).reset_index(drop=True)
    line, trial, y, known = records["line"], records["trial"], rng.normal(size=45), rng.uniform(0.1, 1, 45)
    group = np.arange(10) % 3
    records = records.assign(site=trial % 3, year=trial // 3, y=y, variance=known)
    model = SeriesModel(records, 7, Covariate(group, np.ones(10)), random=True)
    assert model.names == ["line", "site", "year", "trial", "error", "group"]
    parts = [
        same(line),
        same(line, trial % 3),
        same(line, trial // 3),
        np.eye(45),
        np.diag(known),
        same(group[line]),
    ]
    variances, trials, lines = rng.uniform(0.2, 1, 6), np.eye(6)[trial], np.eye(10)[line]

    def dense(v):
        log, projection = restricted(y, trials, np.tensordot(v, parts, 1))
        return log - 7 / 2 * (np.log(v[4]) + 1 / v[4]), projection

    fit, (log, projection) = model(variances), dense(variances)
    assert fit.log == pytest.approx(log)
    assert fit.slopes()[0] == pytest.approx(approx_fprime(variances, lambda v: dense(v)[0]), abs=1e-4)
    assert fit.solution.lines == pytest.approx(variances[0] * lines.T @ projection @ y)
    assert fit.solution.reliabilities == pytest.approx(
        variances[0] * (lines.T @ projection @ lines).diagonal()
    )

    precision = np.linalg.inv(np.tensordot(variances[1:5], parts[1:5], 1))
    design = np.column_stack([lines, trials[:, 1:] - trials[:, :1]])
    errors = np.linalg.inv(design.T @ precision @ design)
    means, mean_variances, _ = model.unshrunk(variances)
    assert means == pytest.approx((errors @ design.T @ precision @ y)[:10])
    assert mean_variances == pytest.approx(errors.diagonal()[:10])


def test_the_integral_over_variances_is_that_of_a_grid():
    data = standardise(fit_trials(simulate_series(SeriesPlan(10), 1)[0])[1], "deregressed")
    model = SeriesModel(data.records, data.error_freedom)
    solutions, weights = reml.integrate(model, model.estimate())

    line, factor = np.meshgrid(*[np.exp(np.linspace(-14, 6, 300))] * 2)
    total, y = line + factor * data.records["variance"].iloc[0], data.records["y"].to_numpy()
    logs = -(9 * np.log(total) + y @ y / total + data.error_freedom * (np.log(factor) + 1 / factor)) / 2
    density = np.exp(logs) * np.sqrt(line * factor) / (1 + line) / (1 + factor)
    expected = 0.9 * np.average(line / total, weights=density)
    assert weights @ [each.reliabilities[0] for each in solutions] == pytest.approx(expected, abs=0.02)
