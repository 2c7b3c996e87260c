"""Storing a table of lines: cohorts, entries, trait values and past decisions, or a pedigree."""

from collections import Counter

import numpy as np

from recommender.errors import UserError
from storage.formats.contents import LinesTable
from storage.formats.words import some
from storage.queries import lines, markers
from storage.queries.cohorts import CohortInfo
from storage.queries.lines import Facts, Listing
from storage.queries.traits import Basis
from workflows.catalogue.cohorts import season_in
from workflows.core.wording import counted
from workflows.importing.job import ImportJob, Unchanged
from workflows.importing.lines import decisions, placing
from workflows.importing.lines.entries import Entered, annotate, enter
from workflows.importing.values import Values, file_columns, list_columns, store_values


def store(job: ImportJob, table: LinesTable) -> None:
    listed = set(job.listed.values())
    line_ids = job.find_lines(table.lines)
    if known := len(listed.intersection(line_ids)):
        job.report.matched.insert(0, f"{known:,} of {counted(len(set(line_ids)), 'line')} are known already.")
    said = [Listing(table.lines[row], line, facts_in(table, row)) for row, line in enumerate(line_ids)]
    if job.options.hints.cohort and all(table.cohorts):
        raise UserError(f"Every row of {job.report.file} names its cohort, so it cannot be given another.")
    if _only_describes(job, table, known):
        job.report.read.append(f"What is known of {counted(len(said), 'line')}, without traits.")
        year = job.options.year or season_in(job.report.file)
        since = f" of {year} or later" if year else ""
        job.report.assumed.append(
            f"It describes the lines in whichever cohorts{since} they are, and makes no cohort."
        )
        changed = annotate(job, [each._replace(year=year) for each in said])
        changed |= job.conclude_listings()
    else:
        changed = _store_cohorts(job, table, said)
    if not changed and listed.issuperset(line_ids):
        raise Unchanged


def _only_describes(job: ImportJob, table: LinesTable, known: int) -> bool:
    """A pedigree, or words on lines that the programme has."""
    if table.traits or job.options.hints.cohort or any(table.cohorts + table.stages) or any(table.decisions):
        return False
    wordy = (table.texts or any(table.notes)) and not any(table.checks)
    return table.format == "pedigree" or bool(wordy and 2 * known >= len(table.lines))


def named_checks(job: ImportJob) -> set[int]:
    ids = lines.line_ids(job.connection, job.programme_id) if job.options.checks else {}
    if unknown := [name for name in job.options.checks if job.report.spellings.get(name, name) not in ids]:
        raise UserError(f"There is no line named {some(unknown)} to mark as a check. Check the spelling.")
    return {ids[job.report.spellings.get(name, name)] for name in job.options.checks}


def _store_cohorts(job: ImportJob, table: LinesTable, said: list[Listing]) -> bool:
    line_ids = [each.line_id for each in said]
    columns, changed = list_columns(job, file_columns(table.traits, table.layout, Basis.UPLOADED))
    groups = placing.group_rows(job, table, line_ids)
    if job.options.year and len(groups) > 1:
        raise UserError(f"{job.report.file} holds {len(groups)} cohorts, so one year cannot be set for it.")
    _describe(job, table, len(groups))
    _mark_checks(job, table, said)
    rows_of: dict[int, list[int]] = {}
    for name, rows in groups.items():
        stage = next((table.stages[row] for row in rows if table.stages[row]), None)
        decided = any(table.decisions[row] for row in rows)
        cohort, placed = placing.ensure_cohort(
            job, name, {line_ids[row] for row in rows}, stage, decided=decided
        )
        rows_of.setdefault(cohort.id, []).extend(rows)
        changed |= placed
    before = [job.read_cohort(cohort_id) for cohort_id in rows_of]
    entered = enter(
        job, {each.info: _once_each(job, each.info, said, rows_of[each.info.id]) for each in before}
    )
    for old in before:
        cohort, rows, new = old.info, rows_of[old.info.id], entered[old.info]
        values = {column: Values(table.traits[column.heading][rows]) for column in columns}
        changed |= store_values(job, old, new.listings, values) | new.changed
        changed |= decisions.store_decisions(job, cohort, new.candidates)
        if old.names:
            job.report.unmatched += [each.name for each in new.listings if each.entry_id not in old.row_of]
            job.report.unclaimed += [
                old.names[row] for row in np.flatnonzero(~np.isin(old.line_ids, line_ids))
            ]
        job.report.read.append(_summary(cohort, new))
    changed |= job.conclude_listings()
    decisions.carry_on(
        job, {cohort.id: decisions.marks_in(new.candidates) for cohort, new in entered.items()}
    )
    if markers.list_panels(job.connection, job.programme_id):
        genotyped = markers.count_genotyped(job.connection, job.programme_id, job.import_id)
        job.report.matched.append(f"{genotyped:,} of {counted(len(set(line_ids)), 'line')} have markers.")
    return changed


def facts_in(table: LinesTable, row: int) -> Facts:
    texts = {header: cells[row] for header, cells in table.texts.items() if cells[row]}
    facts = {
        "family": table.families[row],
        "female_parent": table.female_parents[row],
        "male_parent": table.male_parents[row],
        "texts": texts | ({"Note": table.notes[row]} if table.notes[row] else {}),
        "decision": table.decisions[row],
        "note": table.notes[row],
    }
    return {name: fact for name, fact in facts.items() if fact}


def _mark_checks(job: ImportJob, table: LinesTable, said: list[Listing]) -> None:
    named = named_checks(job)
    stated = any(table.checks) or any(column.role == "check" for column in table.layout.columns)
    for listing, is_check in zip(said, table.checks, strict=True):
        if stated or listing.line_id in named:
            listing.facts["check"] = is_check or listing.line_id in named


def _once_each(job: ImportJob, cohort: CohortInfo, said: list[Listing], rows: list[int]) -> list[Listing]:
    row_of: dict[int, int] = {}
    for row in rows:
        if (first := row_of.setdefault(said[row].line_id, row)) != row:
            raise UserError(
                f"In {job.report.file}, {said[first].name} and {said[row].name} are one line, and "
                f"both are in cohort {cohort.name}. Keep one row for it."
            )
    return [said[row] for row in rows]


def _describe(job: ImportJob, table: LinesTable, cohort_count: int) -> None:
    sheet = f" on sheet {table.layout.sheet}" if len(table.layout.sheets) > 1 else ""
    traits = (
        f"{counted(len(table.traits), 'trait')}: {some(table.traits, 12)}" if table.traits else "no traits"
    )
    job.report.read.append(
        f"{counted(len(table.lines), 'row')}{sheet} in {counted(cohort_count, 'cohort')}, with {traits}."
    )
    if table.format == "name list":
        job.report.assumed.append(
            "The names are a cohort. To use them as past decisions, give them as a trial list."
        )
    if table.texts:
        job.report.read.append(f"Kept as text: {some(table.texts, 12)}.")


def _summary(cohort: CohortInfo, entered: Entered) -> str:
    checks = len(entered.listings) - len(entered.candidates)
    verdicts = Counter(each.facts.get("decision") for each in entered.candidates)
    undecided = verdicts.pop(None, 0)
    words = {"accept": "accepted", "reject": "rejected", "hold": "held"}
    parts = [f"{verdicts[verdict]:,} {word}" for verdict, word in words.items() if verdicts[verdict]]
    if parts and undecided:
        parts.append(f"{undecided:,} undecided")
    with_checks = f" and {counted(checks, 'check')}" if checks else ""
    decided = ", ".join(parts) or "no decisions"
    return f"{cohort.name}: {counted(len(entered.candidates), 'line')}{with_checks}, {decided}."
