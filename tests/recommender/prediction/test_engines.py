from dataclasses import replace
from functools import cache, partial

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from recommender.errors import UserError
from recommender.prediction import estimates, total
from recommender.prediction.engines import ENGINES, find_engine
from recommender.prediction.field import PlotFilters
from recommender.prediction.population import relationships
from recommender.prediction.predicting import Plots, PredictionSettings, predict, train
from tests.dense import blup
from tests.trials import TRAITS, trials


@cache
def training(trait="yield", size=160):
    return train(trials(size).plots, trials(size).population, trait, PlotFilters())[1]


def predicted(plots=None, population=None, **settings):
    plots = plots or trials().plots
    only_yield = Plots(plots.layout, plots.values[["yield"]])
    return predict(only_yield, population or trials().population, PredictionSettings(**settings))["yield"]


@pytest.mark.parametrize("engine", ENGINES)
def test_every_engine_predicts_tested_and_untested_lines(engine):
    sown, traits = trials(), TRAITS if engine == "multi-trait" else ["yield"]
    found = ENGINES[engine].fit({trait: training(trait) for trait in traits})["yield"]
    assert sown.accuracy(found.values, sown.tested) > 0.75
    assert sown.accuracy(found.values, sown.untested) > 0.5
    if engine in ("default", "gblup", "multi-trait", "rkhs"):
        assert 0 < found.reliability[sown.untested].mean() < found.reliability[sown.tested].mean() < 1
    else:
        assert np.isnan(found.reliability).all()
    assert (found.correlations is not None) == engine.startswith("multi")


def test_the_total_equals_the_dense_solution(monkeypatch):
    monkeypatch.setattr("recommender.prediction.blup.BLOCK", 32)
    population, data = training().population, training().data
    parts = partial(total._kernels, population, partial(relationships, population.features))
    variances, error = total._learn_variances(population, parts, data, total.DEFAULT_PARTS)
    everyone, tested = np.arange(len(population)), data.lines
    kernels = parts(everyone, everyone, list(variances))
    genetic = sum(variances[name] * kernel.astype(float) for name, kernel in kernels)
    covariance = genetic[np.ix_(tested, tested)] + np.diag(error / data.weights)
    mean, expected, explained = blup(genetic[:, tested], covariance, np.ones((len(tested), 1)), data.means)
    values, reliability = total.fit_total(population, data, total.DEFAULT_PARTS)
    assert values == pytest.approx(mean + expected, abs=0.001 * data.means.std())
    assert reliability == pytest.approx(explained / genetic.diagonal(), abs=0.001)


def test_variances_learnt_within_groups_give_the_same_values(monkeypatch):
    found = training(size=600)
    whole = total.fit_total(found.population, found.data, total.DEFAULT_PARTS)
    monkeypatch.setattr(total, "GROUP", 160)
    values, reliability = total.fit_total(found.population, found.data, total.DEFAULT_PARTS)
    assert np.corrcoef(values, whole[0])[0, 1] > 0.998
    assert reliability == pytest.approx(whole[1], abs=0.05)


@pytest.mark.parametrize("most_lines", [total.MOST_LINES, 100], ids=["all parts", "past their limit"])
def test_the_default_hears_what_markers_miss_and_promises_what_it_gives(monkeypatch, most_lines):
    monkeypatch.setattr(estimates, "MOST_LINES", most_lines)
    sown = trials(600)
    hidden = np.random.default_rng(0).normal(0, sown.truth["yield"].std(), len(sown.names))
    plots = Plots(sown.plots.layout, sown.plots.values.add(hidden[sown.plots.layout["line"]], axis=0))
    lines = predicted(plots, sown.population).lines
    sown = replace(sown, truth=sown.truth.add(hidden, axis=0))
    accuracy = sown.accuracy(lines["genetic_value"], sown.tested)
    assert accuracy > sown.accuracy(lines["gebv"], sown.tested) + 0.05
    assert lines["value_reliability"][sown.tested].mean() ** 0.5 == pytest.approx(accuracy, abs=0.05)


def test_an_ungenotyped_line_is_judged_by_its_plots():
    sown = trials()
    genotyped = np.arange(len(sown.names)) % 3 > 0
    population = replace(
        sown.population,
        genotyped=genotyped,
        features=sown.population.features * genotyped[:, None],
        components=sown.population.components * genotyped[:, None],
    )
    lines, bare = predicted(population=population).lines, np.flatnonzero(~genotyped)
    for column in ("gebv", "genetic_value"):
        assert sown.accuracy(lines[column], np.intersect1d(bare, sown.tested)) > 0.75
    assert lines.loc[np.intersect1d(bare, sown.untested), ["gebv", "reliability"]].isna().all(axis=None)


def test_values_follow_the_traits_unit_and_not_the_order_of_plots():
    plots, order = trials().plots, np.random.default_rng(0).permutation(len(trials().plots.layout))
    usual, other = (
        predicted().lines,
        predicted(Plots(plots.layout.iloc[order], 100 * plots.values.iloc[order])).lines,
    )
    other[["gebv", "genetic_value"]] /= 100
    pd.testing.assert_frame_equal(usual, other, atol=0.01)


def test_an_engine_refuses_a_size_and_names_one_that_serves_it():
    with pytest.raises(UserError, match=r"up to 10,000 lines, and there are 47,000\. Use the default"):
        find_engine("rkhs", 47_000)
    assert find_engine("default", 47_000) is ENGINES["default"]


@given(st.integers(0, 10**6), st.sampled_from([0.015, 0.03, 0.1]), st.sampled_from([-1, 0, 3]))
def test_any_scrap_of_a_trial_gives_values_or_a_message(seed, share, decimals):
    plots = trials().plots
    scrap = plots.take(np.random.default_rng(seed).random(len(plots.layout)) < share)
    try:
        lines = predicted(Plots(scrap.layout, scrap.values.round(decimals))).lines
    except UserError as error:
        assert str(error).startswith("yield")
    else:
        assert np.isfinite(lines[["gebv", "genetic_value"]]).all(axis=None)
        assert lines[["reliability", "value_reliability"]].stack().dropna().between(0, 1).all()


@cache
def two_regions():
    """Valley ranks lines by protein's genes, Hill by yield's, and Valley yields 30 more."""
    sown = trials(600)
    layout, values = sown.plots.layout, sown.plots.values
    scores = (values - values.groupby(layout["env"]).transform("mean")) / sown.truth.std()
    valley = layout["location"] == "Valley"
    return sown, Plots(layout, (60 + scores["yield"].mask(valley, 30 + scores["protein"])).to_frame())


def test_a_target_turns_the_values_towards_it():
    sown, plots = two_regions()
    plain, aimed = (predicted(plots, sown.population, targets=targets) for targets in ((), ["Valley"]))
    before, after = (sown.accuracy(each.lines["gebv"], sown.untested, "protein") for each in (plain, aimed))
    assert after > before + 0.1
    assert aimed.target_weights["weight"].filter(like="Valley").sum() > 0.8
    assert aimed.at_sites["Valley"].mean() == pytest.approx(90, abs=1)
    assert (aimed.site_accuracy["Valley"] < plain.lines["value_reliability"] ** 0.5).all()


def test_a_site_never_sown_is_known_by_its_covariates():
    sown, plots = two_regions()
    rain = pd.DataFrame({"rain": [400, 900, 870]}, ["Hill", "Valley", "Marsh"])
    found = predicted(plots, sown.population, targets=["Marsh"], covariates=rain)
    assert found.target_weights["weight"].filter(like="Valley").sum() > 0.8
    assert found.at_sites["Marsh"].mean() == pytest.approx(90, abs=3)
    with pytest.raises(UserError, match=r"come from Marsh.*Hill, Valley"):
        predicted(targets=["Marsh"])
