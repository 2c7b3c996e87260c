"""Storing what a file says of its plots, and reporting what follows from it."""

import math
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from recommender.errors import UserError
from storage.formats.plots.design_ids import are_design_ids
from storage.formats.plots.headers import short_name
from storage.formats.plots.records import PlotsTable, TrialFacts
from storage.formats.words import some
from storage.queries import outside_ids, plots
from storage.queries.lines import Listing
from storage.queries.traits import Basis, TraitListing
from storage.queries.trials import list_trials
from workflows.catalogue.cohorts import season_in
from workflows.core.wording import counted
from workflows.importing.job import ImportJob, Unchanged
from workflows.importing.plots.deriving import DerivedPlots, replay
from workflows.importing.plots.harvests import MOST_STRAYS, report_harvest
from workflows.importing.plots.questions import open_questions
from workflows.importing.values import file_columns, list_columns


def store(job: ImportJob, table: PlotsTable) -> None:
    trials = _dated_by_file(job, table, {name: _as_told(job, facts) for name, facts in table.trials.items()})
    columns: dict[str, list[Any]] = {
        role: [cell or None for cell in table.labels[role]] for role in plots.LABELS if role in table.labels
    }
    columns |= {
        role: [None if math.isnan(at) else at for at in map(float, n)] for role, n in table.numbers.items()
    }
    checks = set(job.options.checks)
    columns["is_check"] = [
        flag or line in checks for flag, line in zip(table.checks, table.lines, strict=True)
    ]
    if not table.observations and not any(any(columns.get(role, ())) for role in ("name", "plot", "row")):
        raise Unchanged("It holds no measurements, and no plot ids for later ones to join.")

    listings = _list_lines(job, table, trials) if table.names_lines else []
    traits, corrected = list_columns(job, file_columns(table.observations, table.layout, Basis.OBSERVED))
    said = (
        [each.line_id for each in listings],
        table.labels["env"],
        trials,
        columns,
        table.origins,
        table.outside_ids,
    )
    # A file that comes again with a direction or a unit is stored again, to keep that.
    job.unless_repeated(repr(said), *_measured(table, traits), str(job.import_id) * corrected)

    listed = {
        name: plots.add_trial_listing(job.connection, job.import_id, facts) for name, facts in trials.items()
    }
    columns["trial_listing_id"] = [listed[name] for name in table.labels["env"]]
    columns |= {"listing_id": [each.id for each in listings]} if listings else {}
    if job.replaces and table.outside_ids:
        # Plots keep their ids, and so whatever the breeder has left out of them.
        theirs = outside_ids.read_outside_ids(
            job.connection, job.programme_id, table.outside_ids.source, "plot"
        )
        columns["plot_id"] = list(map({own: plot for plot, own in theirs.items()}.get, columns["outside_id"]))
    plots.add_plot_listings(job.connection, job.import_id, **columns)
    for trait in traits:
        plots.add_observations(job.connection, trait.id, table.observations[trait.heading])
    if ids := table.outside_ids:
        of_lines = {each.id: ids.lines[each.name] for each in listings if each.name in ids.lines}
        of_traits = {each.id: ids.traits[each.heading] for each in traits if each.heading in ids.traits}
        outside_ids.add_outside_ids(job.connection, job.import_id, ids.source, of_lines, of_traits)

    undated = {trial.name for trial in list_trials(job.connection, job.programme_id) if not trial.year}
    derived = replay(job.connection, job.programme_id, None if job.replaces else job.import_id)
    job.report.questions += open_questions(derived, job.import_id, undated)
    if not job.report.questions:
        report_harvest(job, table)
    _report(job, table, derived, [each.label for each in traits])


def _as_told(job: ImportJob, facts: TrialFacts) -> TrialFacts:
    year = job.options.year
    if year is not None and facts.year not in (None, year):
        job.report.assumed.append(f"{facts.name} keeps its own year, and is not put in {year}.")
    return replace(facts if year is None else facts.in_year(year), stage=job.options.stage or facts.stage)


def _dated_by_file(job: ImportJob, table: PlotsTable, trials: dict[str, TrialFacts]) -> dict[str, TrialFacts]:
    """Without a year, two seasons at a site would be one trial, and would count for earlier cohorts."""
    year = season_in(job.report.file)
    spans_years = year and season_in(job.report.file.replace(str(year), ""))
    # A layout may be named for the year of sowing, and its harvest for the next.
    if not year or spans_years or not (table.names_lines and table.observations):
        return trials
    undated = [name for name, facts in trials.items() if facts.is_named and not facts.likely_year]
    if undated:
        job.report.assumed.append(f"The year of {some(undated, 3)} is {year}, as in the file's name.")
    return trials | {name: replace(trials[name], year=year) for name in undated}


def _list_lines(job: ImportJob, table: PlotsTable, trials: dict[str, TrialFacts]) -> list[Listing]:
    """Each plot's listing. A line is listed once a year, with what that year's rows say of it."""
    year_of = {name: facts.likely_year or 0 for name, facts in trials.items()}
    years = (year_of[name] for name in table.labels["env"])
    keys = list(zip(table.lines, job.find_lines(table.lines), years, strict=True))
    facts: dict[tuple[str, int, int], dict[str, str]] = {
        key: {} for key in sorted(dict.fromkeys(keys), key=lambda key: key[2])
    }
    for role, cells in table.origins.items():
        for key, cell in zip(keys, cells, strict=True):
            if cell:
                facts[key][role] = cell
    said = (Listing(name, line, each, year=year or None) for (name, line, year), each in facts.items())
    listings = dict(zip(facts, job.add_listings(said), strict=True))
    job.conclude_listings()
    return [listings[key] for key in keys]


def _measured(table: PlotsTable, traits: list[TraitListing]) -> list[str | bytes]:
    parts: list[str | bytes] = []
    for trait in traits:
        each = table.observations[trait.heading]
        arrays = (array for array in (each.plots, each.values, each.times) if array is not None)
        parts += [trait.label, each.rule, *(array.astype(float).tobytes() for array in arrays)]
    return parts


def _report(job: ImportJob, table: PlotsTable, derived: DerivedPlots, traits: list[str]) -> None:
    report, every, found = job.report, derived.listed.rows, derived.identities
    rows = every.index[every["import_id"] == job.import_id]
    own = pd.Series(rows.map(found.plot_of), rows)
    if unknown := [table.lines[at] for at in np.flatnonzero(own.isna())]:
        if report.questions:
            return
        if len(unknown) > MOST_STRAYS * len(rows):
            remedy = (
                "They are of a design that has been removed, or is in another programme. Import "
                "the file together with the field book that was sown."
                if are_design_ids(unknown)
                else "Import it together with its layout file."
            )
            raise UserError(
                f"{report.file} names plots but no lines, and no layout has the plots {some(unknown, 3)}. "
                + remedy
            )
        report.dropped.append(f"{counted(len(unknown), 'plot')} that no layout has: {some(unknown, 12)}.")
    own = own.dropna().astype(int)
    trial_of = {plot: trial.facts for trial in found.trials for plot in trial.plots}
    trials = pd.Series([trial_of[plot].name for plot in own], own.index)
    places = [found.rows.places[plot] for plot in own]
    # Until the breeder has answered, it is not known which trial they are of.
    where = (
        "" if report.questions else f" in {counted(trials.nunique(), 'environment')}: {some(trials.unique())}"
    )
    lines = counted(len({each.line for each in places}), "line")
    report.read.append(f"{counted(len(own), 'plot')} of {lines}{where}.")
    report.read.append(
        f"Traits: {some(map(short_name, traits), 12)}." if traits else "A layout, with no measurements yet."
    )
    if placed := int(every.loc[rows, ["row", "col"]].notna().all(axis=1).sum()):
        report.read.append(f"{counted(placed, 'plot')} with a row and a column.")
    if checks := len(
        {place.line for place, flag in zip(places, every["is_check"][own.index], strict=True) if flag}
    ):
        report.read.append(f"{counted(checks, 'check')}.")

    if report.questions:
        return
    same = own < rows[0]
    had_plots = {facts.name for plot, facts in trial_of.items() if plot < rows[0]}
    if (shared := sorted(had_plots & {*trials})) and not (report.harvest_of and same.all()):
        report.changed.append(
            f"{some(shared)} had plots already. Of this {job.source}'s, {(~same).sum():,} are new and "
            f"{same.sum():,} are the same plots: their new values stand, and blanks leave the old ones."
        )
    if replaced := found.rows.count_replaced(own.index.tolist()):
        report.changed.append(f"{counted(replaced, 'earlier value')} of these plots changed.")
    if not any(facts.is_named for facts in table.trials.values()):
        if not table.names_lines:
            report.matched.append(f"{counted(len(own), 'plot')} to their layout, by plot id.")
        else:
            report.assumed.append(
                f"No column names an environment, so the plots were put in {some(trials.unique())}."
            )
