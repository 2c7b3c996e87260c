"""In which years each line was seen, and which lines were kept."""

from collections import defaultdict
from typing import NamedTuple

from sqlalchemy import Connection, select

from storage.queries.bulk import plain_rows
from storage.queries.selections import Subject
from storage.schema.germplasm import cohorts, entries, imports
from storage.schema.names import listings
from storage.schema.selections import events, marks, selections


class YearLines(NamedTuple):
    """Line ids."""

    cohorts: list[set[int]]
    """The candidates of each."""
    checks: set[int]
    in_trials: set[int]
    accepted: set[int]
    """At any point of a selection that has been finished."""


def read_years(connection: Connection, programme_id: int) -> dict[int, YearLines]:
    found: dict[int, YearLines] = defaultdict(lambda: YearLines([], set(), set(), set()))
    ours = cohorts.c.programme_id == programme_id
    candidates: dict[tuple[int, int], set[int]] = defaultdict(set)
    members = select(cohorts.c.year, *entries.c["cohort_id", "line_id", "is_check"]).join_from(
        entries, cohorts
    )
    for year, cohort_id, line_id, is_check in plain_rows(connection, members.where(ours)):
        (found[year].checks if is_check else candidates[year, cohort_id]).add(line_id)
    for (year, _), line_ids in candidates.items():
        found[year].cohorts.append(line_ids)

    sown = select(*listings.c["year", "line_id"]).join_from(listings, imports).distinct()
    for year, line_id in plain_rows(
        connection, sown.where(imports.c.programme_id == programme_id, listings.c.year.is_not(None))
    ):
        found[year].in_trials.add(line_id)

    finished = select(events.c.id).join_from(events, selections).where(selections.c.finished_at.is_not(None))
    accepted = select(marks.c.entry_id).where(marks.c.verdict == "accept", marks.c.event_id.in_(finished))
    for year, _, line_id, _ in plain_rows(connection, members.where(ours, entries.c.id.in_(accepted))):
        found[year].accepted.add(line_id)
    return dict(found)


def finished_selections(connection: Connection, programme_id: int) -> tuple[object, ...]:
    """Changes whenever the accepted lines above may have, which the programme's revision does not show."""
    query = (
        select(*selections.c["id", "finished_at"]).join_from(selections, cohorts).order_by(selections.c.id)
    )
    query = query.where(cohorts.c.programme_id == programme_id, selections.c.finished_at.is_not(None))
    return tuple(map(tuple, connection.execute(query.where(selections.c.subject == Subject.LINES))))
