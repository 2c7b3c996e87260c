import io

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

from breeders_eye.cli import cli
from tests.databases import on_sqlite
from tests.series import SeriesPlan, simulate_series
from tests.trials import trials
from tests.workflows.importing.reading import cohort
from workflows.exporting.tables import lines_table
from workflows.selections import lookup

pytestmark = on_sqlite


@pytest.fixture
def run(empty, tmp_path):
    """Runs a command, after importing any tables, and gives what it printed and what it said."""

    def invoke(*words):
        return CliRunner().invoke(
            cli, [*map(str, words), "--database", empty.database.name], catch_exceptions=False
        )

    def run(words, **tables):
        for name, table in tables.items():
            table.to_csv(tmp_path / f"{name}.csv", index=False)
            assert invoke("import", tmp_path / f"{name}.csv").exit_code == 0
        done = invoke(*words.split())
        return pd.read_csv(io.StringIO(done.stdout)), done.stderr

    return run


def plots():
    """Two years at two sites, with two checks, and ten of twenty lines kept."""
    sown = simulate_series(SeriesPlan(20, checks=2, sites=2, years=2, kept=0.5, genetic=2), 0)[0]
    named = sown.assign(line=sown["line"].map("L{:02}".format), env=sown["env"].str.replace(" ", "_"))
    return named.assign(is_check=sown["is_check"] * 1).rename(columns={"value": "yield"})


def markers():
    table = pd.DataFrame(trials().calls // 120, pd.Index(trials().names, name="line"))
    return table.add_prefix("snp").reset_index()


def test_first_year_lines_become_a_cohort_in_the_traits_unit_and_are_exported_with_their_support(run, empty):
    table, said = run("predict --trait yield --into New --members first-year", plots=plots())
    made, table = cohort(empty, "New"), table.set_index("line")
    assert made.names == ["L00", "L01", *(f"L{number}" for number in range(22, 32))]
    assert made.is_check.sum() == 2
    assert [each.name for each in made.columns] == ["yield genetic value"]
    assert "no GEBVs" in said
    assert table["genetic_value"].mean() == pytest.approx(0, abs=1e-4)
    assert table["performance"].mean() == pytest.approx(plots()["yield"].mean(), abs=1.5)
    assert made.values[:, 0] == pytest.approx(table["performance"][made.names], abs=1e-5)

    selection = lookup.supposing(empty, made.info, None)
    exported = lines_table(empty, made, selection, everything=True)
    exported = pd.DataFrame(exported.rows, columns=exported.header).set_index("line")
    assert exported["yield genetic value accuracy"].to_numpy() == pytest.approx(
        table["value_accuracy"][exported.index], abs=1e-5
    )
    assert exported.loc["L22", ["n_plots", "n_sites", "n_years"]].tolist() == [4, 2, 1]


def test_a_stage_or_a_trial_chooses_the_lines_and_the_year(run, empty):
    sown = plots()
    sown["stage"] = np.where(sown["year"] == 2020, "PYT", "AYT")
    _, said = run("predict --trait yield --into Early --stage pyt", plots=sown)
    run("predict --trait yield --into Late --trial S1_2021")
    for name, year, stage in (("Early", 2020, "PYT"), ("Late", 2021, "AYT")):
        made = cohort(empty, name)
        assert (made.info.year, made.info.stage) == (year, stage)
        assert set(made.names) == set(sown["line"][sown["year"] == year])
    assert "assume that 25% of the genetic variance" in said


def test_a_line_without_data_has_no_value_and_validation_says_what_it_drops(run):
    sown = plots()
    sown["protein"] = (sown["yield"] / 4).where(sown["year"] == 2020)
    table, _ = run("predict --trait protein", plots=sown)
    assert table.query("plots == 0")[["gebv", "genetic_value", "accuracy"]].isna().to_numpy().sum() == 30

    scores, said = run("validate --trait yield --trait protein --scheme forward")
    assert scores["trait"].tolist() == ["yield"]
    assert "protein is not scored under forward" in said
    assert "without 10 hidden lines" in said
    scores, said = run("validate --trait yield --folds 2")
    assert scores[["scheme", "engine"]].to_numpy().tolist() == [["cv2", "default"]]
    assert "Without markers" in said


def test_nothing_is_rescaled_until_the_breeder_gives_a_factor(run):
    sown = plots()
    sown.loc[sown["env"] == "S0_2020", "yield"] *= 100
    sown.loc[sown["env"] == "S1_2020", "yield"] /= 5
    table, said = run("predict --trait yield --show trials", plots=sown)
    assert table["mean"].to_numpy() == pytest.approx(sown.groupby("env")["yield"].mean())
    assert table["used"].tolist() == [0, 1, 1, 1]
    assert "another unit in S0_2020 (" in said
    assert "another unit in S0_2020 (" in run("validate --trait yield --scheme forward")[1]
    run("trials --trait yield --unit S0_2020=0.01")
    table, said = run("predict --trait yield --show trials")
    assert (table["used"].all(), table["unit_factor"][0], "another unit" in said) == (True, 0.01, False)


@pytest.mark.parametrize("where", [{"cohort": 2024}, {"env": "Hill", "year": 2024}], ids=["cohort", "trial"])
def test_entry_means_train_the_markers_and_their_standard_errors_count(run, where):
    sown, rng = trials(), np.random.default_rng(0)
    truth = sown.truth["yield"][sown.tested].to_numpy()
    errors = truth.std() * rng.choice([0.4, 3], len(truth))
    means = pd.DataFrame({"line": sown.names[sown.tested], **where, "yield": rng.normal(truth, errors)})
    means = means.assign(yield_se=errors, alike=rng.uniform(0.99, 1, len(truth)), inverse=errors**-2)
    weighed, said = run("predict --trait yield", means=means, markers=markers())
    assert "weighed by the standard errors in yield_se" in said
    by_errors, alike, by_weights = (
        sown.accuracy(table.set_index("line")["genetic_value"][sown.names], sown.tested)
        for table in (
            weighed,
            *(run(f"predict --trait yield --weights {each}")[0] for each in ("alike", "inverse")),
        )
    )
    assert min(by_errors, by_weights) > alike + 0.1
    precise = weighed.set_index("line")["value_reliability"][means["line"][errors < truth.std()]]
    assert precise.mean() == pytest.approx(0.75 / (1 + 0.4**2), abs=0.06)
