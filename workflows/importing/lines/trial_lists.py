"""History from the next stage's trial list: the lines that reappear in it were selected."""

import re
from collections import defaultdict
from collections.abc import Collection

from recommender.errors import UserError
from storage.formats.contents import LinesTable
from storage.formats.names import loose
from storage.formats.words import some
from storage.queries import cohorts, lines
from storage.queries.cohort_data import CohortData
from storage.queries.lines import Facts
from storage.queries.selections import Verdict
from workflows.catalogue.cohorts import cohort_named
from workflows.core.wording import counted
from workflows.importing.job import ImportJob, Unchanged
from workflows.importing.lines import decisions, tables
from workflows.importing.lines.entries import enter_known

KIND = "trial list"


def store(job: ImportJob, table: LinesTable) -> None:
    cohort = _followed(job)
    matched = job.match_lines(table.lines)
    matched |= _without_zeros(job, [name for name in table.lines if name not in matched], cohort)
    ids = lines.line_ids(job.connection, job.programme_id)
    line_of = {name: ids[line] for name, line in matched.items() if line in ids}
    job.report.read.append(f"{counted(len(set(table.lines)), 'name')} in the trial after {cohort.info.name}.")
    members = set(cohort.line_ids.tolist())
    if strangers := dict.fromkeys(name for name in table.lines if line_of.get(name) not in members):
        job.report.dropped.append(
            f"{counted(len(strangers), 'name')} not in {cohort.info.name}: {some(strangers)}."
        )
    job.report.unmatched = list(strangers)
    job.report.unclaimed = sorted(set(cohort.names) - set(matched.values()))
    checks = {
        line_of.get(name, -1) for name, is_check in zip(table.lines, table.checks, strict=True) if is_check
    }
    _decide(job, cohort, set(line_of.values()), checks)


def _without_zeros(job: ImportJob, unknown: list[str], cohort: CohortData) -> dict[str, str]:
    """Whoever types a list writes WW25-2 for WW25-002, and a line that is missed would count as rejected."""

    def key(name: str) -> str:
        return re.sub(r"(?<!\d)0+(?=\d)", "", loose(name))

    by_key = defaultdict(list)
    for name in cohort.names:
        by_key[key(name)].append(name)
    asked = (name for name in unknown if name not in job.options.names)
    found = {name: same[0] for name in asked if len(same := by_key.get(key(name), [])) == 1}
    job.note_spellings(found)
    return found


def store_from_cohort(job: ImportJob, later: CohortData) -> None:
    """The next stage is a cohort that the programme already holds."""
    cohort = _followed(job)
    if cohort.info.id == later.info.id:
        raise UserError("A cohort cannot be its own next stage. Choose a later one.")
    job.report.read.append(f"{counted(len(later.names), 'line')} in {later.info.name}.")
    _decide(job, cohort, set(later.line_ids.tolist()), set(later.line_ids[later.is_check].tolist()))


def _followed(job: ImportJob) -> CohortData:
    known = cohorts.list_cohorts(job.connection, job.programme_id)
    cohort = cohort_named(known, job.options.follows or "")
    if cohort is None:
        remedy = f"Choose one of: {some([each.name for each in known], 30)}." if known else "Import it first."
        raise UserError(f"There is no cohort named {job.options.follows}. {remedy}")
    return job.read_cohort(cohort.id)


def _decide(job: ImportJob, cohort: CohortData, reappear: Collection[int], checks: set[int]) -> None:
    info, name_of = cohort.info, dict(zip(cohort.line_ids.tolist(), cohort.names, strict=True))
    candidates = cohort.line_ids[~cohort.is_check].tolist()
    checks |= tables.named_checks(job)
    said: dict[int, Facts] = {
        line: {"check": True}
        if line in checks
        else {"decision": Verdict.ACCEPT if line in reappear else Verdict.REJECT}
        for line in candidates
    }
    accepted = [line for line in candidates if line in reappear and line not in checks]
    rejected = sum(line not in reappear and line not in checks for line in candidates)
    if not accepted or not rejected:
        raise UserError(
            f"{'Every' if accepted else 'No'} candidate of {info.name} is in {job.report.file}, so it "
            "cannot be the trial that followed. Check the cohort and the spelling: its lines are named "
            f"like {cohort.names[0]}."
        )
    job.report.matched.append(
        f"{counted(len(accepted), 'line')} of {info.name} came back and count as accepted; "
        f"the other {rejected:,} count as rejected."
    )
    if recurring := [
        name for line, name in name_of.items() if line in checks or (line in reappear and line not in said)
    ]:
        job.report.assumed.append(f"Checks come back without being selected: {some(recurring)}.")
    older = {
        line
        for each in cohorts.list_cohorts(job.connection, job.programme_id)
        if each.stage == info.stage and each.year < info.year
        for line in cohorts.entry_ids(job.connection, each.id)
    }
    if suspects := [name_of[line] for line in accepted if line in older]:
        job.report.warnings.append(
            f"In earlier cohorts too: {some(suspects)}. If they are checks, name them as such."
        )

    entered = enter_known(job, info, said)
    if not decisions.store_decisions(job, info, entered.candidates) and not entered.changed:
        raise Unchanged
