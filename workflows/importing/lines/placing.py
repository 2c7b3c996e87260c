"""Which cohort a file's rows belong to, and where in time a new cohort stands."""

import re
from collections.abc import Sequence
from itertools import count
from pathlib import PurePath

from storage.database import now
from storage.formats.contents import Hints, LinesTable, Question, Reply
from storage.queries import cohorts, lines, selections, traits
from storage.queries.cohorts import CohortInfo, CohortListing
from storage.queries.selections import Verdict
from workflows.catalogue.cohorts import (
    FIRST_YEAR,
    cohort_named,
    cohort_with_id,
    derive_cohorts,
    season_in,
    year_in,
)
from workflows.importing.job import ImportJob

_NUMBER = re.compile(r"\d+")
_MOSTLY = 0.8


def group_rows(job: ImportJob, table: LinesTable, line_ids: Sequence[int]) -> dict[str, list[int]]:
    """Each cohort's rows, in the order in which new cohorts are to be placed."""
    names = table.cohorts
    if not all(names):
        unnamed = {line for line, name in zip(line_ids, names, strict=True) if not name}
        default = (job.options.hints.cohort or "").strip() or _guess_name(job, table, unnamed)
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
    job: ImportJob, name: str, line_ids: set[int], stage: str | None = None, *, decided: bool = False
) -> tuple[CohortInfo, bool]:
    """The cohort of that name, made if it is new; and whether it was made or its year or stage changed."""
    known = cohorts.list_cohorts(job.connection, job.programme_id)
    found = cohort_named(known, name) or _renamed(job, known, name, line_ids)
    others = [each for each in known if each != found]
    stated = job.options.year or year_in(name)
    year = stated or _next_year(others, decided)
    cohort_id = found.id if found else cohorts.add_cohort(job.connection, job.programme_id, name, year)
    given = bool(job.options.year), job.options.stage or stage, bool(job.options.stage)
    cohorts.add_cohort_listing(job.connection, CohortListing(cohort_id, job.import_id, name, year, *given))
    cohort = cohort_with_id(derive_cohorts(job.connection, job.programme_id), cohort_id)
    if found and cohort != found:
        job.report.changed.append(
            f"Cohort {cohort.name} is now year {cohort.year}, stage {cohort.stage or 'none'}."
        )
    if not found and known and not stated:
        job.report.assumed.append(f"The name {name} holds no year, so it is placed after {known[-1].name}.")
    earlier = [each for each in others if each.year <= year]
    if (
        not found
        and cohort.stage
        and earlier
        and all(each.stage not in (None, cohort.stage) for each in earlier)
    ):
        job.report.warnings.append(
            f"{name} will learn from no earlier cohort: none is at its stage ({cohort.stage})."
        )
    return cohort, cohort != found


def _renamed(job: ImportJob, known: list[CohortInfo], name: str, line_ids: set[int]) -> CohortInfo | None:
    """The cohort that had this name before. Other lines mean that the name was freed for another."""
    for listing in reversed(cohorts.read_cohort_listings(job.connection, job.programme_id)):
        if listing.name.casefold() == name.strip().casefold():
            cohort = cohort_with_id(known, listing.cohort_id)
            if _holds_half(job, cohort, line_ids):
                job.report.matched.append(f"Cohort {name} is the one now named {cohort.name}.")
                return cohort
    return None


def _holds_half(job: ImportJob, cohort: CohortInfo, line_ids: set[int]) -> bool:
    """Of the lines or of its own, whichever are fewer. Checks are in every cohort, and do not count."""
    own = line_ids - lines.check_lines(job.connection, [cohort.id])
    shared = own & cohorts.entry_ids(job.connection, cohort.id).keys()
    return 2 * len(shared) >= min(len(own), cohort.candidates)


def _next_year(known: list[CohortInfo], decided: bool) -> int:
    """After every cohort so far. One that waits is this year's, so history imported later precedes it."""
    last = known[-1].year if known else 0
    return max(last + (last < FIRST_YEAR), 0 if decided else now().year)


def new_cohort_name(file: str, known: Sequence[CohortInfo]) -> str:
    names = (_stem(file) if copy == 1 else f"{_stem(file)} ({copy})" for copy in count(1))
    return next(name for name in names if not cohort_named(known, name))


def _stem(file: str) -> str:
    return PurePath(file.removesuffix(".gz")).stem.strip() or "Lines"


def _guess_name(job: ImportJob, table: LinesTable, line_ids: set[int]) -> str:
    """The cohort that the file updates, or else a new one named after the file."""
    stem = _stem(job.report.file)
    known = cohorts.list_cohorts(job.connection, job.programme_id)
    own = line_ids - lines.check_lines(job.connection, [cohort.id for cohort in known]) or line_ids
    new = new_cohort_name(job.report.file, known)
    namesake = cohort_named(known, stem) or _renamed(job, known, stem, own)
    year = season_in(stem)
    share = {each: len(own & cohorts.entry_ids(job.connection, each.id).keys()) / len(own) for each in known}
    holders = [cohort for cohort in reversed(known) if share[cohort] > 0.5]
    holder = min(holders, key=lambda cohort: (share[cohort] < _MOSTLY, cohort.year != year), default=None)
    updates = _updates(job, table, own, holder, year) if holder else False
    if holder and updates and share[holder] < _MOSTLY:
        updates = None
    if namesake and _holds_half(job, namesake, own):
        holder = namesake
    elif holder and updates is None:
        most = "" if share[holder] == 1 else "most of "
        text = f"The file names no cohort, and {most}its lines are in {holder.name}. What is it?"
        answers = [
            Reply(f"New values for {holder.name}", Hints(cohort=holder.name)),
            Reply(f"A cohort of its own, {new}", Hints(cohort=new)),
        ]
        job.report.questions.append(Question(text, answers))
        return holder.name
    elif holder and not updates:
        holder = None
    where = f". Its lines are those of {holder.name}" if holder else f", so its lines are a new one, {new}"
    job.report.assumed.append(f"The file names no cohort{where}.")
    return holder.name if holder else new


def _updates(
    job: ImportJob, table: LinesTable, own: set[int], cohort: CohortInfo, year: int | None
) -> bool | None:
    """Whether lines of this cohort are its own again, and not its next stage. None where either may be."""
    if year not in (None, cohort.year):
        # A harvest is often analysed in the next calendar year.
        whole = year == cohort.year + 1 and len(own) >= _MOSTLY * cohort.candidates
        valued = _cohorts_with_traits(job) if whole and table.traits else {cohort.id}
        return False if cohort.id in valued else None
    if len(own) >= _MOSTLY * cohort.candidates:
        return True
    if not (table.traits or any(table.decisions) or any(table.checks)):
        return False
    if cohort.id not in _cohorts_with_traits(job):
        return True
    made = [
        each
        for each in selections.list_selections(job.connection, job.programme_id)
        if each.cohort_id == cohort.id
    ]
    if any(not each.finished_at for each in made):
        return True
    marks = (
        mark
        for each in made
        for event in selections.read_events(job.connection, each.id)
        for mark in event.marks
    )
    verdicts = {mark.entry_id: mark.verdict for mark in marks if mark.verdict}
    entry_of = cohorts.entry_ids(job.connection, cohort.id)
    kept = sum(verdicts.get(entry_of.get(line, 0)) == Verdict.ACCEPT for line in own)
    return False if kept >= _MOSTLY * len(own) else None


def _cohorts_with_traits(job: ImportJob) -> set[int]:
    """Those that already have values of any trait in this file."""
    valued = traits.cohorts_by_trait_listing(job.connection, job.programme_id)
    said = traits.read_trait_listings(job.connection, job.programme_id)
    in_file = {each.label for each in said if each.import_id == job.import_id}
    return {cohort_id for each in said if each.label in in_file for cohort_id in valued.get(each.id, ())}
