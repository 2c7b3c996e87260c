"""Writing predicted values into a cohort, with a record of the data and model that made them."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from recommender.arrays import Bools
from recommender.errors import UserError
from recommender.prediction.engines import find_engine
from storage.formats.directions import guess_direction
from storage.formats.plots.headers import short_name
from workflows.catalogue.cohorts import cohort_named, list_cohorts, load_cohort
from workflows.catalogue.markers import genotyped_lines
from workflows.core.jobs import Work
from workflows.core.wording import counted
from workflows.core.workspace import Workspace
from workflows.importing.inventory import list_traits
from workflows.importing.writing import add_lines, write_traits
from workflows.prediction.loading import plot_data
from workflows.prediction.predicting import Outcome

Members = Literal["latest", "untested", "all"]
Purpose = Literal["parents", "advancement", "both"]
_WRITTEN = {
    "parents": ("GEBV", "gebv", "accuracy"),
    "advancement": ("genetic value", "genetic_value", "value_accuracy"),
}


@dataclass(frozen=True)
class Destination:
    cohort: str
    members: Members = "latest"
    """Who a new cohort holds: the lines of the last year's trials, those with markers only, or all."""


@dataclass(frozen=True)
class FinishedPrediction:
    outcome: Outcome
    written: str
    """A sentence on what the cohort got, or empty."""
    revision: str
    """The data's, once written."""


def destinations(workspace: Workspace) -> dict[str, Destination]:
    """The likely places for the values, by label, the likeliest first."""
    held, cohorts = plot_data(workspace), list_cohorts(workspace)[::-1]
    tested, genotyped = set(held.layout["line_id"]), genotyped_lines(workspace).keys()
    served, gathered = {}, set()
    for cohort in cohorts:
        data = load_cohort(workspace, cohort.id)
        gathered.update(candidates := data.line_ids[~data.is_check].tolist())
        if not (tested.isdisjoint(candidates) and genotyped.isdisjoint(candidates)):
            served[cohort.name] = Destination(cohort.name)
    year = f" {held.years[-1]}" if held.years else ""
    entries = held.layout[~held.layout["is_check"]]
    latest = set(entries["line_id"][entries["year"] == held.years[-1]] if year else entries["line_id"])
    new = {f"New: the lines in the{year} trials": Destination(f"Trials{year}")}
    if untested := len(genotyped - tested):
        new[f"New: {counted(untested, 'untested line')} with markers"] = Destination(
            f"Untested{year}", "untested"
        )
    new["New: all lines"] = Destination(f"All lines{year}", "all")
    new = {label: each for label, each in new.items() if each.cohort not in served}
    # Where most of the latest lines are in no cohort, a new season has come.
    return served | new if 2 * len(latest & gathered) > len(latest) else new | served


def and_write(
    workspace: Workspace, work: Work[Outcome], destination: Destination | None, purpose: Purpose
) -> Work[FinishedPrediction]:
    """The same work, which ends by writing its values. Nothing is written if it is cancelled."""

    def finish(results: list[object]) -> FinishedPrediction:
        outcome = work.assemble(results)
        written = write_outcome(workspace, outcome, destination, purpose) if destination else ""
        return FinishedPrediction(outcome, written, workspace.revision())

    return Work(work.tasks, finish)


def write_outcome(workspace: Workspace, outcome: Outcome, destination: Destination, purpose: Purpose) -> str:
    """Add the values to the cohort, which is made if it is new. Returns a sentence on what was done."""
    inputs, source = outcome.inputs, f"Predicted from plots ({find_engine(outcome.settings.engine).title})"
    known = {trait.name: trait.direction for trait in list_traits(workspace)}
    values, directions = {}, {}
    short = [short_name(trait) for trait in outcome.traits]
    for trait, name in zip(outcome.traits, short, strict=True):
        found = outcome.traits[trait]
        # A line of which nothing is known has no value, rather than an average one.
        told = found.lines[found.lines["value_reliability"] > 0]
        for use, (suffix, value, accuracy) in _WRITTEN.items():
            if purpose in (use, "both"):
                column = f"{name if short.count(name) == 1 else trait} {suffix}"
                pairs = zip(told[value].round(6), told[accuracy].round(3), strict=True)
                values[column] = dict(zip(inputs.line_ids[told.index].tolist(), pairs, strict=True))
                directions[column] = known.get(trait, guess_direction(name))

    if existing := cohort_named(list_cohorts(workspace), destination.cohort):
        name, cohort_id = existing.name, existing.id
    else:
        name, (members, year) = destination.cohort.strip(), _members(outcome, destination.members)
        checks = inputs.line_ids[inputs.population.is_check & members].tolist()
        cohort_id = add_lines(
            workspace, name, inputs.line_ids[members], source=source, checks=checks, year=year
        )
    report = write_traits(
        workspace, cohort_id, source, values, [*inputs.sources, *outcome.method], directions
    )
    verb = "now has" if report.stored else "already had the same"
    return f"Cohort {name} {verb} {counted(len(values), 'predicted trait')}: {', '.join(values)}."


def _members(outcome: Outcome, members: Members) -> tuple[Bools, int | None]:
    """Which lines a new cohort holds, and its year where the plots give one."""
    layout, population = outcome.inputs.plots.layout, outcome.inputs.population
    years = layout["year"].dropna()
    year = int(years.max()) if len(years) else None
    sown = layout["line"][layout["year"] == year] if members == "latest" and year else layout["line"]
    tested = np.isin(np.arange(len(population)), sown)
    if members != "untested":
        return tested | (population.genotyped & (members == "all")), year
    untested = population.genotyped & ~tested
    if not (untested & ~population.is_check).any():
        raise UserError("Every line with markers has plots, so there are no untested lines for a new cohort.")
    return untested | population.is_check, year and year + 1
