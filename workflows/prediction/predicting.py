"""Predicting traits from a programme's plots and markers, and the tables and notes that come of it."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Literal

import pandas as pd

from recommender.errors import UserError
from recommender.prediction.engines import MULTI_TRAIT, find_engine
from recommender.prediction.evidence import ASSUMED_YEAR_SHARE
from recommender.prediction.predicting import Prediction, PredictionSettings, predict
from storage.formats.plots.headers import short_name
from storage.formats.registry import read_sites
from storage.formats.words import some
from workflows.core.jobs import Work
from workflows.core.wording import counted
from workflows.core.workspace import Workspace
from workflows.prediction.destinations import CohortChoice, scope_of
from workflows.prediction.loading import PredictionInputs, Scope, load_inputs
from workflows.prediction.records import RecordChoice, records_for, store_new_fits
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
            "trials": lambda found: found.corrected.trials,
            "outliers": lambda found: (
                self._plots(found).query("outlier").drop(columns=["corrected", "outlier"])
            ),
            "plots": self._plots,
            "correlations": _correlations,
        }
        together = kind == "correlations" and self.settings.engine == MULTI_TRAIT
        tables = []
        for name in [trait] if trait else list(self.traits):
            table = makers[kind](self.traits[name])
            if kind == "trials":
                table = _with_unused(table, self.inputs.trials[name])
            if kind == "values":
                table = table.sort_values(
                    "genetic_value", ascending=self.inputs.directions[name] < 0, kind="stable"
                )
            tables.append(table)
            if together:
                return table
            table.insert(int(kind == "values"), "trait", name)
        return pd.concat(tables)

    def _values(self, found: Prediction) -> pd.DataFrame:
        table = found.lines.assign(family=self.inputs.families)
        table.insert(0, "line", self.inputs.names)
        table["performance"] = found.performance
        for site in found.at_sites:
            table[f"expected at {site}"] = found.at_sites[site]
            table[f"accuracy at {site}"] = found.site_accuracy[site]
        return table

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
        if flat := [short_name(trait) for trait, found in self.traits.items() if not found.differences_shown]:
            said.append(
                f"No genetic differences are shown in {some(flat)}: what sets the lines apart does not come "
                "again, or too little was repeated to tell. No accuracy is promised: the order may be luck."
            )
        if bare := [short_name(trait) for trait, found in self.traits.items() if not found.used_markers]:
            said.append(
                f"Too few lines have both markers and plots, so the values of {some(bare)} rest on plots and "
                "relatives alone. Import markers to predict untested lines."
            )
        if plain := [short_name(trait) for trait, found in self.traits.items() if not found.has_gebvs]:
            said.append(f"Without markers or a pedigree, {some(plain)} can have genetic values but no GEBVs.")
        return said

    @property
    def method(self) -> list[str]:
        """Sentences on the model, to stand beside those on the data."""
        engine, filters = find_engine(self.settings.engine), self.settings.filters
        from_gblup = not engine.additive and any(found.used_markers for found in self.traits.values())
        model = f"{engine.title} engine" + (", with GEBVs from GBLUP" if from_gblup else "")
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
        promised = {trait: found for trait, found in self.traits.items() if found.differences_shown}
        if one_year := [short_name(trait) for trait, found in promised.items() if found.year_share]:
            said.append(
                f"Too few lines have {some(one_year)} from two years to measure line x year, so the "
                f"accuracies assume that {ASSUMED_YEAR_SHARE:.0%} of the genetic variance seen will not come "
                "again."
            )
        if any(found.lines["value_accuracy"].isna().all() for found in promised.values()):
            said.append(
                f"The {engine.title} engine has no accuracy of its own to show. Validation measures it."
            )
        return said


def _with_unused(used: pd.DataFrame, every: pd.DataFrame) -> pd.DataFrame:
    columns = ["plots", "lines", "mean", "outliers", "unit_factor", "heritability", "field_share", "used"]
    table = used.assign(used=1).combine_first(every.assign(outliers=0, used=0))[columns]
    return table.astype(dict.fromkeys(["plots", "lines", "outliers", "used"], int)).reset_index()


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
    records: RecordChoice = RecordChoice(),  # noqa: B008 (it is frozen)
) -> Work[Outcome]:
    """A task for each trait, or one for all where they are fitted together."""
    held = records_for(workspace, traits, records)
    held.find_traits(traits)
    scope = scope_of(workspace, held, into, years) if into else None
    inputs = load_inputs(
        workspace, traits, [settings.engine], years, scope, records=records, filters=settings.filters
    )
    settings = _with_known_places(settings, held.places)
    plots, values = inputs.plots, inputs.plots.values
    groups = [list(values)] if settings.engine == MULTI_TRAIT else [[trait] for trait in values]

    def finish(results: list[dict[str, Prediction]]) -> Outcome:
        found = {trait: prediction for each in results for trait, prediction in each.items()}
        for trait, prediction in found.items():
            store_new_fits(workspace, trait, settings.filters, prediction.corrected)
        return Outcome(inputs, settings, found, scope)

    tasks = [
        partial(predict, replace(plots, values=values[group]), inputs.population, settings)
        for group in groups
    ]
    return Work(tasks, finish)


def _with_known_places(settings: PredictionSettings, places: list[str]) -> PredictionSettings:
    """Targets and covariates in the plots' own spelling."""
    covariates = settings.covariates
    if covariates is not None:
        covariates = covariates.rename(lambda name: find_name(name, places) or name).groupby(level=0).mean()
        places = list(dict.fromkeys([*places, *covariates.index]))
    targets = dict.fromkeys(find_name(name, places) or name for name in settings.targets)
    return replace(settings, targets=tuple(targets), covariates=covariates)
