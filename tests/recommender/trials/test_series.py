from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from recommender.errors import UserError
from recommender.trials import comparisons, gain
from recommender.trials.series import fit_series
from tests.series import SeriesPlan, fit_trials, simulate_series

YEARS = SeriesPlan(20, checks=4, reps=1, sites=3, years=5, kept=0.25, gain=0.8)


def records_of(plan, seed=0):
    return fit_trials(simulate_series(plan, seed)[0])[1]


@pytest.mark.parametrize(
    ("plan", "runs"),
    [(SeriesPlan(20, reps=3), 25), (SeriesPlan(700, reps=1, sites=3, years=2, interaction=0.7), 3)],
)
def test_the_reliability_promised_is_realised(plan, runs):
    found = []
    for seed in range(runs):
        plots, truth = simulate_series(plan, seed)
        fit = fit_series(fit_trials(plots)[1])
        found.append((fit.reliabilities.mean(), np.corrcoef(fit.blups, truth)[0, 1] ** 2))
    promised, realised = pd.DataFrame(found).dropna().mean()
    assert promised == pytest.approx(realised, abs=0.05)


def test_noise_shows_no_differences_and_promises_nothing():
    plans = [SeriesPlan(20, genetic=0), SeriesPlan(20, reps=1, sites=3, genetic=0)]
    fits = [fit_series(records_of(plan, seed)) for plan in plans for seed in range(40)]
    assert np.mean([not fit.differences_shown and np.isnan(fit.reliabilities).all() for fit in fits]) >= 0.9


@pytest.mark.parametrize("apart", ["years", "trials"])
def test_lines_keep_their_merit_where_only_checks_come_again(apart):
    sites, reps = (3, 1) if apart == "years" else (1, 3)
    plan = SeriesPlan(320, checks=3, reps=reps, sites=sites, years=2, kept=0, interaction=0.5)
    for seed in range(6):
        plots, truth = simulate_series(plan, seed)
        fit = fit_series(fit_trials(plots if apart == "years" else plots.assign(year=2020))[1])
        assert fit.differences_shown
        first = slice(plan.checks, plan.checks + plan.lines)
        assert np.polyfit(fit.blups[first], truth[first], 1)[0] == pytest.approx(0.85, abs=0.3)


def test_the_interactions_are_told_apart():
    fit = fit_series(records_of(SeriesPlan(700, sites=3, years=3, interaction=0.7)))
    expected = {"line": 1, "site": 0.49, "year": 0.49, "trial": 0.49, "error": 1}
    assert fit.variances == pytest.approx(expected, rel=0.2)


def test_one_plot_a_line_gives_no_blup():
    fit = fit_series(records_of(SeriesPlan(reps=1)))
    assert np.isnan([fit.blups, fit.reliabilities, fit.blue_errors]).all()


def test_a_noisy_trial_counts_less():
    plots, truth = simulate_series(SeriesPlan(100, sites=3), 0)
    plots["value"] += (plots["location"] == "S0") * 6 * np.random.default_rng(0).normal(size=len(plots))
    plain = np.corrcoef(plots.groupby("line")["value"].mean(), truth)[0, 1]
    assert np.corrcoef(fit_series(fit_trials(plots)[1]).blups, truth)[0, 1] > plain + 0.1


def test_trials_that_share_no_line_do_not_rank_lines_by_their_sites():
    plots = simulate_series(SeriesPlan(years=2, kept=0, weather=40), 0)[0]
    fit = fit_series(fit_trials(plots)[1])
    assert fit.networks.tolist() == [0, 1]
    assert fit.blues[:30].mean() == pytest.approx(fit.blues[30:].mean())


def test_progress_is_not_shrunk_away():
    plots, truth = simulate_series(replace(YEARS, lines=60, kept=0, gain=2), 0)
    assert np.polyfit(truth, fit_series(fit_trials(plots)[1]).blups, 1)[0] == pytest.approx(1, abs=0.2)


@pytest.mark.parametrize("method", [gain.by_first_year, gain.against_checks])
def test_gain_is_recovered_whatever_the_weather_and_however_poor_the_checks(method):
    records = records_of(YEARS)
    trend = method(records)
    assert abs(trend.slope - YEARS.gain) < trend.margin < YEARS.gain
    shifted = records.assign(mean=records["mean"] - 3 * (records["year"] - 2020) - 5 * records["is_check"])
    assert method(shifted).slope == pytest.approx(trend.slope, abs=0.02)


def test_years_are_connected_by_two_lines_or_more():
    lines = {2019: "abx", 2020: "xcd", 2021: "cde", 2022: "efg", 2023: "cdf", 2024: "yz"}
    records = pd.DataFrame([(year, line) for year in lines for line in lines[year]], columns=["year", "line"])
    assert gain.connected_years(records) == [2020, 2021, 2022, 2023]


def test_the_same_lines_every_year_tell_no_gain():
    with pytest.raises(UserError, match="new lines in at least 3 years"):
        gain.by_first_year(records_of(replace(YEARS, kept=1)))


def test_checks_and_rivals_are_compared_in_shared_trials_only():
    table = pd.DataFrame([[50, 100, np.nan], [55, np.nan, 500], [45, 90, 400]], ["check", "a", "b"])
    records = table.rename_axis(index="line", columns="trial").stack().dropna().rename("mean").reset_index()
    percent = comparisons.percent_of_checks(records.assign(is_check=records["line"] == "check"))
    assert percent.to_dict() == pytest.approx({"check": 100, "a": 110, "b": 90})
    versus = comparisons.head_to_head(table.drop(index="a"), table.loc["a"])
    assert versus.loc["check", ["n_envs", "mean", "other_mean", "higher"]].tolist() == [1, 55, 50, 1]
    assert versus.loc["b", ["n_envs", "difference", "se"]].tolist() == pytest.approx([2, 55, 45])


def test_stability_is_each_lines_regression_on_the_trials():
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(4, 6)) + np.arange(6))
    table.iloc[0, 2] = table.iloc[3, :4] = np.nan
    found = comparisons.finlay_wilkinson(table, pd.Series(np.arange(6.0)))
    (slope, _), covariance = np.polyfit([0, 1, 3, 4, 5], table.iloc[0].dropna(), 1, cov=True)
    assert found.index.tolist() == [0, 1, 2]
    assert found.loc[0, ["slope", "slope_se"]].tolist() == pytest.approx([slope, covariance[0, 0] ** 0.5])


def test_a_biplot_gives_back_a_table_of_rank_two_with_a_gap():
    rng = np.random.default_rng(0)
    whole = pd.DataFrame(rng.normal(size=(20, 2)) @ (1 + rng.normal(size=(2, 6))) + 10 * np.arange(6))
    gapped = whole.copy()
    gapped.iloc[3, 4] = np.nan
    biplot = comparisons.gge_biplot(gapped)
    assert (biplot.lines @ biplot.trials.T).to_numpy() == pytest.approx(
        (whole - whole.mean()).to_numpy(), abs=0.05
    )
    assert biplot.trials["x"].mean() > 0


def test_a_trial_of_checks_grown_nowhere_else_leaves_gain_as_it_is():
    records = records_of(YEARS)
    apart = records[records["trial"] == 0].head(3).assign(trial=99, line=[900, 901, 902], is_check=True)
    both = pd.concat([records, apart], ignore_index=True)
    assert gain.by_first_year(both).slope == pytest.approx(gain.by_first_year(records).slope, abs=0.01)


def test_gain_is_recovered_where_lines_are_kept_on_more_than_their_results():
    plan = SeriesPlan(
        60, checks=4, check_plots=4, reps=1, years=5, interaction=0.2, kept=0.15, insight=1, gain=0.5
    )
    trends = [gain.by_first_year(fit_trials(simulate_series(plan, seed)[0])[1]) for seed in range(6)]
    assert np.mean([each.slope for each in trends]) == pytest.approx(plan.gain, abs=0.1)
    assert not any(each.rests_on_retests for each in trends)


def test_without_checks_gain_rests_on_the_lines_tested_again():
    records = records_of(YEARS)
    first = records.groupby("line")["year"].transform("min")
    trend = gain.by_first_year(records[~records["is_check"] & (records["year"] <= first + 1)])
    assert trend.rests_on_retests
    assert abs(trend.slope - YEARS.gain) < trend.margin < 2 * YEARS.gain
