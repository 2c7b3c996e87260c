"""Which cohort a file's rows belong to, and where in time a new cohort stands."""

import re
from collections.abc import Sequence
from itertools import count
from pathlib import PurePath

from storage.database import now
from storage.formats.contents import LinesTable
from storage.queries import cohorts, lines, traits
from storage.queries.cohorts import CohortInfo
from workflows.catalogue.cohorts import cohort_named, stage_named, year_in
from workflows.importing.job import ImportJob

_NUMBER = re.compile(r"\d+")
_FIRST_YEAR = 1000
"""Smaller numbers are places in the import order."""
_MOSTLY = 0.8


def group_rows(job: ImportJob, table: LinesTable, line_ids: Sequence[int]) -> dict[str, list[int]]:
    """Each cohort's rows, in the order in which new cohorts are to be placed."""
    names = table.cohorts
    if not all(names):
        unnamed = {line for line, name in zip(line_ids, names, strict=True) if not name}
        default = (job.options.cohort or "").strip() or _guess_name(job, table, unnamed)
        names = [name or default for name in names]
    spelling: dict[str, str] = {}
    stages: dict[str, set[str]] = {}
    for name, stage in zip(names, table.stages, strict=True):
        stages.setdefault(spelling.setdefault(name.casefold(), name), set()).add(stage.casefold())
    groups: dict[str, list[int]] = {}
    for row, (name, stage) in enumerate(zip(names, table.stages, strict=True)):
        name = spelling[name.casefold()]
        # Lines at different stages of one year do not compete.
        if stage and len(stages[name] - {""}) > 1:
            name = spelling.setdefault(f"{name} {stage}".casefold(), f"{name} {stage}")
        groups.setdefault(name, []).append(row)
    if len({_NUMBER.sub("#", name) for name in groups}) == 1:
        return dict(sorted(groups.items(), key=lambda item: [int(n) for n in _NUMBER.findall(item[0])]))
    return groups


def ensure_cohort(
    job: ImportJob, name: str, stage: str | None, *, decided: bool = False
) -> tuple[CohortInfo, bool]:
    """The cohort of that name, made if it is new; and whether it was made or its year or stage changed."""
    known = cohorts.list_cohorts(job.connection, job.programme_id)
    stage = stage_named(known, job.options.stage or stage)
    if found := cohort_named(known, name):
        year, stage = job.options.year or found.year, stage or found.stage
        changed = (year, stage) != (found.year, found.stage)
        if changed:
            cohorts.change_cohort(job.connection, found.id, year=year, stage=stage)
            job.report.changed.append(f"Cohort {found.name} is now year {year}, stage {stage or 'none'}.")
        return CohortInfo(found.id, found.name, year, stage, found.candidates), changed
    year = job.options.year or year_in(name) or _next_year(known, decided)
    if not (job.options.year or year_in(name)) and known:
        job.report.assumed.append(f"The name {name} holds no year, so it is placed after {known[-1].name}.")
    earlier = [each for each in known if each.year <= year]
    if earlier and all(each.stage != stage for each in earlier):
        job.report.warnings.append(
            f"{name} will learn from no earlier cohort: none is at its stage ({stage or 'none'})."
        )
    cohort_id = cohorts.add_cohort(job.connection, job.programme_id, name, year, stage)
    return CohortInfo(cohort_id, name, year, stage, 0), True


def _next_year(known: list[CohortInfo], decided: bool) -> int:
    """After every cohort so far. One that waits is this year's, so history imported later precedes it."""
    last = known[-1].year if known else 0
    return max(last + (last < _FIRST_YEAR), 0 if decided else now().year)


def _guess_name(job: ImportJob, table: LinesTable, line_ids: set[int]) -> str:
    """The cohort that the file updates, or else a new one named after the file."""
    stem = PurePath(job.report.file.removesuffix(".gz")).stem.strip() or "Lines"
    known = cohorts.list_cohorts(job.connection, job.programme_id)
    own = line_ids - lines.check_lines(job.connection, [cohort.id for cohort in known])
    namesake = cohort_named(known, stem)
    # A few of a cohort's lines, bare or with new values of the same traits, are more likely its next stage.
    repeated = {cohort.id for cohort in known} if table.format == "name list" else _cohorts_with_traits(job)
    for cohort in [*filter(None, [namesake]), *reversed(known)]:
        shared = len(own & cohorts.entry_ids(job.connection, cohort.id).keys())
        if cohort == namesake:
            updates = shared >= min(len(own), cohort.candidates) / 2
        else:
            enough = _MOSTLY * max(len(own), cohort.candidates if cohort.id in repeated else 1)
            updates = shared >= enough and year_in(stem) in (None, cohort.year)
        if updates:
            job.report.assumed.append(f"The file names no cohort. Its lines are those of {cohort.name}.")
            return cohort.name
    names = (stem if copy == 1 else f"{stem} ({copy})" for copy in count(1))
    name = next(name for name in names if not cohort_named(known, name))
    job.report.assumed.append(f"The file names no cohort, so its lines are a new one, {name}.")
    return name


def _cohorts_with_traits(job: ImportJob) -> set[int]:
    """Those that already have values of any trait in this file."""
    measured = traits.cohorts_by_trait(job.connection, job.programme_id)
    in_file = [
        t
        for t in traits.list_traits(job.connection, job.programme_id)
        if t.name in job.report.traits.values()
    ]
    return {cohort_id for trait in in_file for cohort_id in measured.get(trait.id, ())}
