from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from recommender.errors import UserError
from recommender.prediction.field import PlotFilters, correct
from recommender.prediction.predicting import Plots
from recommender.prediction.schemes import SCHEMES, Splitter
from recommender.prediction.validation import Validation, folds, score
from tests.trials import trials

# For each scheme: what a test plot never shares with a training plot, and what it always does.
APART_AND_SHARED = {
    "random": ([], []),
    "cv2": (["cell"], ["line", "env"]),
    "cv1": (["line"], ["env"]),
    "cv0": (["env"], ["line"]),
    "cv00": (["line", "env"], []),
    "family": (["family"], ["env"]),
    "location": (["location"], []),
    "year": (["year"], []),
    "forward": (["year"], []),
    "within-family": (["line"], ["family"]),
    "across-families": (["line"], ["family"]),
    "study": (["line"], []),
}


@pytest.mark.parametrize("scheme", SCHEMES)
def test_a_scheme_holds_out_what_it_says(scheme):
    sown, (apart, shared) = trials(), APART_AND_SHARED[scheme]
    layout = sown.plots.layout
    labels = layout.assign(
        family=sown.families[layout["line"]], cell=layout.groupby(["line", "env"]).ngroup()
    )
    splits = list(SCHEMES[scheme].splits(Splitter(layout, sown.population, None, 0)))
    assert splits
    for split in splits:
        train = labels[split.train]
        for name, rows in split.tests.items():
            test = labels[rows]
            assert len(test)
            assert not (rows & split.train).any()
            assert not any(test[column].isin(train[column]).any() for column in apart)
            assert all(test[column].isin(train[column]).all() for column in shared)
            assert (test["year"].min() > train["year"].max()) or not name.endswith(("forward", "unseen"))
            assert (train["family"].nunique() == 1) == name.startswith("within-family")


@pytest.mark.parametrize("scheme", SCHEMES)
def test_no_test_record_touches_cleaning_fields_or_variances(scheme):
    """Wild test values would move a unit, an outlier limit, a surface or a variance, and so a prediction."""
    sown = trials()
    settings = Validation([scheme], ["default", "gblup", "multi-trait"] if scheme == "cv2" else ["default"])
    split = next(SCHEMES[scheme].splits(Splitter(sown.plots.layout, sown.population, None, 0)))
    values = sown.plots.values if scheme == "cv2" else sown.plots.values[["yield"]]
    wild = values.copy()
    wild[~split.train] *= np.random.default_rng(0).uniform(5, 50, wild[~split.train].shape)

    def first_fold(values):
        """With every trial fitted beforehand, its hidden plots included, as the trial results store them."""
        plots = Plots(sown.plots.layout, values)
        fits = dict(correct(plots.of("yield"), sown.population, PlotFilters()).new_fits.values())
        return next(folds(replace(plots, fits=fits), sown.population, settings))()

    usual, changed = first_fold(values), first_fold(wild)
    assert (changed["observed"] > 4 * usual["observed"]).all()
    pd.testing.assert_frame_equal(
        usual.drop(columns="observed"), changed.drop(columns="observed"), check_exact=True
    )


def test_scores_are_what_their_names_say():
    rng = np.random.default_rng(0)
    cells = pd.DataFrame({"env": np.repeat(["A", "B"], 32), "line": np.tile(range(32), 2)})
    cells["family"] = cells["line"] // 16
    cells["observed"] = 10 * (cells["env"] == "A") + rng.normal(size=64)
    cells["predicted"] = cells["merit"] = cells["observed"] + rng.normal(size=64)
    constant = {"trait": "yield", "scheme": "cv1", "engine": "gblup", "expected": 0.7, "heritability": 0.81}
    found = score([cells.assign(**constant, confined=False)]).iloc[0]

    def mean(keys, measure):
        return pytest.approx(
            np.mean([measure(part.predicted, part.observed) for _, part in cells.groupby(keys)])
        )

    assert found["r_within_env"] == mean("env", pd.Series.corr)
    assert found["r_within_family"] == mean(["env", "family"], pd.Series.corr)
    assert found["r_across_env"] == pytest.approx(cells.predicted.corr(cells.observed))
    assert found["rmse"] == mean("env", lambda a, b: np.mean((a - b) ** 2) ** 0.5)
    assert found["success"] == mean("env", lambda a, b: a.nlargest(4).index.isin(b.nlargest(4).index).mean())
    lowest = score([cells.assign(**constant, confined=False)], ["yield"])["success"].item()
    assert lowest == mean("env", lambda a, b: a.nsmallest(4).index.isin(b.nsmallest(4).index).mean())
    assert found["realised_accuracy"] == pytest.approx(found["r_within_env"] / 0.9)
    assert found["chance"] == 1 / 8
    sibs = cells.assign(**constant, confined=True).query("line < 30").assign(family=cells["line"] // 5)
    assert score([sibs])["chance"].item() == pytest.approx(1 / 5)


def test_pooling_folds_does_not_push_a_trait_without_genetics_below_zero():
    sown = trials()
    noise = np.random.default_rng(0).normal(size=(len(sown.names), 6))[sown.plots.layout["line"]]
    plots = Plots(sown.plots.layout, pd.DataFrame(noise).add_prefix("trait"))
    plots = plots.take((plots.layout["env"] == "Hill_2023").to_numpy())
    settings = Validation(["within-family"], ["gblup"], folds=2, filters=PlotFilters(spatial=False))
    found = score([fold() for fold in folds(plots, sown.population, settings)])
    assert found["r_within_family"].mean() == pytest.approx(0, abs=0.1)


def test_new_lines_without_markers_cannot_be_validated():
    population = replace(trials().population, genotyped=np.zeros(len(trials().names), bool))
    results = [fold() for fold in folds(trials().plots, population, Validation(["cv1"], folds=2))]
    with pytest.raises(UserError, match="Import markers, or choose another scheme"):
        score(results)


def test_the_expected_accuracy_is_near_the_realised_one():
    """Each fold hides one trial and learns from both years, so no line x year is assumed."""
    sown = trials(600)
    plots = Plots(sown.plots.layout, sown.plots.values[["yield"]])
    found = score(
        [
            fold()
            for fold in folds(plots, sown.population, Validation(["cv00"], ["default", "gblup"], folds=4))
        ]
    )
    assert found["expected_accuracy"].tolist() == pytest.approx(found["realised_accuracy"].tolist(), abs=0.12)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        (Validation(["forward"]), "two years"),
        (Validation(["cv9"]), "no scheme"),
        (Validation(folds=1), "2 folds"),
    ],
)
def test_an_impossible_scheme_says_why(settings, message):
    plots = trials().plots.take((trials().plots.layout["year"] == 2023).to_numpy())
    with pytest.raises(UserError, match=message):
        list(folds(plots, trials().population, settings))


@pytest.mark.parametrize(("promising", "expected"), [(1, np.nan), (4, 0.6)])
def test_an_accuracy_is_expected_only_where_most_folds_promise_one(promising, expected):
    values = dict.fromkeys(["line", "predicted", "merit", "observed"], np.arange(10.0))
    fold = pd.DataFrame(values).assign(
        trait="yield", scheme="cv1", engine="default", env="Hill", family=-1, confined=False, heritability=0.5
    )
    scores = score([fold.assign(expected=0.6 if at < promising else np.nan) for at in range(5)])
    assert scores["expected_accuracy"].tolist() == pytest.approx([expected], nan_ok=True)
