"""The app's own changes to a cohort. Each is recorded as an import, so it can be seen and removed."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from recommender.errors import UserError
from storage.formats.directions import guess_direction
from storage.queries import cohorts, lines
from storage.queries.cohorts import CohortInfo
from storage.queries.lines import Facts
from storage.queries.traits import Basis, TraitListing
from workflows.catalogue.cohorts import load_cohort
from workflows.core.wording import counted
from workflows.core.workspace import Workspace
from workflows.importing.job import ImportJob, Options, Unchanged, importing
from workflows.importing.lines import placing, trial_lists
from workflows.importing.lines.entries import enter_known
from workflows.importing.report import Report
from workflows.importing.values import Values, list_columns, store_values


class EstimatedColumn(NamedTuple):
    trait: str
    """As the plots name it."""
    basis: Basis
    values: Mapping[int, tuple[float, float | None]]
    """By line id: a value and its accuracy."""
    target: str | None = None


def add_estimates(job: ImportJob, cohort: CohortInfo, columns: Sequence[EstimatedColumn]) -> bool:
    """A new version of these columns, beside the cohort's others. Lines outside it are passed over.

    True if any value differs from the last version's.
    """
    before = job.read_cohort(cohort.id)
    members = [line for line in before.line_ids.tolist() if any(line in each.values for each in columns)]
    if not members:
        raise UserError(f"Nothing is known of the lines of cohort {cohort.name}. Choose another cohort.")
    said = [
        TraitListing(None, each.trait, each.basis, direction=guess_direction(each.trait), target=each.target)
        for each in columns
    ]
    # A cohort that this import made has its listings already.
    own = [
        each
        for each in lines.listings_of_cohort_lines(job.connection, cohort.id)
        if each.import_id == job.import_id
    ]
    listings = own or enter_known(job, before.info, {line: {} for line in members}).listings
    given = {
        listing: Values(
            *np.array([column.values.get(each.line_id, (None, None)) for each in listings], dtype=float).T
        )
        for listing, column in zip(list_columns(job, said)[0], columns, strict=True)
    }
    return store_values(job, before, listings, given)


def add_lines(
    job: ImportJob, cohort_name: str, line_ids: Iterable[int], checks: Collection[int] = ()
) -> tuple[CohortInfo, bool]:
    """Put the programme's lines, and these checks, in a new or existing cohort, and say if that changed it.

    The job's options give a year and a stage.
    """
    wanted = dict.fromkeys(map(int, [*line_ids, *checks]))
    if not wanted or not cohort_name.strip():
        raise UserError("A cohort needs a name and at least one line.")
    cohort, placed = placing.ensure_cohort(job, cohort_name.strip(), set(wanted))
    there = cohorts.entry_ids(job.connection, cohort.id)
    said: dict[int, Facts] = {
        line: {} if line in there and line not in checks else {"check": line in checks} for line in wanted
    }
    entered = enter_known(job, cohort, said)
    job.conclude_listings()
    job.report.read.append(f"{counted(len(said), 'line')} for {cohort.name}.")
    return cohort, placed or entered.changed


def set_checks(workspace: Workspace, cohort_id: int, line_ids: Collection[int]) -> None:
    """Make exactly these lines the cohort's checks."""
    report = Report("Checks marked in the app", "checks")
    with workspace.change_data() as connection, importing(workspace, connection, report, Options()) as job:
        before = job.read_cohort(cohort_id)
        flags = zip(before.line_ids.tolist(), before.is_check.tolist(), strict=True)
        said: dict[int, Facts] = {
            line: {"check": not was} for line, was in flags if was != (line in line_ids)
        }
        if not said:
            raise Unchanged
        enter_known(job, before.info, said)


def decide_from_cohort(
    workspace: Workspace, cohort_name: str, later_id: int, checks: Sequence[str] = (), *, keep: bool = True
) -> Report:
    """Take the lines that reappear in a later cohort as selected. Without `keep` it is only rehearsed."""
    later = load_cohort(workspace, later_id)
    report = Report(f"cohort {later.info.name}", trial_lists.KIND)
    options = Options(follows=cohort_name, checks=checks)
    with (
        workspace.change_data() if keep else workspace.rehearse() as connection,
        importing(workspace, connection, report, options) as job,
    ):
        trial_lists.store_from_cohort(job, later)
    return report
