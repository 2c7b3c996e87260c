import io
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

from breeders_eye.cli import cli
from recommender.errors import UserError
from tests.series import SeriesPlan, plot_file, simulate_series
from workflows.core.cache import cache
from workflows.core.jobs import Job
from workflows.prediction.records import plot_data
from workflows.trials import analysis
from workflows.trials.choosing import choose

PLAN = SeriesPlan(12, checks=2, sites=3)
YEARS = SeriesPlan(12, checks=3, sites=2, years=4, kept=0.25, genetic=2, gain=1, weather=-2)


class Console:
    def __init__(self, workspace, folder):
        self.workspace, self.folder, self.said = workspace, folder, ""

    def __call__(self, *words):
        words = [*map(str, words), "--database", self.workspace.database.name]
        result = CliRunner().invoke(cli, words, catch_exceptions=False)
        assert result.exit_code == 0, result.stderr
        self.said = result.stderr
        return pd.read_csv(io.StringIO(result.stdout), index_col=0) if result.stdout.count("\n") else None

    def trials(self, *words):
        return self("trials", "--trait", "yield", *words)

    def means(self, *words):
        return self("means", "--trait", "yield", *words).sort_index()

    def load(self, plots, name="plots.csv"):
        self("import", plot_file(plots, self.folder / name))


@pytest.fixture
def console(empty, tmp_path):
    return Console(empty, tmp_path)


def simulated(plan=PLAN):
    return simulate_series(plan, 0)[0]


def scaled(plots, site, factor):
    return plots.assign(value=plots["value"] * np.where(plots["location"] == site, factor, 1))


def test_the_three_tables(console):
    plots, truth = simulate_series(YEARS, 0)
    console.load(plots)
    table = console.trials().reset_index()
    assert list(table)[:9] == [
        "env",
        "year",
        "n_lines",
        "n_plots",
        "mean",
        "cv",
        "heritability",
        "lsd",
        "used",
    ]
    assert table.set_index("env")["mean"].to_dict() == pytest.approx(
        plots.groupby("env")["value"].mean().to_dict()
    )
    assert set(table[["n_lines", "n_plots", "used"]].itertuples(index=False)) == {(15, 30, 1)}

    table = console.means().reset_index()
    header = "line,trait,blue,blue_se,blup,reliability,percent_of_checks,n_plots,n_envs,n_years"
    assert ",".join(table).startswith(header)
    assert table.loc[0, ["line", "n_plots", "n_envs", "n_years"]].tolist() == ["L000", 16, 8, 4]
    first = plots[plots["year"] == 2020]
    year, raw = console.means("--year", 2020), first.groupby("line")["value"].mean()
    assert year["blue"].to_numpy() == pytest.approx(raw, rel=0.005)
    assert year["percent_of_checks"].to_numpy() == pytest.approx(100 * raw / raw[:3].mean())
    assert "for the year tested" in console.said
    assert console.means("--trial", "s1 2021")["n_plots"].tolist() == [2] * 15

    table = console("gain", "--trait", "Yield").reset_index()
    assert list(table)[:5] == ["trait", "method", "gain_per_year", "se", "percent_per_year"]
    assert table["method"].tolist() == ["first-year", "checks"]
    began = plots[~plots["is_check"]].groupby("line")["year"].min()
    true_gain = np.polyfit(began, truth[began.index], 1)[0]
    assert ((table["low"] < true_gain) & (table["high"] > true_gain) & (table["low"] > 0)).all()

    assert console("gain", "--trait", "yield", "--show", "years")["n_lines"].tolist()[:4] == [12, 9, 9, 9]
    assert console.means("--head-to-head", "l000").loc["L001", "n_envs"] == 8
    assert console.means("--show", "stability").loc[["L000", "L001"], "slope"].between(0.8, 1.2).all()
    assert len(console.means("--show", "by-trial")) == 8 * 15
    assert "line × year" in console.means("--show", "variances").index
    pair = console.trials("--show", "correlations").query("other == 'S1 2020'").loc["S0 2020", "correlation"]
    assert pair == pytest.approx(first.pivot_table("value", "line", "env").corr().iloc[0, 1], abs=1e-5)


def test_published_trials_give_lme4s_answers(console, shared):
    folder = shared / "trials" / "textbook"
    console("import", folder / "john.alpha.txt")
    assert console.trials()["heritability"].tolist() == pytest.approx([0.809], rel=0.01)
    theirs = pd.read_csv(folder / "john.alpha.lme4.csv")
    assert console.means()["blue"].tolist() == pytest.approx(theirs["blue"].tolist(), rel=0.01)
    console("import", folder / "besag.met.txt", "--programme", "Maize")
    theirs = pd.read_csv(folder / "besag.met.lme4.csv")
    ours = console.means("--no-spatial", "--pool-errors", "--programme", "Maize")
    assert ours["blue"].tolist() == pytest.approx(theirs["blue"].tolist(), rel=0.01)
    assert ours["reliability"].mean() == pytest.approx(theirs["reliability"].mean(), rel=0.01)


def test_noise_is_called_noise(console):
    console.load(simulated(replace(PLAN, genetic=0, interaction=0)))
    assert console.means()["reliability"].isna().all()
    assert "No genetic differences are shown" in console.said


def test_a_trial_and_a_plot_are_left_out_and_taken_back(console):
    console.load(simulated())
    before, plot = console.means(), console.trials("--show", "plots").query("env == 'S1 2020'").index[0]
    table = console.trials("--leave-out", "S0 2020", "--leave-out-plot", plot)
    assert table[["used", "n_plots"]].to_numpy().tolist() == [[0, 28], [1, 27], [1, 28]]
    assert console.means()["n_plots"].sum() == 55
    with pytest.raises(UserError, match="No plot with the id 9999"):
        console.trials("--take-back", "S0 2020", "--keep-plot", 9999)
    assert console.trials("--leave-out", "S1 2020", "--leave-out", "S2 2020")["used"].sum() == 0
    with pytest.raises(UserError, match="No trial of yield is used"):
        console.means()
    console.trials(*(f"--take-back=S{site} 2020" for site in range(3)), "--keep-plot", plot)
    pd.testing.assert_frame_equal(console.means(), before)


def test_a_lost_decimal_point_is_held_out_until_it_is_kept(console):
    plots = simulated()
    plots.loc[5, "value"] *= 10
    console.load(plots)
    suspects = console.trials("--show", "suspects")
    assert suspects["status"].tolist() == ["held out"]
    assert suspects["fitted"].iloc[0] == pytest.approx(plots.loc[5, "value"] / 10, rel=0.1)
    assert console.means()["blue"].max() < 70
    assert console.trials("--keep-plot", suspects.index[0])["n_plots"].sum() == len(plots)


def test_another_unit_is_asked_about_and_never_rescaled_unasked(console):
    plots = simulated()
    console.load(scaled(plots, "S1", 1 / 67.25))
    table = console.trials()
    assert table.loc["S1 2020", "mean"] < 1
    assert table["used"].tolist() == [1, 0, 1]
    assert '--unit "S1 2020=FACTOR"' in console.said
    assert "67.25" in console.said
    assert console.trials("--unit", "S1 2020=1")["used"].all()
    assert not console.trials("--unit", "S1 2020=none")["used"].all()
    right = plots.groupby("env")["value"].mean().tolist()
    assert console.trials("--unit", "S1 2020=67.25")["mean"].tolist() == pytest.approx(right)
    assert plot_data(console.workspace).values["yield"].min() > 30

    console.load(scaled(plots, "S1", 1 / 67.25).assign(height=plots.index), "again.csv")
    assert console.trials()["mean"].tolist() == pytest.approx(right)
    console.load(plots, "corrected.csv")
    assert console.trials()["mean"].tolist() == pytest.approx(right)


@pytest.mark.parametrize("uneven", [False, True])
def test_a_failed_trial_is_no_unit_error(console, uneven):
    plots = simulated()
    factor = np.random.default_rng(0).uniform(0.01, 0.15, len(plots)) if uneven else 0.2
    console.load(scaled(plots, "S1", factor))
    assert console.trials()["used"].all()
    assert "unit" not in console.said


def test_gain_refuses_years_that_too_few_lines_connect(console):
    plots = simulated(replace(YEARS, kept=0))
    console.load(plots[~plots["line"].isin([1, 2]) | (plots["year"] < 2023)])
    assert len(console("gain", "--trait", "yield")) == 2
    assert "too few lines connect them: 2023" in console.said
    with pytest.raises(UserError, match="Too few lines connect"):
        console("gain", "--trait", "yield", "--year", 2021, "--year", 2022, "--year", 2023)
    with pytest.raises(UserError, match="No trial of 1999"):
        console("gain", "--trait", "yield", "--year", 1999)


def test_a_trial_is_fitted_again_only_when_it_changes(console, monkeypatch):
    console.load(simulated())
    workspace, choice = console.workspace, choose(console.workspace, "yield")
    monkeypatch.setattr(analysis, "_QUICK", 0)
    assert analysis.stored_results(workspace, choice) is None
    first = Job(analysis.results_work(workspace, choice)).result()
    cache.put((type(first), workspace.place, choice), None)
    again = analysis.stored_results(workspace, choice)
    assert again is not first
    pd.testing.assert_frame_equal(again.lines, first.lines)
    analysis_of_two = analysis.results_work(workspace, choose(workspace, "yield", ["S0 2020", "S2 2020"]))
    assert not analysis_of_two.tasks

    plots = simulated()
    plots.loc[0, "value"] += 1
    console.load(plots, "corrected.csv")
    assert len(analysis.results_work(workspace, choice).tasks) == 1


def test_a_plot_that_was_kept_is_no_outlier_in_a_prediction(console):
    plots = simulated(replace(PLAN, lines=30, reps=3))
    plots.loc[5, "value"] -= 20
    console.load(plots)
    outliers = "predict", "--trait", "yield", "--show", "outliers"
    assert len(console(*outliers)) == 1
    console.trials("--keep-plot", *console.trials("--show", "suspects").index)
    assert console("predict", "--trait", "yield")["plots"].sum() == len(plots)


def test_a_predictions_outliers_are_the_doubtful_plots_of_the_trial_results(console):
    plots = simulated(replace(PLAN, lines=30, reps=3))
    plots.loc[5, "value"] -= 20
    plots.loc[50, "value"] *= 10
    console.load(plots)
    outliers = console("predict", "--trait", "yield", "--show", "outliers")
    assert len(outliers) == 2
    assert sorted(outliers["value"]) == pytest.approx(sorted(console.trials("--show", "suspects")["value"]))
    fitted = console("predict", "--trait", "yield", "--show", "trials", "--keep-outliers")
    assert fitted["heritability"].tolist() == pytest.approx(
        console.trials()["heritability"].tolist(), abs=1e-3
    )


@pytest.mark.parametrize("first", ["trials", "predict"])
def test_trial_results_and_predictions_fit_each_trial_once_between_them(console, monkeypatch, first):
    console.load(simulated(YEARS))
    console(first, "--trait", "yield")
    monkeypatch.delattr("recommender.trials.single.fit_design")
    for command in (["trials"], ["predict"], ["validate", "--scheme", "forward"]):
        assert len(console(*command, "--trait", "yield"))


def test_where_lower_is_better_the_lowest_values_come_first(console):
    plots = simulated()
    console.load(plots.assign(lodging=plots["value"]))
    table = console("predict", "--trait", "yield", "--trait", "lodging").groupby("trait")["genetic_value"]
    assert table.get_group("yield").is_monotonic_decreasing
    assert table.get_group("lodging").is_monotonic_increasing


def test_leaving_a_trial_out_names_the_cohorts_that_were_predicted_from_it(console):
    console.load(simulated(YEARS))
    console("predict", "--trait", "yield", "--year", 2021, "--into", "Early")
    console("predict", "--trait", "yield", "--into", "Late")
    console.trials("--leave-out", "S0 2022")
    assert "The values in cohort Late stay as they are until you predict again." in console.said


def test_a_new_cohort_is_refused_where_its_year_lacks_the_trait(console):
    plots = simulated(replace(PLAN, checks=0, years=2, kept=0))
    console.load(plots.assign(protein=plots["value"].where(plots["year"] == 2020) / 4))
    with pytest.raises(UserError, match="choose the lines of a year or trial that measured it"):
        console("predict", "--trait", "protein", "--into", "New")
    console("predict", "--trait", "protein", "--into", "New", "--year", 2020)
