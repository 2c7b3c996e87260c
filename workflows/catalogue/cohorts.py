"""Finding and loading a programme's cohorts, remembered until its data changes."""

import re
from collections.abc import Iterable

from recommender.errors import UserError
from storage.queries import cohorts
from storage.queries.cohorts import CohortData, CohortInfo
from workflows.catalogue.spelling import loose
from workflows.core.cache import cached
from workflows.core.workspace import Workspace


@cached
def list_cohorts(workspace: Workspace) -> list[CohortInfo]:
    """Earliest first."""
    with workspace.read() as connection:
        return cohorts.list_cohorts(connection, workspace.programme.id)


def find_cohort(workspace: Workspace, name: str) -> CohortInfo:
    known = list_cohorts(workspace)
    found = [cohort for cohort in known if cohort.name == name]
    found = found or [cohort for cohort in known if cohort.name.casefold() == name.strip().casefold()]
    if len(found) == 1:
        return found[0]
    remedy = (
        f"Choose one of: {', '.join(each.name for each in known)}." if known else "Import its lines first."
    )
    raise UserError(f"Programme {workspace.programme.name} has no cohort named {name}. {remedy}")


@cached
def load_cohort(workspace: Workspace, cohort_id: int) -> CohortData:
    """Shared between callers: do not change it."""
    info = next((cohort for cohort in list_cohorts(workspace) if cohort.id == cohort_id), None)
    if info is None:
        raise UserError("That cohort has been removed. Choose another.")
    with workspace.read() as connection:
        return cohorts.read_cohort(connection, info)


def find_entry(cohort: CohortData, name: str) -> int:
    """The entry id of a line, by its exact name or else, where that is unambiguous, in another case."""
    rows = [row for row, known in enumerate(cohort.names) if known == name]
    rows = rows or [
        row for row, known in enumerate(cohort.names) if known.casefold() == name.strip().casefold()
    ]
    if len(rows) != 1:
        raise UserError(f"Cohort {cohort.info.name} has no line named {name}. Check the spelling.")
    return int(cohort.entry_ids[rows[0]])


_YEAR = re.compile(r"(?<!\d)(19[5-9]\d|20\d\d)(?!\d)")


def year_in(name: str) -> int | None:
    found = _YEAR.search(name)
    return int(found[1]) if found else None


def cohort_named(known: Iterable[CohortInfo], name: str) -> CohortInfo | None:
    same = [cohort for cohort in known if cohort.name.casefold() == name.strip().casefold()]
    return next((cohort for cohort in same if cohort.name == name), same[0] if same else None)


def stage_named(known: Iterable[CohortInfo], name: str | None) -> str | None:
    """A stage as the programme already spells it, since history goes by stage."""
    name = (name or "").strip()
    return next((each.stage for each in known if loose(each.stage or "") == loose(name)), name or None)
