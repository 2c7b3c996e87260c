"""Predicting traits from a programme's plots and markers, and the tables and notes that come of it."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Literal

import pandas as pd

from recommender.errors import UserError
from recommender.prediction.engines import MULTI_TRAIT, find_engine
from recommender.prediction.predicting import Plots, Prediction, PredictionSettings, predict
from recommender.prediction.validation import Validation, folds, score
from storage.formats.plots.headers import short_name
from storage.formats.registry import read_sites
from storage.formats.words import some
from workflows.core.jobs import Work
from workflows.core.wording import counted
from workflows.core.workspace import Workspace
from workflows.prediction.destinations import CohortChoice, scope_of
from workflows.prediction.loading import PredictionInputs, Scope, load_inputs, plot_data
from workflows.trials.choosing import find_name

TableName = Literal["values", "trials", "outliers", "plots", "correlations"]
_OF_A_PLOT = [
    "env",
    "line",
    "rep",
    "block",
    "plot",
    "row",
    "col",
    "value",
    "trial_median",
    "corrected",
    "outlier",
]


@dataclass(frozen=True, eq=False)
class Outcome:
    inputs: PredictionInputs
    settings: PredictionSettings
    traits: dict[str, Prediction]
    scope: Scope | None
    """The cohort that the values are for, if any."""

    def table(self, kind: TableName, trait: str | None = None) -> pd.DataFrame:
        """Of one trait, or of all, one under another."""
        makers: dict[TableName, Callable[[Prediction], pd.DataFrame]] = {
            "values": self._values,
            "trials": lambda found: found.corrected.trials.reset_index(),
            "outliers": lambda found: (
                self._plots(found).query("outlier").drop(columns=["corrected", "outlier"])
            ),
            "plots": self._plots,
            "correlations": _correlations,
        }
        together = kind == "correlations" and self.settings.engine == MULTI_TRAIT
        tables = []
        for name in [trait] if trait else list(self.traits):
            tables.append(table := makers[kind](self.traits[name]))
            if together:
                return table
            table.insert(int(kind == "values"), "trait", name)
        return pd.concat(tables)

    def _values(self, found: Prediction) -> pd.DataFrame:
        table = found.lines.assign(family=self.inputs.families)
        table.insert(0, "line", self.inputs.names)
        for site in found.at_sites:
            table[f"expected at {site}"] = found.at_sites[site]
            table[f"accuracy at {site}"] = found.site_accuracy[site]
        return table.sort_values("gebv", ascending=False, kind="stable")

    def _plots(self, found: Prediction) -> pd.DataFrame:
        plots = found.corrected.plots
        return plots.assign(
            line=[self.inputs.names[line] for line in plots["line"]],
            trial_median=plots.groupby("env")["value"].transform("median"),
        )[_OF_A_PLOT]

    @property
    def warnings(self) -> list[str]:
        """What the breeder should look at before trusting the values."""
        said = self.inputs.warnings.copy()
        done = (
            "left as they are" if self.settings.filters.keep_units else "brought to the other trials' level"
        )
        for trait, found in self.traits.items():
            factors = found.corrected.trials["unit_factor"]
            if listed := some(f"{env} ({1 / f:.3g} times the usual)" for env, f in factors.items() if f != 1):
                said.append(
                    f"{short_name(trait)} seems to be in another unit in {listed}. Those plots were {done}."
                )
        if bare := [short_name(trait) for trait, found in self.traits.items() if not found.used_markers]:
            said.append(
                f"Too few lines have both markers and plots, so the values of {some(bare)} rest on plots and "
                "families alone. Import markers to predict untested lines."
            )
        return said

    @property
    def method(self) -> list[str]:
        """Sentences on the model, to stand beside those on the data."""
        engine, filters = find_engine(self.settings.engine), self.settings.filters
        model = f"{engine.title} engine" + ("" if engine.additive else ", with GEBVs from GBLUP")
        said = [f"Model: {model}, {'with' if filters.spatial else 'without'} spatial correction."]
        if self.settings.targets:
            said.append(f"Aimed at: {', '.join(self.settings.targets)}.")
        done = "kept" if filters.keep_outliers else "left out"
        for trait, found in self.traits.items():
            plots = found.corrected.plots
            outliers = counted(int(plots["outlier"].sum()), "outlier")
            said.append(
                f"{short_name(trait)}: {counted(len(plots), 'plot')}, with {outliers} {done}; "
                f"values are deviations from {found.mean:.4g}."
            )
        return said


def _correlations(found: Prediction) -> pd.DataFrame:
    if found.correlations is None:
        raise UserError("Only the multi-trait and multi-env engines learn genetic correlations. Choose one.")
    pairs = found.correlations.rename_axis("first").reset_index()
    return pairs.melt("first", var_name="second", value_name="genetic_correlation")


def read_covariates(path: Path, name: str | None = None) -> pd.DataFrame:
    sites = read_sites(path, name)
    return pd.DataFrame(sites.covariates, sites.names)


def prediction_work(
    workspace: Workspace,
    traits: Sequence[str],
    settings: PredictionSettings,
    years: Collection[int] = (),
    into: CohortChoice | None = None,
) -> Work[Outcome]:
    """A task for each trait, or one for all where they are fitted together."""
    scope = scope_of(workspace, into, years) if into else None
    inputs = load_inputs(workspace, traits, [settings.engine], years, scope)
    settings = _with_known_places(settings, plot_data(workspace).places)
    layout, values = inputs.plots.layout, inputs.plots.values
    groups = [list(values)] if settings.engine == MULTI_TRAIT else [[trait] for trait in values]
    return Work(
        [partial(predict, Plots(layout, values[group]), inputs.population, settings) for group in groups],
        lambda results: Outcome(
            inputs, settings, {t: found for each in results for t, found in each.items()}, scope
        ),
    )


def _with_known_places(settings: PredictionSettings, places: list[str]) -> PredictionSettings:
    """Targets and covariates in the plots' own spelling."""
    covariates = settings.covariates
    if covariates is not None:
        covariates = covariates.rename(lambda name: find_name(name, places) or name).groupby(level=0).mean()
        places = list(dict.fromkeys([*places, *covariates.index]))
    targets = dict.fromkeys(find_name(name, places) or name for name in settings.targets)
    return replace(settings, targets=tuple(targets), covariates=covariates)


def validation_work(
    workspace: Workspace, traits: Sequence[str], settings: Validation, years: Collection[int] = ()
) -> Work[pd.DataFrame]:
    """A task for each fold. The answer has a row for each trait, scheme and engine."""
    inputs = load_inputs(workspace, traits, settings.engines, years)
    return Work(list(folds(inputs.plots, inputs.population, settings)), score)
