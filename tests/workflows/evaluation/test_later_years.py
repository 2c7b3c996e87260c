"""Nothing from after a cohort's year reaches its values, its ranking or its evaluation."""

from itertools import count

import numpy as np
import pandas as pd
import pytest

from recommender.errors import UserError
from recommender.evaluation.plans import EvaluationPlan
from recommender.prediction.predicting import PredictionSettings
from storage.formats.contents import Hints
from tests.databases import on_sqlite
from tests.estimates import write_estimates
from tests.workflows.importing.reading import cohort
from workflows.core.workspace import LocalOwner, ensure_programme
from workflows.evaluation.evaluate import evaluate
from workflows.evaluation.replaying import replay_cohort
from workflows.importing import run
from workflows.importing.job import Options
from workflows.prediction.destinations import CohortChoice
from workflows.prediction.predicting import prediction_work
from workflows.prediction.writing import write_outcome
from workflows.ranking import ranking
from workflows.ranking.training import decided_inputs
from workflows.selections import lookup

SIZE, MARKERS = 32, 40
_numbers = count()


def names_of(year):
    return [f"L{year}-{number:02}" for number in range(SIZE)]


def sheet(rng, year, names, **more):
    merit = rng.normal(size=len(names))
    kept = merit + rng.normal(size=len(names)) > 0.8
    return pd.DataFrame({"line": names, "cohort": year, "oil": merit.round(2), "selected": kept * 1, **more})


def plots(rng, year, names, **more):
    parts = [pd.DataFrame({"line": names, "env": f"{site}_{year}", "year": year, **more}) for site in "HV"]
    return pd.concat(parts).assign(height=rng.normal(90, 5, 2 * len(names)).round(1))


def markers(rng, names, count=MARKERS):
    return (
        pd.DataFrame(rng.integers(0, 3, (len(names), count)))
        .add_prefix("snp")
        .set_axis(names)
        .reset_index(names="line")
    )


def store(workspace, folder, name, table):
    table.to_csv(folder / f"{name}.csv", index=False)
    run.import_files(workspace, [folder / f"{name}.csv"], Options(Hints(reused="same")))


def finished(work):
    return work.assemble([task() for task in work.tasks])


def predict(workspace, name, years=()):
    outcome = finished(
        prediction_work(workspace, ["height"], PredictionSettings(), years, CohortChoice(name))
    )
    write_outcome(workspace, outcome, outcome.scope, "parents")


def two_seasons(database, folder):
    """Cohorts 2021 and 2022 with their plots and markers, and the lines that 2022 kept."""
    workspace, rng = ensure_programme(database, LocalOwner(), f"P{next(_numbers)}"), np.random.default_rng(1)
    for year in (2021, 2022):
        decided = sheet(rng, year, names_of(year))
        store(workspace, folder, f"lines {year}", decided)
        store(workspace, folder, f"plots {year}", plots(rng, year, names_of(year)))
    # A few lines were not genotyped in their own year.
    store(workspace, folder, "markers", markers(rng, names_of(2021) + names_of(2022)[6:]))
    return workspace, decided["line"][decided["selected"] == 1].tolist()


def replayed(workspace):
    return replay_cohort(workspace, cohort(workspace, "2022").info, model="forest").table.rows


def all_about_2022(workspace):
    for name in ("2021", "2022"):
        predict(workspace, name)
    data = cohort(workspace, "2022")
    plan = EvaluationPlan(models=("bayes",), studies=("fine-tuning",))
    return {
        "entries": (data.names, data.origins, data.is_check.tolist(), data.attributes),
        "values": data.stored_values.tobytes(),
        "ranking": ranking.rank(workspace, lookup.supposing(workspace, data.info, None)).index.tobytes(),
        "replay": replayed(workspace),
        "evaluation": finished(evaluate(workspace, plan, [data.info])).samples.to_csv(),
    }


@on_sqlite
@pytest.mark.parametrize("seed", range(4))
def test_later_years_change_nothing_of_an_earlier_cohort(database, tmp_path, seed):
    expected = all_about_2022(two_seasons(database, tmp_path)[0])
    (workspace, kept), rng = two_seasons(database, tmp_path), np.random.default_rng(seed)
    tested = kept + names_of(2023)
    crosses = rng.choice(["Alba/Corin", "Dux/Eden"], len(tested))
    files = {
        "sheet": sheet(rng, 2023, tested, rust=rng.integers(1, 9, len(tested))),
        "pedigree": sheet(
            rng, 2024, tested, female_parent="Alba", male_parent=rng.choice(["B", "C"], len(tested))
        ),
        "checks": sheet(rng, 2025, tested, is_check=[1, 1] + [0] * (len(tested) - 2)),
        "plots": plots(rng, 2023, tested, family=crosses, is_check=[1] + [0] * (len(tested) - 1)),
        "markers": markers(rng, tested, MARKERS + 10),
    }
    for kind in rng.permutation(list(files))[: 2 + seed]:
        store(workspace, tmp_path, kind, files[kind])
    found = all_about_2022(workspace)
    assert [part for part in expected if found[part] != expected[part]] == []


@on_sqlite
def test_values_from_later_plots_that_were_asked_for_teach_no_imported_decision(database, tmp_path):
    workspace, kept = two_seasons(database, tmp_path)
    before = replayed(workspace)
    store(workspace, tmp_path, "next", plots(np.random.default_rng(0), 2023, kept + names_of(2023)))
    predict(workspace, "2022", years=[2023])
    assert cohort(workspace, "2022").traits[-1].name == "height GEBV"
    assert replayed(workspace) == before


@on_sqlite
def test_a_cohort_before_all_plots_gets_no_values(empty, tmp_path):
    rng = np.random.default_rng(0)
    store(empty, tmp_path, "lines", sheet(rng, 2021, names_of(2021)))
    store(empty, tmp_path, "plots", plots(rng, 2022, names_of(2021)))
    with pytest.raises(UserError, match="is of 2021, and every plot of height is later"):
        predict(empty, "2021")


@on_sqlite
@pytest.mark.parametrize("file", ["parents", "parents 2023", "baking"])
def test_what_is_known_of_the_kept_lines_alone_teaches_nothing(database, tmp_path, file):
    workspace, kept = two_seasons(database, tmp_path)

    def learnt():
        problem = decided_inputs(workspace, cohort(workspace, "2022").info)[0].problem
        known = np.isfinite(problem.candidates.values).sum(axis=1)
        return problem.candidates.families.tolist(), known.tolist()

    before = learnt()
    said = {"loaf": np.arange(len(kept)) + 600.5} if file == "baking" else {"female": "Alba", "male": "Corin"}
    store(workspace, tmp_path, file, pd.DataFrame({"line": kept, **said}))
    assert learnt() == before
    data = cohort(workspace, "2022")
    assert (any(data.families), len(data.traits)) == (file == "parents", 1 + (file == "baking"))


@on_sqlite
def test_a_pedigree_of_a_whole_cohort_teaches(database, tmp_path):
    workspace, _ = two_seasons(database, tmp_path)
    store(workspace, tmp_path, "parents", pd.DataFrame({"line": names_of(2022), "female": "A", "male": "B"}))
    assert decided_inputs(workspace, cohort(workspace, "2022").info)[0].problem.family_names == ("A × B",)


@on_sqlite
def test_later_plots_teach_nothing_to_a_cohort_that_was_placed_too_late(empty, tmp_path):
    rng = np.random.default_rng(0)
    decided = sheet(rng, 2021, names_of(2021)).assign(cohort="PYT21")
    store(empty, tmp_path, "lines", decided.drop(columns="selected"))
    store(empty, tmp_path, "decisions", decided)
    store(empty, tmp_path, "plots", plots(rng, 2021, names_of(2021)))
    kept = decided["line"][decided["selected"] == 1].tolist()
    store(empty, tmp_path, "next", plots(rng, 2022, kept + names_of(2022)))
    write_estimates(empty, "PYT21", "height", dict.fromkeys(kept, 1.5), last_year=2022)
    values = decided_inputs(empty, cohort(empty, "PYT21").info)[0].problem.candidates.values
    assert np.isfinite(values).sum(axis=0).tolist() == [0, SIZE]
