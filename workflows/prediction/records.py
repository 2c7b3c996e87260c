"""The records that a prediction learns from: plots, or else the cohorts' uploaded entry means."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from recommender.errors import UserError
from recommender.prediction.field import Corrected, PlotFilters
from recommender.prediction.predicting import Plots
from recommender.trials.single import TrialFit
from storage.formats import words
from storage.formats.plots.headers import short_name
from storage.queries.traits import list_traits
from workflows.catalogue.trials import trial_data
from workflows.core.cache import cached
from workflows.core.workspace import Workspace
from workflows.prediction import entry_means
from workflows.prediction.units import check_units
from workflows.trials.choosing import find_name
from workflows.trials.screening import converted_values, trait_plots
from workflows.trials.stored import StoredFits, trial_fits

_UNIT_REMEDIES = {
    False: "Say which unit it is in the trial results, or with: breeders-eye trials --unit TRIAL=FACTOR",
    True: "Upload that cohort's values again in the others' unit.",
}


@dataclass(frozen=True)
class RecordChoice:
    uploaded: bool = False
    """Learn from the cohorts' uploaded values. That is done unasked where only they have the traits."""
    weights: str | None = None
    """A column that weighs each record, or holds its standard error if it is named so."""


@dataclass(frozen=True, eq=False)
class PlotData:
    """A programme's plots, or its entry means laid out alike. Shared between callers: do not change it."""

    layout: pd.DataFrame
    values: pd.DataFrame
    """Only the traits that vary, and as the breeder has converted them or left them out."""
    directions: dict[str, int]
    """By trait: -1 where lower is better."""
    uploaded: bool = False

    @property
    def noun(self) -> str:
        return "entry mean" if self.uploaded else "plot"

    @property
    def measured(self) -> pd.DataFrame:
        """The layout without plots that are only planned."""
        return self.layout[self.values.notna().any(axis=1)]

    @property
    def years(self) -> list[int]:
        return sorted(int(year) for year in self.measured["year"].dropna().unique())

    @property
    def places(self) -> list[str]:
        """Locations, then environments."""
        named = (sorted(self.layout[column].dropna().unique()) for column in ("location", "env"))
        return list(dict.fromkeys(name for names in named for name in names))

    @property
    def best_traits(self) -> list[str]:
        """What to offer first: yield, then traits with a good direction, the best measured first."""
        counts = self.values.count()
        return sorted(
            (trait for trait in counts.index if not entry_means.is_standard_error(trait)),
            key=lambda t: (not re.search("yield|yld", t.lower()), not self.directions[t], -counts[t]),
        )

    def find_traits(self, wanted: Sequence[str]) -> list[str]:
        known = list(self.values.columns)
        if not known:
            raise UserError(f"The programme has no measured {self.noun}s. Import a file of {self.noun}s.")
        found = [find_name(name, known) for name in wanted]
        if None in found or not wanted:
            problem = (
                f"No {self.noun}s have a trait {wanted[found.index(None)]} that varies"
                if wanted
                else "Name a trait"
            )
            raise UserError(f"{problem}. Choose from: {words.some(map(short_name, known), 40)}.")
        return list(dict.fromkeys(filter(None, found)))


@dataclass(frozen=True, eq=False)
class ScreenedRecords:
    plots: Plots
    trials: dict[str, pd.DataFrame]
    """By trait, as `UnitCheck.trials` gives them."""
    sources: list[str]
    warnings: list[str]


@cached
def plot_data(workspace: Workspace) -> PlotData:
    held = trial_data(workspace)
    with workspace.read() as connection:
        by_id = {each.id: each.direction for each in list_traits(connection, workspace.programme.id)}
    directions = {label: by_id[each] for label, each in held.traits.items()}
    return PlotData(held.layout, converted_values(workspace).loc[:, held.measured.nunique() > 1], directions)


@cached
def uploaded_data(workspace: Workspace) -> PlotData:
    layout, values, directions = entry_means.uploaded_means(workspace)
    return PlotData(layout, values.loc[:, values.nunique() > 1], directions, uploaded=True)


def records_for(workspace: Workspace, traits: Sequence[str], choice: RecordChoice) -> PlotData:
    def has_traits(held: PlotData) -> bool:
        return any(find_name(trait, list(held.values.columns)) for trait in traits)

    plots = plot_data(workspace)
    if not choice.uploaded and (has_traits(plots) or not has_traits(uploaded_data(workspace))):
        return plots
    return uploaded_data(workspace)


def screen_records(
    workspace: Workspace, held: PlotData, chosen: Plots, weights: str | None, filters: PlotFilters
) -> ScreenedRecords:
    """The `chosen` part of what is held, without trials whose unit is in question, and with any weights."""
    values, precisions, trials, sources, warnings = chosen.values.copy(), {}, {}, [], []
    vouched, fits = {}, dict[str, TrialFit]()
    for trait in values.columns:
        answers = pd.Series(dtype=float)
        if not held.uploaded:
            known = trait_plots(workspace, trait).plots
            answers = known["unit_factor"][known["unit_answered"]]
            vouched[trait] = known.index[known["kept"]]
            fits |= _trial_fits(workspace, trait, filters).read(chosen.layout["trial_id"].unique().tolist())
        units = check_units(chosen.of(trait), answers)
        trials[trait] = units.trials
        warnings.append(units.warning(trait, kept=filters.keep_units, remedy=_UNIT_REMEDIES[held.uploaded]))
        if not filters.keep_units:
            values.loc[units.in_question, trait] = float("nan")

        stated = entry_means.standard_error_of(trait, list(held.values.columns))
        column = held.find_traits([weights])[0] if weights else stated
        if column and (weights or held.values[column][units.plots.index].notna().any()):
            given, errors = (
                held.values[column][values[trait].dropna().index],
                entry_means.is_standard_error(column),
            )
            if errors:
                given = given * units.plots["unit_factor"][given.index].to_numpy()
            precisions[trait] = entry_means.precision(given, standard_errors=errors)
            kind = "standard errors" if errors else "weights"
            sources.append(f"{short_name(trait)} is weighed by the {kind} in {column}.")
    plots = Plots(chosen.layout, values, precisions, vouched, fits)
    return ScreenedRecords(plots, trials, sources, list(filter(None, warnings)))


def store_new_fits(workspace: Workspace, trait: str, filters: PlotFilters, corrected: Corrected) -> None:
    """So that neither the trial results nor the next prediction fit these trials again."""
    if "trial_id" in corrected.plots and trait in trial_data(workspace).traits:
        ids = corrected.plots.groupby("env")["trial_id"].first()
        _trial_fits(workspace, trait, filters).write(
            {int(ids[env]): new for env, new in corrected.new_fits.items()}
        )


def _trial_fits(workspace: Workspace, trait: str, filters: PlotFilters) -> StoredFits[TrialFit]:
    return trial_fits(workspace, trial_data(workspace).traits[trait], spatial=filters.spatial)
