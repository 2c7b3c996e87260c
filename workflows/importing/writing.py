"""The app's own changes to a cohort. Each is recorded as an import, so it can be seen and removed."""

from collections.abc import Collection, Iterable, Mapping, Sequence

import numpy as np

from recommender.errors import UserError
from storage.queries import cohorts, lines
from storage.queries.cohorts import CohortData
from storage.queries.lines import Facts
from workflows.catalogue.cohorts import load_cohort
from workflows.core.wording import counted
from workflows.core.workspace import Workspace
from workflows.importing import placing, tables, trial_lists
from workflows.importing.job import ImportJob, Options, Unchanged, importing
from workflows.importing.report import Report
from workflows.importing.run import rehearsal
from workflows.importing.values import Values, find_traits, store_values


def write_traits(
    workspace: Workspace,
    cohort_id: int,
    source: str,
    values: Mapping[str, Mapping[int, tuple[float, float | None]]],
    notes: Sequence[str] = (),
    directions: Mapping[str, int] | None = None,
) -> Report:
    """A new version of traits: by trait name and line id, a value and its accuracy.

    Lines outside the cohort are passed over. `source` and `notes` say where the values came from, and
    `directions` serve for traits that are new.
    """
    report = Report(source, "predictions", read=list(notes))
    with workspace.change_data() as connection, importing(workspace, connection, report, Options()) as job:
        before = _cohort(job, cohort_id)
        members = [line for line in before.line_ids.tolist() if any(line in each for each in values.values())]
        if not members:
            raise UserError(f"None of these lines is in cohort {before.info.name}. Choose another cohort.")
        traits, _ = find_traits(job, {name: (directions or {}).get(name, 0) for name in values})
        entered = tables.enter(job, before, {line: {} for line in members})
        lines.add_listings(connection, job.import_id, entered.listings)
        given = {
            traits[name]: Values(
                *np.array([by_line.get(line, (None, None)) for line in members], dtype=float).T
            )
            for name, by_line in values.items()
        }
        if not store_values(job, before, entered.entry_ids, given):
            raise Unchanged
    return report


def add_lines(
    workspace: Workspace,
    cohort_name: str,
    line_ids: Iterable[int],
    *,
    source: str,
    checks: Collection[int] = (),
    year: int | None = None,
    stage: str | None = None,
) -> int:
    """Put the programme's lines, and these checks, in a new or existing cohort. Returns its id."""
    said: dict[int, Facts] = {int(line): {} for line in line_ids} | {
        int(line): {"check": True} for line in checks
    }
    if not said or not cohort_name.strip():
        raise UserError("A cohort needs a name and at least one line.")
    report, options = Report(source, "lines"), Options(year=year, stage=stage)
    with workspace.change_data() as connection, importing(workspace, connection, report, options) as job:
        if said.keys() - lines.line_ids(connection, job.programme_id).values():
            raise UserError("Some of these lines have been removed. Choose them again.")
        cohort, placed = placing.ensure_cohort(job, cohort_name.strip(), None)
        entered = tables.enter(job, cohorts.read_cohort(connection, cohort), said)
        job.add_listings(entered.listings)
        report.read.append(f"{counted(len(said), 'line')} for {cohort.name}.")
        if not (placed or entered.changed):
            raise Unchanged
    return cohort.id


def set_checks(workspace: Workspace, cohort_id: int, line_ids: Collection[int]) -> None:
    """Make exactly these lines the cohort's checks."""
    report = Report("Checks marked in the app", "checks")
    with workspace.change_data() as connection, importing(workspace, connection, report, Options()) as job:
        before = _cohort(job, cohort_id)
        flags = zip(before.line_ids.tolist(), before.is_check.tolist(), strict=True)
        said: dict[int, Facts] = {
            line: {"check": not was} for line, was in flags if was != (line in line_ids)
        }
        if not said:
            raise Unchanged
        lines.add_listings(connection, job.import_id, tables.enter(job, before, said).listings)


def decide_from_cohort(
    workspace: Workspace, cohort_name: str, later_id: int, checks: Sequence[str] = (), *, keep: bool = True
) -> Report:
    """Take the lines that reappear in a later cohort as selected. Without `keep` it is only rehearsed."""
    later = load_cohort(workspace, later_id)
    report = Report(f"cohort {later.info.name}", trial_lists.KIND)
    options = Options(follows=cohort_name, checks=checks)
    with (
        workspace.change_data() if keep else rehearsal(workspace) as connection,
        importing(workspace, connection, report, options) as job,
    ):
        trial_lists.store_from_cohort(job, later)
    return report


def _cohort(job: ImportJob, cohort_id: int) -> CohortData:
    for info in cohorts.list_cohorts(job.connection, job.programme_id):
        if info.id == cohort_id:
            return cohorts.read_cohort(job.connection, info)
    raise UserError("That cohort has been removed. Choose another.")
