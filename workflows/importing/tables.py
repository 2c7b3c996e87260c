"""Storing a table of lines: cohorts, entries, trait values and past decisions, or a pedigree."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from recommender.errors import UserError
from storage.formats.contents import LinesTable
from storage.formats.words import some
from storage.queries import cohorts, lines, markers
from storage.queries.cohorts import CohortData, CohortInfo
from storage.queries.lines import Facts, Listing
from workflows.core.wording import counted
from workflows.importing import decisions, placing
from workflows.importing.facts import UNDESCRIBED, described
from workflows.importing.job import ImportJob, Unchanged
from workflows.importing.values import Values, find_traits, store_values


@dataclass(frozen=True)
class Entered:
    listings: list[Listing]
    entry_ids: list[int]
    changed: bool


def store(job: ImportJob, table: LinesTable) -> None:
    listed = set(lines.line_ids(job.connection, job.programme_id, listed=True).values())
    line_ids = job.find_lines(table.lines)
    if known := len(listed.intersection(line_ids)):
        job.report.matched.insert(0, f"{known:,} of {counted(len(set(line_ids)), 'line')} are known already.")
    said = [_facts(table, row) for row in range(len(line_ids))]
    if table.format == "pedigree" and not job.options.cohort and not any(table.cohorts):
        with_parents = sum("female_parent" in facts or "male_parent" in facts for facts in said)
        job.report.read.append(f"A pedigree of {counted(len(said), 'line')}, {with_parents:,} with parents.")
        job.report.assumed.append("With no traits and no cohort, it describes lines and makes no cohort.")
        changed = job.add_listings(
            [Listing(line, None, facts) for line, facts in zip(line_ids, said, strict=True)]
        )
    else:
        changed = _store_cohorts(job, table, line_ids, said)
    if not changed and listed.issuperset(line_ids):
        raise Unchanged


def enter(job: ImportJob, before: CohortData, said: Mapping[int, Facts]) -> Entered:
    """Put lines in a cohort, or bring their entries up to date. The caller records the listings."""
    cohort = before.info
    old = cohorts.read_descriptions(job.connection, cohort.id)
    entry_of = cohorts.entry_ids(job.connection, cohort.id)
    new = {line: described(UNDESCRIBED, facts) for line, facts in said.items() if line not in entry_of}
    updated = {
        entry_of[line]: described(old[entry_of[line]], said[line]) for line in said.keys() - new.keys()
    }
    updated = {entry: description for entry, description in updated.items() if description != old[entry]}
    cohorts.add_entries(job.connection, cohort.id, new)
    cohorts.set_descriptions(job.connection, updated)
    if old and new:
        job.report.changed.append(f"{counted(len(new), 'line')} added to {cohort.name}.")
    if updated:
        job.report.changed.append(
            f"The text or check mark of {counted(len(updated), 'line')} in {cohort.name}."
        )

    entry_of = cohorts.entry_ids(job.connection, cohort.id)
    checks = {line for line, description in new.items() if description.is_check}
    checks |= {
        line for line, entry in entry_of.items() if entry in old and updated.get(entry, old[entry]).is_check
    }
    if decided := [said[line].pop("decision") for line in checks & said.keys() if "decision" in said[line]]:
        job.report.dropped.append(f"The decisions on {counted(len(decided), 'check')} in {cohort.name}.")
    job.report.cohorts.append(cohort.name)
    listings = [Listing(line, entry_of[line], facts) for line, facts in said.items()]
    return Entered(listings, [entry_of[line] for line in said], bool(new or updated))


def named_checks(job: ImportJob) -> set[int]:
    ids = lines.line_ids(job.connection, job.programme_id)
    if unknown := [name for name in job.options.checks if job.report.spellings.get(name, name) not in ids]:
        raise UserError(f"There is no line named {some(unknown)} to mark as a check. Check the spelling.")
    return {ids[job.report.spellings.get(name, name)] for name in job.options.checks}


def _store_cohorts(job: ImportJob, table: LinesTable, line_ids: list[int], said: list[Facts]) -> bool:
    guesses = {column.name: column.direction for column in table.layout.columns}
    traits, changed = find_traits(job, {header: guesses.get(header, 0) for header in table.traits})
    groups = placing.group_rows(job, table, line_ids)
    if job.options.year and len(groups) > 1:
        raise UserError(f"{job.report.file} holds {len(groups)} cohorts, so one year cannot be set for it.")
    _describe(job, table, len(groups))
    usual_checks = _mark_checks(job, table, line_ids, said)
    by_cohort: dict[CohortInfo, list[Listing]] = {}
    for name, rows in groups.items():
        stage = next((table.stages[row] for row in rows if table.stages[row]), None)
        cohort, placed = placing.ensure_cohort(
            job, name, stage, decided=any(table.decisions[row] for row in rows)
        )
        before = cohorts.read_cohort(job.connection, cohort)
        by_line = _by_line(job, table, cohort, rows, line_ids, said)
        _assume_checks(job, before, by_line, usual_checks)
        entered = enter(job, before, by_line)
        values = {trait: Values(table.traits[header][rows]) for header, trait in traits.items()}
        changed |= store_values(job, before, entered.entry_ids, values) | placed | entered.changed
        changed |= decisions.store_decisions(job, cohort, entered.listings)
        if before.names:
            members = set(before.line_ids.tolist())
            job.report.unmatched += [table.lines[row] for row in rows if line_ids[row] not in members]
            job.report.unclaimed += [
                before.names[row] for row in np.flatnonzero(~np.isin(before.line_ids, line_ids))
            ]
        by_cohort.setdefault(cohort, []).extend(entered.listings)
        job.report.read.append(_summary(cohort, entered.listings))
    changed |= job.add_listings([listing for listings in by_cohort.values() for listing in listings])
    decisions.carry_on(
        job, {cohort.id: decisions.marks_in(listings) for cohort, listings in by_cohort.items()}
    )
    if genotyped := markers.genotyped_lines(job.connection, job.programme_id).keys():
        job.report.matched.append(
            f"{len(genotyped & line_ids):,} of {counted(len(set(line_ids)), 'line')} have markers."
        )
    return changed


def _facts(table: LinesTable, row: int) -> Facts:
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


def _mark_checks(job: ImportJob, table: LinesTable, line_ids: list[int], said: list[Facts]) -> dict[int, str]:
    """Add the check marks to `said`. Where the file has none, returns its lines that are checks elsewhere."""
    named = named_checks(job)
    stated = any(table.checks) or any(column.role == "check" for column in table.layout.columns)
    for facts, line, is_check in zip(said, line_ids, table.checks, strict=True):
        if stated or line in named:
            facts["check"] = is_check or line in named
    known = [cohort.id for cohort in cohorts.list_cohorts(job.connection, job.programme_id)]
    usual = set() if stated else lines.check_lines(job.connection, known) - named
    return {line: name for line, name in zip(line_ids, table.lines, strict=True) if line in usual}


def _assume_checks(job: ImportJob, before: CohortData, said: dict[int, Facts], usual: dict[int, str]) -> None:
    """A line that is a check elsewhere is one here, unless it competes or has been decided on."""
    competing = set(before.line_ids[~before.is_check].tolist())
    assumed = [
        line for line in usual if line in said and line not in competing and "decision" not in said[line]
    ]
    for line in assumed:
        said[line]["check"] = True
    if assumed:
        job.report.assumed.append(
            f"Checks in {before.info.name}, as before: {some(map(usual.get, assumed))}."
        )


def _by_line(
    job: ImportJob,
    table: LinesTable,
    cohort: CohortInfo,
    rows: list[int],
    line_ids: list[int],
    said: list[Facts],
) -> dict[int, Facts]:
    row_of: dict[int, int] = {}
    for row in rows:
        if (first := row_of.setdefault(line_ids[row], row)) != row:
            raise UserError(
                f"In {job.report.file}, {table.lines[first]} and {table.lines[row]} are one line, and "
                f"both are in cohort {cohort.name}. Keep one row for it."
            )
    return {line: said[row] for line, row in row_of.items()}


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


def _summary(cohort: CohortInfo, listings: Sequence[Listing]) -> str:
    checks = sum(bool(facts.get("check")) for *_, facts in listings)
    verdicts = Counter(facts.get("decision") for *_, facts in listings)
    undecided = verdicts.pop(None, 0) - checks
    words = {"accept": "accepted", "reject": "rejected", "hold": "held"}
    parts = [f"{verdicts[verdict]:,} {word}" for verdict, word in words.items() if verdicts[verdict]]
    if parts and undecided:
        parts.append(f"{undecided:,} undecided")
    with_checks = f" and {counted(checks, 'check')}" if checks else ""
    decided = ", ".join(parts) or "no decisions"
    return f"{cohort.name}: {counted(len(listings) - checks, 'line')}{with_checks}, {decided}."
