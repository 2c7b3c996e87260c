import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from recommender.simulation.trials import NOISE
from recommender.trials.series import fit_series
from recommender.trials.single import fit_trial
from tests.series import SeriesPlan, fit_trials, simulate_series
from tests.trials import trials


def fit_one(plots, **options):
    return fit_trials(plots, **options)[0][0]


def test_complete_blocks_give_the_analysis_of_variance():
    plots = simulate_series(SeriesPlan(15, reps=3), 0)[0]
    table = plots.pivot(index="line", columns="rep", values="value").to_numpy()
    error = ((table - table.mean(0) - table.mean(1)[:, None] + table.mean()) ** 2).sum() / 28
    fit = fit_one(plots)
    assert fit.means == pytest.approx(table.mean(1))
    assert fit.error_variance == pytest.approx(error, rel=0.005)
    assert fit.lsd == pytest.approx(stats.t.ppf(0.975, 28) * np.sqrt(2 * error / 3), rel=0.005)
    assert fit.heritability == pytest.approx(1 - error / (3 * table.mean(1).var(ddof=1)), abs=0.005)


@pytest.mark.parametrize("checks", [0, 4])
def test_an_unreplicated_trial_is_corrected_for_its_field(checks):
    gains = []
    for seed in range(4):
        plots, truth = simulate_series(SeriesPlan(250, checks=checks, check_plots=8, reps=1, soil=2), seed)
        fit, raw = fit_one(plots), plots.groupby("line")["value"].mean()
        gains.append(np.corrcoef(fit.means, truth)[0, 1] - np.corrcoef(raw, truth)[0, 1])
    assert np.mean(gains) > 0.1
    assert np.isnan([fit.heritability, fit.lsd]).tolist() == [not checks] * 2
    assert fit_one(plots, spatial=False).means == pytest.approx(raw)


def test_families_sown_together_keep_their_merit():
    rng = np.random.default_rng(0)
    block, place = np.divmod(np.arange(480), 12)
    family, check = block // 2, place < 2
    merit = 2 * rng.normal(size=20)
    plots = pd.DataFrame({"line": np.where(check, place, 2 + np.arange(480)), "block": block})
    plots["family"] = np.where(check, np.nan, family)
    plots["value"] = (
        ~check * (merit[family] + rng.normal(size=480)) + rng.normal(size=40)[block] + rng.normal(size=480)
    )
    assert np.polyfit(merit[family[~check]], fit_one(plots).means[2:], 1)[0] == pytest.approx(1, abs=0.15)


def test_a_wild_plot_is_suspect_and_a_wild_line_is_not():
    plots = simulate_series(SeriesPlan(40, reps=3), 0)[0]
    plots.loc[plots["line"] == 0, "value"] += 15
    wild = plots.index[plots["line"] == 1][0]
    plots.loc[wild, "value"] += 10
    assert np.flatnonzero(fit_one(plots).suspect).tolist() == [wild]


def test_another_unit_and_order_change_nothing():
    plots = simulate_series(SeriesPlan(30, block_size=5, soil=1), 0)[0]
    fit, other = (
        fit_one(plots),
        fit_one(plots.assign(value=1e4 * plots["value"] - 7).sample(frac=1, random_state=0)),
    )
    assert other.means == pytest.approx(1e4 * fit.means - 7)
    assert other.heritability == pytest.approx(fit.heritability)


_LABEL = st.sampled_from([1.0, 2.0, 3.0, np.nan])


@given(
    st.lists(
        st.tuples(
            st.integers(0, 2), st.integers(0, 7), st.sampled_from([0, 0, 1, 2, 3.5, 90]), *[_LABEL] * 4
        ),
        min_size=1,
        max_size=60,
    )
)
def test_any_plots_give_finite_means_and_no_impossible_figure(rows):
    plots = pd.DataFrame(rows, columns=["env", "line", "value", "rep", "block", "row", "col"])
    fits, records = fit_trials(plots.assign(year=2020 + plots["env"] // 2, location=plots["env"] % 2))
    series = fit_series(records)
    assert np.isfinite(series.blues).all()
    assert not any(fit.lsd <= 0 or fit.heritability > 1 for fit in fits)
    assert np.isfinite(series.reliabilities).all() == series.differences_shown


def test_few_families_do_not_inflate_heritability():
    found = []
    for seed in range(8):
        plots, truth = simulate_series(SeriesPlan(300, checks=3, check_plots=30, reps=1, genetic=0.7), seed)
        family = np.digitize(np.arange(len(truth)), [270, 290])
        merit = np.array([0, 2, -2])[family]
        fit = fit_one(plots.assign(family=family[plots["line"]], value=plots["value"] + merit[plots["line"]]))
        within = pd.Series(truth).groupby(family).transform("mean") + merit
        best = within + 0.49 / 1.49 * (fit.means - 50 - within)
        found.append((fit.heritability, np.corrcoef(best, truth + merit)[0, 1] ** 2))
    promised, realised = np.mean(found, axis=0)
    assert promised == pytest.approx(realised, abs=0.05)


@pytest.mark.parametrize("site", ["Hill_2023", "Valley_2023"])
def test_a_surface_does_not_run_through_the_few_checks_of_an_unreplicated_trial(site):
    sown = trials()
    plots = sown.plots.of("yield").query("env == @site")
    fit = fit_trial(plots.assign(family=sown.families[plots["line"]]))
    assert "patches" in fit.terms
    assert 0.3 < fit.error_variance / (NOISE**2 * sown.truth["yield"].var()) < 3
