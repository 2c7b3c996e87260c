"""The year that each marker file dates from. A cohort uses no later file.

Next year's file holds the lines that were kept, so being in it would give an earlier decision away. Few files
say when they were made, but whose lines they hold does: a file made for a year has its rejected lines too.
"""

from collections.abc import Iterable, Mapping

from storage.database import Connection
from storage.queries import line_years, markers
from storage.queries.line_years import YearLines
from storage.queries.markers import PanelInfo
from workflows.core.cache import cache
from workflows.core.workspace import Workspace

_NEARLY_ALL = 0.9
_FEW = 0.1

FileYears = dict[PanelInfo, int | None]
"""The earliest first. A file has no year while none of its lines is in a cohort or a dated trial."""


def file_years(workspace: Workspace) -> FileYears:
    programme_id, revision = workspace.programme.id, workspace.revision()
    with workspace.read() as connection:
        version = revision, line_years.finished_selections(connection, programme_id)
        return cache.fetch(
            (file_years, workspace.place), version, lambda: date_files(connection, programme_id)
        )


def known_years(workspace: Workspace) -> list[int]:
    """Those of the programme's cohorts and trials."""
    with workspace.read() as connection:
        return sorted(line_years.read_years(connection, workspace.programme.id))


def files_by(years: FileYears, last_year: int | None) -> tuple[PanelInfo, ...]:
    return tuple(panel for panel, year in years.items() if last_year is None or (year or 0) <= last_year)


def date_files(
    connection: Connection, programme_id: int, held: Mapping[PanelInfo, set[int]] | None = None
) -> FileYears:
    """`held` has each file's lines, if they have been read already."""
    held = held or markers.lines_on_panels(connection, programme_id)
    seasons = line_years.read_years(connection, programme_id) if held else {}
    grown = {
        year: season.in_trials.union(*season.cohorts) - season.checks for year, season in seasons.items()
    }
    years = {
        panel: panel.year
        or _first_year(own, [other for other in held.values() if other is not own], seasons, grown)
        for panel, own in held.items()
    }
    return dict(sorted(years.items(), key=lambda pair: (pair[1] is None, pair[1] or 0)))


def _first_year(
    file: set[int],
    other_files: list[set[int]],
    seasons: Mapping[int, YearLines],
    grown: Mapping[int, set[int]],
) -> int | None:
    """The first year that the file was made for, or else the one after the last that it has lines of."""
    touched = sorted(year for year, lines in grown.items() if not lines.isdisjoint(file))
    for year in touched:
        lines, own = grown[year], file & grown[year]
        if _share(lines, file) >= _NEARLY_ALL:
            return year
        # An old parent or two do not make a file old.
        if year != touched[-1] and _share(lines, file) < _FEW and _share(file, lines) < 0.5:
            continue
        kept = seasons[year].accepted.union(*(grown[later] for later in grown if later > year))
        only_kept = _share(own, kept) >= _NEARLY_ALL
        fuller = _all_of(other for other in other_files if _NEARLY_ALL * len(other & lines) > len(own))
        if _share(own, fuller) >= _NEARLY_ALL:
            # It repeats lines of a fuller file. New lines beside them show that it came afterwards.
            known = _all_of(grown[each] | seasons[each].checks for each in grown if each <= year)
            if not only_kept and _share(file, known | fuller) >= 1 - _FEW:
                return year
        elif not only_kept or any(_covers(file, cohort, kept) for cohort in seasons[year].cohorts):
            return year
    return touched[-1] + 1 if touched else None


def _covers(file: set[int], cohort: set[int], kept: set[int]) -> bool:
    """Whether the file has all of a cohort, or a half that does not differ from the rest in being kept."""
    share = _share(cohort, file)
    return share >= _NEARLY_ALL or (share >= 0.5 and _share(cohort - file, kept) >= 0.5)


def _share(lines: set[int], among: set[int]) -> float:
    return len(lines & among) / len(lines)


def _all_of(groups: Iterable[set[int]]) -> set[int]:
    return set[int]().union(*groups)
