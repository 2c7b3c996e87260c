from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from recommender.prediction.field import PlotFilters, correct
from recommender.prediction.means import line_means
from recommender.trials.screening import unit_ratios
from recommender.trials.surface import fields
from tests.trials import trials


def corrected(plots, **filters):
    return correct(plots, trials().population, PlotFilters(**filters))


def records(lines, env, values, year=2024):
    return pd.DataFrame({"line": lines, "env": env, "year": year, "location": env, "corrected": values})


def unrelated(count):
    nothing = np.zeros((count, 1), np.float32)
    return replace(
        trials().population,
        features=nothing,
        components=nothing,
        genotyped=np.zeros(count, bool),
        family=np.full(count, -1),
        is_check=np.zeros(count, bool),
    )


def test_the_soil_goes_and_the_merit_of_families_sown_together_stays():
    sown = trials(600)
    plots = correct(sown.plots.of("yield"), sown.population, PlotFilters()).plots
    plots["truth"] = sown.truth["yield"][plots["line"]].to_numpy()
    columns = ["truth", "value", "corrected"]
    plots[columns] -= plots.groupby("env")[columns].transform("mean")
    errors = plots[["value", "corrected"]].sub(plots["truth"], axis=0).var()
    assert errors["corrected"] < 0.65 * errors["value"]
    families = plots.groupby(sown.families[plots["line"]])[columns].mean()
    assert np.polyfit(families["truth"], families["corrected"], 1)[0] == pytest.approx(1, abs=0.15)


@pytest.mark.parametrize("noise", [0.5, 1.5])
def test_a_replicated_trials_heritability_is_that_of_its_line_means(noise):
    rng, line = np.random.default_rng(0), np.tile(np.arange(400), 2)
    plots = records(line, "Hill", 0).assign(batch=1, set=np.nan, block=np.nan, row=np.nan, col=np.nan)
    plots["rep"] = np.repeat([1, 2], 400)
    plots["value"] = 20 + 3 * plots["rep"] + rng.normal(size=400)[line] + rng.normal(0, noise, 800)
    found = correct(plots, unrelated(400), PlotFilters())
    assert found.trials["heritability"].item() == pytest.approx(1 / (1 + noise**2 / 2), abs=0.07)
    assert np.ptp(found.plots.groupby("rep")["corrected"].mean()) < 0.05


def test_a_slipped_decimal_point_is_the_only_outlier():
    plots = trials().plots.of("yield")
    plots.loc[[17, 300], "value"] *= [10, 0.1]
    assert np.flatnonzero(~corrected(plots).kept).tolist() == [17, 300]
    kept = corrected(plots, keep_outliers=True)
    assert kept.kept.all()
    assert kept.trials["outliers"].sum() == 2


def test_a_line_that_is_far_ahead_everywhere_is_no_outlier():
    plots = trials().plots.of("yield")
    plots.loc[plots["line"] == 5, "value"] += 7 * trials().truth["yield"].std()
    assert corrected(plots).kept.all()


def test_a_trial_in_another_unit_is_found_but_a_drought_is_not():
    plots = trials().plots.of("yield")
    plots["value"] *= plots["env"].map({"Hill_2023": 0.1, "Valley_2024": 0.4}).fillna(1)
    factors = pd.Series(unit_ratios(plots), plots["env"])
    assert factors["Hill_2023"].to_numpy() == pytest.approx(10, rel=0.25)
    assert (factors.drop("Hill_2023") == 1).all()
    left = corrected(plots).plots.groupby("env")["corrected"].mean()
    assert left["Hill_2023"] < 0.2 * left["Hill_2024"]


def test_positions_may_count_within_blocks_repeat_or_be_missing():
    plots = trials().plots.of("yield").query("env == 'Hill_2023'")
    plots = plots.assign(block=plots["row"] > 5, row=(plots["row"] - 1) % 5 + 1.0).query("index < 120")
    plots.loc[:3, "row"] = np.nan
    plots.loc[10, "col"] = plots.loc[11, "col"]
    field = fields(plots)
    assert (field[:4] == -1).all()
    assert (field[4:] == plots["block"][4:]).all()
    assert np.isfinite(corrected(plots).plots["corrected"]).all()


def test_a_trial_of_the_best_lines_is_not_taken_for_a_good_site():
    rng = np.random.default_rng(0)
    truth = rng.normal(size=300)
    trials_ = [records(np.arange(300), site, 50 + truth + rng.normal(0, 0.7, 300), 2023) for site in "AB"]
    best = np.argsort(trials_[0]["corrected"] + trials_[1]["corrected"])[-40:].to_numpy()
    trials_.append(records(best, "C", 50 + truth[best] + rng.normal(0, 0.7, 40)))
    found = line_means(pd.concat(trials_, ignore_index=True), unrelated(300))
    assert found.environments["mean"]["C"] == pytest.approx(50, abs=0.4)
    assert found.means[best].mean() == pytest.approx(truth[best].mean(), abs=0.4)
    assert found.weights[best].min() > np.delete(found.weights, best).max()


@pytest.mark.parametrize("noise", [0.4, 2])
def test_repeated_checks_tell_how_far_to_trust_single_plots(noise):
    rng, line = np.random.default_rng(0), np.r_[np.arange(3000), np.tile(np.arange(4), 500)]
    plots = records(line, "Hill", rng.normal(size=3000)[line] + rng.normal(0, noise, 5000))
    found, heritability = line_means(plots, unrelated(3000)), 1 / (1 + noise**2)
    assert found.reliability[4:] == pytest.approx(heritability, abs=0.12)
    assert found.shrunk[4:].std() / found.means[4:].std() == pytest.approx(heritability, abs=0.12)


def test_a_trial_that_says_nothing_of_the_lines_counts_for_little():
    rng = np.random.default_rng(0)
    truth = rng.normal(size=300)
    sound = [records(np.arange(300), site, truth + rng.normal(size=300)) for site in "ABC"]
    plots = pd.concat([*sound, records(np.arange(300), "D", rng.normal(0, 1.4, 300))], ignore_index=True)
    means = line_means(plots, unrelated(300)).means
    weights = np.linalg.lstsq(plots.pivot(index="line", columns="env", values="corrected"), means)[0]
    assert weights[3] < 0.3 * weights[:3].min()
