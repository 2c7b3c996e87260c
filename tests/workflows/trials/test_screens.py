"""The numbers on the pages about trials, against plain pandas. The trials are complete and balanced."""

from io import BytesIO

import numpy as np
import openpyxl
import pandas as pd
import pytest

from recommender.errors import UserError
from tests.databases import on_sqlite
from tests.programmes import SMALL
from tests.series import SeriesPlan, plot_file, simulate_series
from tests.work import Work
from workflows.catalogue.cohorts import find_cohort
from workflows.core.workspace import LocalOwner
from workflows.evaluation.hindsight import cohorts_tested_again, hindsight, next_year
from workflows.exporting import trial_tables
from workflows.exporting.trial_gain import gain_page
from workflows.importing.demo import add_demo
from workflows.importing.run import import_files
from workflows.trials.analysis import trial_results_of
from workflows.trials.choosing import TrialChoice
from workflows.trials.counts import plot_counts
from workflows.trials.gain import genetic_gain
from workflows.trials.record import line_record, results_by_trial, yearly_results
from workflows.trials.screening import TrialChanges, change_trials

pytestmark = on_sqlite
PLAN = SeriesPlan(lines=14, checks=2, sites=3, years=3, genetic=2, kept=0.5, gain=1)
CHECKS = ["L000", "L001"]


@pytest.fixture
def plots(empty, tmp_path):
    path = plot_file(simulate_series(PLAN, 3)[0], tmp_path / "plots.csv")
    import_files(empty, [path])
    return pd.read_csv(path)


def means_in(plots, year):
    return plots[plots["year"] == year].pivot_table("yield", "line", "env")


def sheets_of(content):
    return pd.read_excel(BytesIO(content), None, index_col=0, engine="openpyxl")


def results_of(workspace):
    return trial_results_of(workspace, TrialChoice("yield"))


def cohort_of(upload, empty, plots, year, values):
    """Its lines have those values, and the ones that were tested again are accepted."""
    lines = pd.DataFrame({"cohort": year, "is_check": values.index.isin(CHECKS) * 1} | dict(values))
    upload(f"{year}.csv", lines.to_csv())
    work = Work(empty, str(year))
    kept = means_in(plots, year + 1).index.intersection(values.index).difference(CHECKS)
    work.decide("accept", *kept, note=f"seen in {year}")
    return work, kept


def looking_back(workspace, work):
    results = trial_results_of(workspace, next_year(workspace, work.info, "yield"))
    return hindsight(workspace, work.info, results)


def test_the_workbook_has_each_years_means_with_the_trials_figures_beneath(empty, plots):
    content = trial_tables.trial_workbook(empty, results_of(empty))
    assert openpyxl.load_workbook(BytesIO(content)).sheetnames[:4] == ["Over years", "2020", "2021", "2022"]
    sheets, means = sheets_of(content), means_in(plots, 2021)
    year = sheets["2021"]
    assert np.allclose(year.loc[means.index, means.columns], means)
    percent = 100 * means.mean(axis=1) / means.loc[CHECKS].mean(axis=None)
    assert np.allclose(year["% of checks"][means.index], percent)
    assert np.allclose(year.loc["Mean", means.columns].astype(float), means.mean(), atol=0.051)
    trial = plots[plots["env"] == "S0 2021"].pivot(index="line", columns="rep", values="yield")
    error = (trial[1] - trial[2]).std() / 2**0.5
    assert year["S0 2021"]["CV (%)"] == pytest.approx(100 * error / trial.mean(axis=None), abs=0.051)
    assert year["S0 2021"]["LSD (5%)"] == pytest.approx(2.131 * error, abs=0.06)
    assert np.allclose(sheets["Over years"]["2021"][means.index], year["Mean"][means.index])
    assert sheets["Over years"]["2021"][plots["line"].unique()].count() == len(means)


@pytest.mark.parametrize("trait", ["yield", "lodging"])
def test_the_leading_means_are_those_within_an_lsd_of_the_best(empty, tmp_path, trait):
    path = plot_file(simulate_series(SeriesPlan(genetic=2), 0)[0], tmp_path / "plots.csv")
    path.write_text(path.read_text().replace("yield", trait))
    import_files(empty, [path])
    table = trial_tables.by_trial(trial_results_of(empty, TrialChoice(trait)))
    means, lsd = table.body[table.first_mean], table.beneath[table.first_mean]["LSD (5%)"]
    best = means.max() if trait == "yield" else means.min()
    assert table.leading[table.first_mean].tolist() == ((means - best).abs() <= lsd).tolist()


def test_there_is_a_workbook_with_every_trial_left_out(empty, plots):
    change_trials(empty, "yield", TrialChanges(leave_out=results_of(empty).trials.index.tolist()))
    sheets = sheets_of(trial_tables.trial_workbook(empty, results_of(empty)))
    assert set(sheets["Trials"]["Remark"].str[:18]) == {"not used: left out"}
    assert plot_counts(empty) == {}


def test_hindsight_holds_the_values_of_the_time_against_the_next_year(upload, empty, plots):
    then = means_in(plots, 2020).mean(axis=1).round(2)
    work, kept = cohort_of(upload, empty, plots, 2020, then.to_frame("yield"))
    upload("revised.csv", (then + np.arange(len(then))).to_frame("yield").assign(cohort=2020).to_csv())
    work.decide("reject", then.index.difference([*kept, *CHECKS])[0])
    assert cohorts_tested_again(empty, "yield") == [work.info]
    found, means = looking_back(empty, work), means_in(plots, 2021)
    leads = means.loc[kept] - means.loc[CHECKS].mean()
    assert (found.accepted, found.checks, sorted(found.lines.index)) == (7, CHECKS, list(kept))
    assert np.allclose(found.lines["realised"][kept], leads.mean(axis=1))
    assert np.allclose(found.lines["promised"][kept], then[kept] - then[CHECKS].mean())
    assert found.standard_error == pytest.approx(leads.mean().sem())
    assert found.agreement("promised")[0] == pytest.approx(then[kept].corr(leads.mean(axis=1)))
    assert found.lines["index"].corr(then, "spearman") == pytest.approx(1)

    next_trials = next_year(empty, work.info, "yield").trial_ids
    change_trials(empty, "yield", TrialChanges(leave_out=next_trials))
    with pytest.raises(UserError, match="was in a trial of 2021 that is used"):
        looking_back(empty, work)


def test_a_promise_is_held_against_the_checks_that_it_was_made_against(upload, empty, plots):
    then = means_in(plots, 2020).mean(axis=1).round(2).drop("L001")
    work, kept = cohort_of(upload, empty, plots, 2020, then.to_frame("yield"))
    found, means = looking_back(empty, work), means_in(plots, 2021).mean(axis=1)
    assert found.checks == ["L000"]
    assert np.allclose(found.lines["realised"][kept], means[kept] - means["L000"])


@pytest.mark.parametrize("factor", [0.06725, 67.25])
def test_values_in_another_unit_promise_no_figure(upload, empty, plots, factor):
    then = means_in(plots, 2020).mean(axis=1) * factor
    work, _ = cohort_of(upload, empty, plots, 2020, then.to_frame("yield"))
    found = looking_back(empty, work)
    assert found.lines["promised"].isna().all()
    assert np.isfinite(found.agreement("value")[0])


def test_without_values_of_the_trait_the_promise_is_the_earlier_trials(upload, empty, plots):
    then = means_in(plots, 2020).mean(axis=1)
    work, kept = cohort_of(upload, empty, plots, 2020, then.to_frame("protein"))
    found = looking_back(empty, work)
    assert found.source == "BLUPs from the trials up to 2020"
    assert found.lines["value"].corr(then[kept]) > 0.95


def test_a_record_ends_with_its_cohorts_year(upload, empty, plots):
    name = min(set(means_in(plots, 2020).index) & set(means_in(plots, 2022).index) - set(CHECKS))
    for year in (2020, 2021):
        cohort_of(upload, empty, plots, year, means_in(plots, year).mean(axis=1).to_frame("yield"))
    upload("2022.csv", f"line,cohort,female,male,yield\n{name},2022,Ma,Pa,1\nSib,2022,Ma,Pa,2\n")
    record = line_record(empty, name, find_cohort(empty, "2021"))
    years = yearly_results(empty, record, "yield")
    assert (list(years), record.count.text) == ([2021, 2020], "12 plots at 3 sites in 2 years")
    assert (record.sibs, record.ancestors[0].female) == ([], None)
    assert [each.standing.note for each in record.decisions] == ["seen in 2020"]
    rows, means = results_by_trial(record, years[2021]).set_index("env"), means_in(plots, 2021)
    assert np.allclose(rows["difference"], means.loc[name] - means.loc[CHECKS].mean())
    assert rows["rank"].tolist() == means.rank(ascending=False).loc[name].tolist()

    whole = line_record(empty, name, find_cohort(empty, "2020"), later=True)
    assert (whole.count.plots, whole.sibs, whole.ancestors[0].female) == (18, ["Sib"], "Ma")
    assert [each.standing.note for each in whole.decisions] == ["seen in 2021"]
    untested = line_record(empty, "Sib")
    assert (untested.count, untested.traits) == (None, ["yield"])


def test_both_methods_find_the_gain_of_lines_kept_for_their_merit(empty, tmp_path):
    """Lines that are tested again for their true merit, which the first trial only partly shows."""
    rng, trials, kept = np.random.default_rng(0), [], pd.Series(dtype=float)
    checks = pd.Series(0.0, [f"Check {at}" for at in range(4)] * 8)
    for year in range(4):
        new = pd.Series(rng.normal(year, size=150)).add_prefix(f"L{year}-")
        sown = pd.concat([checks, kept, kept, new])
        values = {
            "yield": 50 + sown + rng.normal(size=len(sown)),
            "is_check": sown.index.isin(checks.index) * 1,
        }
        trials.append(pd.DataFrame(values).assign(env=f"Hill {2020 + year}", year=2020 + year))
        kept = new.nlargest(20)
    pd.concat(trials).to_csv(tmp_path / "plots.csv", index_label="line")
    import_files(empty, [tmp_path / "plots.csv"])
    gain = genetic_gain(results_of(empty))
    assert [each.per_year for each in gain.estimates] == pytest.approx([1, 1], abs=0.25)
    assert gain.notes == []


def test_gain_says_when_its_methods_differ(empty, tmp_path):
    """The checks fall off, while many lines stay in the trials for years."""
    plots = simulate_series(SeriesPlan(30, checks=1, sites=2, years=5, kept=0.7), 0)[0]
    plots["value"] -= 1.5 * plots["is_check"] * (plots["year"] - 2020)
    import_files(empty, [plot_file(plots, tmp_path / "plots.csv")])
    gain = genetic_gain(results_of(empty))
    assert [note[:23] for note in gain.notes] == ["The two methods differ."]


def test_the_demo_has_trials_for_gain_and_hindsight(database):
    demo = add_demo(database, LocalOwner(), SMALL)
    results = trial_results_of(demo, TrialChoice("Grain yield"))
    page = gain_page(demo, results).decode()
    assert "Simulated data" in page
    assert [f"{abs(each.per_year):.2f}" in page for each in genetic_gain(results).estimates] == [True, True]
    assert results.title == "Grain yield (dt/ha)"
    assert [each.name for each in cohorts_tested_again(demo, "Grain yield")] == ["2022", "2021"]


def test_trials_without_locations_are_sites_by_their_names(empty, tmp_path):
    plots = simulate_series(SeriesPlan(6, sites=3, years=2), 0)[0].drop(columns="location")
    import_files(empty, [plot_file(plots, tmp_path / "plots.csv")])
    assert {each.text for each in plot_counts(empty).values()} == {"12 plots at 3 sites in 2 years"}
    assert set(results_of(empty).lines["n_sites"]) == {3}


def test_the_means_over_trials_have_the_lsd_of_an_analysis_of_variance(empty, plots):
    sheets = sheets_of(trial_tables.trial_workbook(empty, results_of(empty)))
    means = means_in(plots, 2021).to_numpy()
    interactions = means - means.mean(axis=0) - means.mean(axis=1)[:, None] + means.mean()
    lsd = 2.042 * (2 / 3 * (interactions**2).sum() / 30) ** 0.5
    repeats = plots[plots["year"] == 2021].pivot(index=["env", "line"], columns="rep", values="yield")
    error = ((repeats[1] - repeats[2]).groupby("env").var().mean() / 2) ** 0.5
    for column in (sheets["2021"]["Mean"], sheets["Over years"]["2021"]):
        assert column["LSD (5%)"] == pytest.approx(lsd, abs=0.15)
        assert column["CV (%)"] == pytest.approx(100 * error / means.mean(), abs=0.15)
        assert column["Mean"] == pytest.approx(means.mean(), abs=0.051)
