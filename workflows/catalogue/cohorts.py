"""Finding and loading a programme's cohorts, remembered until its data changes."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace

from recommender.errors import UserError
from storage.database import Connection
from storage.formats import words
from storage.queries import cohorts, lines
from storage.queries.cohort_data import CohortData, Origin, read_cohort
from storage.queries.cohorts import CohortInfo
from storage.queries.lines import Listing
from workflows.catalogue.pedigree import origins_in, with_planned_parents
from workflows.catalogue.spelling import loose, without_season
from workflows.core.cache import cached
from workflows.core.workspace import Workspace

FIRST_YEAR = 1000
"""Smaller numbers are places in the import order."""
_DATE = re.compile(r"(?<!\d)(?:\d{4}[-_.]\d\d?[-_.]\d\d?|\d\d?[-_.]\d\d?[-_.]\d{4})(?!\d)")
_MOSTLY = 0.8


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
    with workspace.read() as connection:
        info = cohort_with_id(cohorts.list_cohorts(connection, workspace.programme.id), cohort_id)
        said = lines.listings_of_cohort_lines(connection, cohort_id)
        origins = with_planned_parents(connection, workspace.programme.id, origins_in(said, info.year), said)
        cohort = read_cohort(connection, workspace.programme.id, info, origins)
    return replace(
        cohort,
        families_filled_in=_filled_in(cohort, said),
        last_tested_whole=_last_tested_whole(cohort, said),
    )


def _last_tested_whole(cohort: CohortData, said: list[Listing]) -> int | None:
    """A cohort without a year in its name may have been placed years after its season."""
    candidates = set(cohort.line_ids[~cohort.is_check].tolist())
    sown = {(each.year, each.line_id) for each in said if each.year and not each.entry_id}
    counts = Counter(year for year, line in sown if line in candidates)
    last = max((year for year, count in counts.items() if count >= _MOSTLY * len(candidates)), default=None)
    return last if last and last < max(counts) and not year_in(cohort.info.name) else None


def _filled_in(cohort: CohortData, said: list[Listing]) -> frozenset[int]:
    """The lines whose family no cohort's file and no earlier year gave, unless that is so of most lines."""
    year = cohort.info.year
    own = origins_in((each for each in said if each.entry_id or (each.year or year) < year), year)
    lacking = {
        line: family
        for line, family, is_check in zip(
            cohort.line_ids.tolist(), cohort.families, cohort.is_check, strict=True
        )
        if not (is_check or own.get(line, Origin()).family)
    }
    filled = frozenset(line for line, family in lacking.items() if family)
    return filled if len(filled) < _MOSTLY * len(lacking) else frozenset()


def cohort_with_id(known: Iterable[CohortInfo], cohort_id: int) -> CohortInfo:
    for cohort in known:
        if cohort.id == cohort_id:
            return cohort
    raise UserError("That cohort has been removed. Choose another.")


def find_entry(cohort: CohortData, name: str) -> int:
    """The entry id of a line, by its exact name or else, where only one fits, in another spelling."""
    rows = [row for row, known in enumerate(cohort.names) if known == name]
    rows = rows or [
        row for row, known in enumerate(cohort.names) if known.casefold() == name.strip().casefold()
    ]
    rows = rows or [row for row, known in enumerate(cohort.names) if loose(known) == loose(name) != ""]
    rows = rows or [row for row, known in enumerate(cohort.names) if without_season(known) == name.strip()]
    if len(rows) > 1:
        fitting = " or ".join(cohort.names[row] for row in rows)
        raise UserError(
            f"{name} is ambiguous in cohort {cohort.info.name}: it could be {fitting}. Spell it exactly."
        )
    if not rows:
        raise UserError(f"Cohort {cohort.info.name} has no line named {name}. Check the spelling.")
    return int(cohort.entry_ids[rows[0]])


def year_in(name: str) -> int | None:
    """In a cohort's or a file's name, where 1920 is likelier a number or the season 19/20."""
    return words.year_in(name, since=1950)


def season_in(file_name: str) -> int | None:
    """The day on which a file was made says nothing of the season that it is about."""
    return year_in(_DATE.sub("", file_name))


def cohort_named(known: Iterable[CohortInfo], name: str) -> CohortInfo | None:
    same = [cohort for cohort in known if cohort.name.casefold() == name.strip().casefold()]
    return next((cohort for cohort in same if cohort.name == name), same[0] if same else None)


def stage_named(known: Iterable[CohortInfo], name: str | None) -> str | None:
    """A stage as the programme already spells it, since history goes by stage."""
    name = (name or "").strip()
    return next((each.stage for each in known if loose(each.stage or "") == loose(name)), name or None)


def derive_cohorts(connection: Connection, programme_id: int) -> list[CohortInfo]:
    """Bring each cohort's name, year and stage to what its listings say. Returns the cohorts."""
    stored = {cohort.id: cohort for cohort in cohorts.list_cohorts(connection, programme_id)}
    derived: dict[int, CohortInfo] = {}
    stages_in_files: set[tuple[int, str]] = set()
    for listing in cohorts.read_cohort_listings(connection, programme_id):
        first = replace(stored[listing.cohort_id], name=listing.name, year=listing.year, stage=None)
        cohort = derived.get(listing.cohort_id, first)
        in_file = (cohort.id, loose(listing.stage or ""))
        # A file that only repeats its stage does not overturn the breeder's correction.
        if listing.stage_given or (
            listing.stage and (cohort.stage is None or in_file not in stages_in_files)
        ):
            others = (each for each in derived.values() if listing.import_id or each.id != cohort.id)
            cohort = replace(cohort, stage=stage_named(others, listing.stage))
        stages_in_files.add(in_file)
        name = cohort.name if listing.import_id else listing.name
        derived[cohort.id] = replace(
            cohort, name=name, year=listing.year if listing.year_given else cohort.year
        )
    for cohort in derived.values():
        # A name that an earlier file gave may since have gone to another cohort.
        if cohort_named((each for each in stored.values() if each.id != cohort.id), cohort.name):
            cohort = replace(cohort, name=stored[cohort.id].name)
        if cohort != stored[cohort.id]:
            cohorts.change_cohort(connection, cohort)
            stored[cohort.id] = cohort
    return sorted(stored.values(), key=lambda cohort: (cohort.year, cohort.id))
