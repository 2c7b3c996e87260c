import numpy as np
import pandas as pd
import pytest

from recommender.errors import UserError
from recommender.prediction.predicting import PredictionSettings
from recommender.simulation import Design, simulate
from tests.databases import on_sqlite
from tests.trials import trials
from tests.workflows.importing.reading import cohort
from workflows.catalogue.cohorts import list_cohorts
from workflows.core.workspace import LocalOwner
from workflows.importing.demo import add_demo
from workflows.importing.inventory import list_imports
from workflows.importing.run import import_files
from workflows.prediction.destinations import CohortChoice, likely_cohorts
from workflows.prediction.loading import load_inputs
from workflows.prediction.predicting import prediction_work
from workflows.prediction.records import plot_data
from workflows.prediction.writing import write_outcome


def outcome(workspace, trait, into=None, **settings):
    work = prediction_work(workspace, [trait], PredictionSettings(**settings), into=into)
    return work.assemble([task() for task in work.tasks])


def predict_into(workspace, trait, into, purpose="parents", use=False):
    found = outcome(workspace, trait, into)
    return found, write_outcome(workspace, found, found.scope, purpose, use=use).sentence


def test_values_reach_a_cohort_with_their_accuracy_and_origin(empty, tmp_path):
    import_files(empty, trials().write(tmp_path))
    untested = likely_cohorts(empty, plot_data(empty))["New: 40 untested lines with markers"]
    found, _ = predict_into(empty, "YIELD", untested, "both")

    made = cohort(empty, untested.cohort)
    assert sorted(np.array(made.names)[~made.is_check]) == sorted(trials().names[trials().untested])
    assert [(trait.name, trait.direction) for trait in made.columns] == [
        ("yield genetic value", 1),
        ("yield GEBV", 1),
    ]
    table = found.table("values").set_index("line").loc[made.names]
    assert made.stored_values == pytest.approx(table[["performance", "gebv"]].to_numpy(), abs=1e-5)
    reliabilities = table[["value_reliability", "reliability"]].to_numpy()
    assert made.table(made.versions, accuracies=True) == pytest.approx(reliabilities**0.5, abs=1e-5)
    records = str(list_imports(empty))
    assert all(
        said in records for said in ("from plots.csv (import", "from markers.csv (import", "Default engine")
    )
    assert "already had the same" in predict_into(empty, "yield", CohortChoice(untested.cohort), "both")[1]


@on_sqlite
def test_gblup_from_files_equals_rrblup(shared, empty, upload):
    lines = pd.read_csv(shared / "reference" / "lines.csv").query("held_out == 0")
    upload("plots.csv", lines[["line", "yield_env1"]].assign(env="E1").to_csv(index=False))
    import_files(empty, [shared / "reference" / "markers.csv.gz"])
    expected = pd.read_csv(shared / "reference" / "rrblup_gebv.csv", index_col=0)["gebv_yield_env1"]
    found = outcome(empty, "yield_env1", engine="gblup").table("values").set_index("line")["gebv"]
    assert found[expected.index].to_numpy() == pytest.approx(expected.to_numpy(), abs=1e-3)


@on_sqlite
def test_plots_alone_give_values_and_say_what_is_missing(empty, tmp_path):
    import_files(empty, trials().write(tmp_path)[:1])
    found = outcome(empty, "yield")
    values = found.table("values").set_index("line")["genetic_value"].reindex(trials().names)
    assert trials().accuracy(values, trials().tested) > 0.8
    assert "Import markers" in found.warnings[0]
    with pytest.raises(UserError, match="no untested lines"):
        predict_into(empty, "yield", CohortChoice("Next", "untested"))
    with pytest.raises(UserError, match=r"No plots have a trait oil.*yield"):
        outcome(empty, "oil")


@on_sqlite
@pytest.mark.parametrize(
    ("names", "parents"),
    [(["B73/Mo17", "B73 x PH207", "Mo17/2369"], 4), (["TMS98/0581", "TMS98/0505", "TMS01/0581"], 0)],
)
def test_a_hybrids_name_gives_its_parents(empty, upload, names, parents):
    upload("plots.csv", "line,env,yield\n" + "".join(f"{name},Hill,{at}\n" for at, name in enumerate(names)))
    assert load_inputs(empty, ["yield"]).population.parents.max() + 1 == parents


@on_sqlite
def test_the_demos_plots_predict_its_waiting_cohort(database):
    design = Design(sizes=(64, 64), markers=200)
    demo, simulated = add_demo(database, LocalOwner(), design=design), simulate(design).cohorts["2016"]
    predict_into(
        demo,
        plot_data(demo).best_traits[0],
        next(iter(likely_cohorts(demo, plot_data(demo)).values())),
        use=True,
    )
    waiting = cohort(demo, "2016")
    assert waiting.traits[-1].name == "Grain yield GEBV"
    truth = pd.Series(simulated.true_values[:, 0], simulated.names)
    assert truth.corr(pd.Series(waiting.values[:, -1], waiting.names)) > 0.5


def test_values_go_to_no_cohort_whose_name_only_looks_alike(empty, tmp_path):
    import_files(empty, trials().write(tmp_path))
    for name in ("Stage 1.1", "Stage 11", "stage 11"):
        predict_into(empty, "yield", CohortChoice(name))
    assert [each.name for each in list_cohorts(empty)] == ["Stage 1.1", "Stage 11"]
