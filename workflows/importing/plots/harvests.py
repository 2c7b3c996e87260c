"""Rows that carry a design's plot ids. The design says where each lies, whatever else the file holds."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from recommender.errors import UserError
from storage.formats.plots.design_ids import parse_design_id
from storage.formats.plots.records import Observations, PlotsTable, TrialFacts
from storage.formats.words import some
from storage.queries import designs
from storage.queries.carries import read_carried
from storage.queries.cohorts import list_cohorts
from storage.queries.designs import DesignRecord, SownPlot
from workflows.core.wording import counted
from workflows.importing.job import ImportJob, Unchanged

MOST_STRAYS = 0.2
"""The share of a harvest's rows that may be of no known plot, or name another line than their plot's."""


class _Found(NamedTuple):
    design: DesignRecord
    trial: TrialFacts
    number: int
    plot: SownPlot


def joined_to_designs(job: ImportJob, table: PlotsTable) -> PlotsTable:
    """The table without its fillers, and with each row of a stored design in that design's trial."""
    ids = table.labels.get("name", [])
    unsown = designs.list_designs(job.connection, job.programme_id, unsown=True)
    found, fillers, unknown = _look_up(job, ids, unsown)
    if not (found or fillers or unknown):
        return table
    # A garbled id would make a trial of one plot, unless its row says which trial it is of.
    unplaced = (row for row, env in enumerate(table.labels["env"]) if not table.trials[env].is_named)
    unknown = sorted({*unknown, *(row for row in unplaced if not parse_design_id(ids[row]))})
    if not found or len(unknown) > max(MOST_STRAYS * len(ids), 1):
        raise UserError(
            f"{job.report.file} has ids that are of no line's plot in the design: "
            f"{some(ids[row] for row in unknown or fillers)}. Copy them from its field book."
        )
    for rows, what in (
        (fillers, "that the design has as fillers"),
        (unknown, "that the design does not have"),
    ):
        if rows:
            job.report.dropped.append(
                f"{counted(len(rows), 'plot')} {what}: {some((ids[r] for r in rows), 12)}."
            )
    kept = sorted(set(range(len(ids))).difference(fillers, unknown))
    resown = _resown(job, table, found) if table.names_lines else {}
    if not table.names_lines or not (resown or len(kept) > len(found)):
        table = replace(table, lines=ids, names_lines=False, origins={}, checks=[False] * len(ids))
    table = _only(_as_designed(job, table, found, resown), kept)
    codes = {each.design.code for each in found.values()}
    revived = [each for each in unsown if each.code in codes]
    if not (table.observations or table.names_lines or revived):
        raise Unchanged("It is the field book of a stored design, with no values in it yet.")
    job.report.matched.append(f"{counted(len(found), 'plot')} to their design, by plot id.")
    job.report.warnings += [
        f"These ids are of design {each.code}, which had been replaced. It stands again, beside the later "
        "design, and says which line grew in each plot. If the later one was not sown, remove its import."
        for each in revived
    ]
    return table


def report_harvest(job: ImportJob, table: PlotsTable) -> None:
    """Once the file's plots are stored: name the next step if they are a design's, found by id or not."""
    stored = designs.list_designs(job.connection, job.programme_id) if table.observations else []
    sharing = designs.imports_sharing_plots(job.connection, job.import_id) if stored else []
    cohort_ids = {each.cohort_id for each in stored if each.import_id in sharing}
    names = {each.id: each.name for each in list_cohorts(job.connection, job.programme_id)} if sharing else {}
    job.report.harvest_of = [key for key in names if key in cohort_ids]
    for key in job.report.harvest_of:
        went_to = some(dict.fromkeys(names[each.cohort_id] for each in read_carried(job.connection, key)))
        onward = (
            f"Cohort {went_to} gets the lines' values, unless it has a selection or values from elsewhere."
            if went_to
            else "Next, fill the next stage's cohort: on the page Next trial, or with the command harvest."
        )
        job.report.matched.append(f"This is the harvest of the design for cohort {names[key]}. {onward}")


def _look_up(
    job: ImportJob, ids: list[str], unsown: list[DesignRecord]
) -> tuple[dict[int, _Found], list[int], list[int]]:
    """The rows of lines' plots, of fillers, and of places that their design does not have."""
    parsed = {row: each for row, cell in enumerate(ids) if (each := parse_design_id(cell))}
    codes = {each.code for each in parsed.values()}
    stored = designs.list_designs(job.connection, job.programme_id) if codes else []
    records = {each.code: each for each in [*unsown, *stored] if each.code in codes}
    fields = {
        (code, site): field
        for code, record in records.items()
        for site, field in enumerate(designs.read_fields(job.connection, record.import_id), start=1)
    }
    found, fillers, unknown = {}, [], []
    for row, (code, site, number) in parsed.items():
        field = fields.get((code, site))
        if field and number in field.plots:
            found[row] = _Found(records[code], field.facts, number, field.plots[number])
        elif field and 0 <= number - field.first_plot < field.rows * field.cols:
            fillers.append(row)
        elif code in records:
            unknown.append(row)
    return found, fillers, unknown


def _resown(job: ImportJob, table: PlotsTable, found: dict[int, _Found]) -> dict[int, str]:
    """The rows that name another of the programme's lines than the design does."""
    differing = {row: table.lines[row] for row, each in found.items() if table.lines[row] != each.plot.line}
    known = job.match_lines(list(differing.values()))
    resown = {
        row: known[name]
        for row, name in differing.items()
        if known.get(name, "") not in ("", found[row].plot.line)
    }

    def told(rows: list[int]) -> str:
        ids = table.labels["name"]
        return some(f"{ids[row]} ({table.lines[row]} for {found[row].plot.line})" for row in rows)

    if len(resown) > max(MOST_STRAYS * len(found), 2):
        raise UserError(
            f"In {job.report.file}, {len(resown):,} plots have other lines than in their design: "
            f"{told(list(resown))}. Perhaps one column was sorted alone. Mend that, or leave the lines out."
        )
    if resown:
        job.report.changed.append(f"Sown with another line than designed: {told(list(resown))}.")
    # A spreadsheet turns a name such as 007 or 1E5 into another.
    if strangers := [row for row, name in differing.items() if name not in known]:
        job.report.warnings.append(f"No known line is named, so the design's stands: {told(strangers)}.")
    return resown


def _as_designed(
    job: ImportJob, table: PlotsTable, found: dict[int, _Found], resown: dict[int, str]
) -> PlotsTable:
    lines, checks, trials = table.lines.copy(), table.checks.copy(), table.trials.copy()
    labels = {role: cells.copy() for role, cells in table.labels.items()}
    numbers = {role: values.copy() for role, values in table.numbers.items()}
    origins = {
        role: ["" if row in found else c for row, c in enumerate(cells)]
        for role, cells in table.origins.items()
    }
    moved = []
    for row, (_, trial, number, plot) in found.items():
        said = trials[labels["env"][row]]
        if said.name_given and said.name != trial.name:
            raise UserError(
                f"The plots of {job.report.file} are of the design's trial {trial.name}. Name no other."
            )
        trials[key := f"design: {trial.name}"] = replace(trial, name_given=False)
        designed = {"env": key, "set": "", "rep": plot.rep, "block": plot.block, "plot": number}
        for role in designed.keys() & labels.keys():
            labels[role][row] = str(designed[role])
        if any(abs(numbers[role][row] - getattr(plot, role)) > 0 for role in numbers):
            moved.append(labels["name"][row])
        for role in numbers:
            numbers[role][row] = getattr(plot, role)
        if table.names_lines:
            lines[row], checks[row] = resown.get(row, plot.line), plot.is_check and row not in resown
    if moved:
        job.report.warnings.append(
            f"The design's row and column stand where the file has others: {some(moved)}."
        )
    if table.names_lines:
        # These are the very lines of the design, even where later ones have taken their names.
        job.options = replace(
            job.options, names={lines[row]: lines[row] for row in found} | {**job.options.names}
        )
    return replace(
        table, lines=lines, checks=checks, trials=trials, labels=labels, numbers=numbers, origins=origins
    )


def _only(table: PlotsTable, rows: list[int]) -> PlotsTable:
    place = np.full(len(table.lines), -1)
    place[rows] = np.arange(len(rows))
    observations = {}
    for trait, each in table.observations.items():
        if (kept := place[each.plots] >= 0).any():
            times = None if each.times is None else each.times[kept]
            observations[trait] = Observations(place[each.plots[kept]], each.values[kept], times, each.rule)
    labels = {role: [cells[row] for row in rows] for role, cells in table.labels.items()}
    return replace(
        table,
        lines=[table.lines[row] for row in rows],
        checks=[table.checks[row] for row in rows],
        trials={name: table.trials[name] for name in dict.fromkeys(labels["env"])},
        origins={role: [cells[row] for row in rows] for role, cells in table.origins.items()},
        labels=labels,
        numbers={role: values[rows] for role, values in table.numbers.items()},
        observations=observations,
    )
