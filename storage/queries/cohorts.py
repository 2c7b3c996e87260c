"""Queries on cohorts, on what imports said of them, and on their entries."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from sqlalchemy import Connection, delete, exists, func, select

from storage.queries.bulk import insert_columns, insert_row, plain_rows, update_rows
from storage.schema.germplasm import cohorts, entries
from storage.schema.names import cohort_listings, listings


@dataclass(frozen=True)
class CohortInfo:
    id: int
    name: str
    year: int
    stage: str | None
    candidates: int


class CohortListing(NamedTuple):
    """What an import said of a cohort or, without an import, the breeder's correction."""

    cohort_id: int
    import_id: int | None
    name: str
    year: int
    year_given: bool
    stage: str | None
    stage_given: bool


class Entry(NamedTuple):
    cohort_id: int
    line_id: int


class Description(NamedTuple):
    is_check: bool
    attributes: dict[str, str]


def list_cohorts(connection: Connection, programme_id: int) -> list[CohortInfo]:
    """The programme's cohorts, earliest first."""
    size = select(func.count()).where(entries.c.cohort_id == cohorts.c.id, ~entries.c.is_check)
    query = (
        select(cohorts.c.id, cohorts.c.name, cohorts.c.year, cohorts.c.stage, size.scalar_subquery())
        .where(cohorts.c.programme_id == programme_id)
        .order_by(cohorts.c.year, cohorts.c.id)
    )
    return [CohortInfo(*row) for row in connection.execute(query)]


def add_cohort(connection: Connection, programme_id: int, name: str, year: int) -> int:
    return insert_row(connection, cohorts, programme_id=programme_id, name=name, year=year)


def change_cohort(connection: Connection, cohort: CohortInfo) -> None:
    update_rows(
        connection, cohorts, {cohort.id: {"name": cohort.name, "year": cohort.year, "stage": cohort.stage}}
    )


def add_cohort_listing(connection: Connection, listing: CohortListing) -> None:
    insert_row(connection, cohort_listings, **listing._asdict())


def read_cohort_listings(connection: Connection, programme_id: int) -> list[CohortListing]:
    """Oldest first."""
    query = select(*cohort_listings.c[*CohortListing._fields]).join(cohorts)
    query = query.where(cohorts.c.programme_id == programme_id).order_by(cohort_listings.c.id)
    return list(map(CohortListing._make, connection.execute(query)))


def entry_ids(connection: Connection, cohort_id: int) -> dict[int, int]:
    """By line id."""
    query = select(*entries.c["line_id", "id"]).where(entries.c.cohort_id == cohort_id)
    return dict(plain_rows(connection, query))


def read_entries(connection: Connection, programme_id: int) -> dict[int, Entry]:
    """By entry id."""
    query = (
        select(*entries.c["id", *Entry._fields]).join(cohorts).where(cohorts.c.programme_id == programme_id)
    )
    return {entry_id: Entry(*rest) for entry_id, *rest in connection.execute(query)}


def add_entries(connection: Connection, cohort_id: int, by_line: Mapping[int, Description]) -> None:
    columns = {name: [each[at] for each in by_line.values()] for at, name in enumerate(Description._fields)}
    insert_columns(connection, entries, cohort_id=cohort_id, line_id=list(by_line), **columns)


def move_entry(connection: Connection, entry_id: int, line_id: int) -> None:
    update_rows(connection, entries, {entry_id: {"line_id": line_id}})


def read_descriptions(connection: Connection, cohort_id: int) -> dict[int, Description]:
    """By entry id."""
    query = select(*entries.c["id", *Description._fields]).where(entries.c.cohort_id == cohort_id)
    return {entry_id: Description(*rest) for entry_id, *rest in connection.execute(query)}


def set_descriptions(connection: Connection, by_entry: Mapping[int, Description]) -> None:
    update_rows(connection, entries, {entry: each._asdict() for entry, each in by_entry.items()})


def delete_unlisted_entries(connection: Connection, programme_id: int) -> None:
    """With them go their decisions, and the cohorts that they leave empty."""
    ours = cohorts.c.programme_id == programme_id
    listed = exists().where(listings.c.entry_id == entries.c.id)
    connection.execute(
        delete(entries).where(entries.c.cohort_id.in_(select(cohorts.c.id).where(ours)), ~listed)
    )
    connection.execute(delete(cohorts).where(ours, ~exists().where(entries.c.cohort_id == cohorts.c.id)))
