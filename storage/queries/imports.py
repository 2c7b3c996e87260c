"""Queries on imports: the record of each, and taking one or a cohort out again."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any, NamedTuple

from sqlalchemy import Connection, delete, exists, func, insert, select, update

from storage.database import now
from storage.queries.bulk import insert_row
from storage.schema.crosses import cross_marks
from storage.schema.germplasm import cohorts, entries, imports
from storage.schema.names import listings, readings
from storage.schema.selections import events, marks, selections


@dataclass(frozen=True)
class Import:
    id: int
    kind: str
    file_name: str
    made_by: str
    made_at: datetime
    report: dict[str, Any]


class Reading(NamedTuple):
    """The answers that a file with these headers was read with."""

    headers: str
    header_row: int
    hints: dict[str, Any]
    file_name: str = ""


def add_import(connection: Connection, programme_id: int, kind: str, file_name: str, made_by: str) -> int:
    return insert_row(
        connection,
        imports,
        programme_id=programme_id,
        kind=kind,
        file_name=file_name,
        digest="",
        made_by=made_by,
        made_at=now(),
        report={},
    )


def change_import(connection: Connection, import_id: int, **values: Any) -> None:
    connection.execute(update(imports).where(imports.c.id == import_id).values(**values))


def file_with_digest(connection: Connection, programme_id: int, digest: str) -> str | None:
    query = select(imports.c.file_name).where(
        imports.c.programme_id == programme_id, imports.c.digest == digest
    )
    file_name: str | None = connection.scalar(query)
    return file_name


def list_imports(connection: Connection, programme_id: int) -> list[Import]:
    """Oldest first."""
    query = select(*imports.c["id", "kind", "file_name", "made_by", "made_at", "report"])
    query = query.where(imports.c.programme_id == programme_id).order_by(imports.c.id)
    return [Import(*row) for row in connection.execute(query)]


def add_reading(connection: Connection, import_id: int, reading: Reading) -> None:
    stored = {name: getattr(reading, name) for name in ("headers", "header_row", "hints")}
    connection.execute(insert(readings).values(import_id=import_id, **stored))


def read_readings(connection: Connection, programme_id: int) -> dict[str, Reading]:
    """The latest for each set of headers."""
    query = select(*readings.c["headers", "header_row", "hints"], imports.c.file_name).join(imports)
    query = query.where(imports.c.programme_id == programme_id).order_by(imports.c.id)
    return {row.headers: Reading._make(row) for row in connection.execute(query)}


def cohorts_listed_by(connection: Connection, import_id: int) -> set[int]:
    query = select(entries.c.cohort_id).join_from(listings, entries).where(listings.c.import_id == import_id)
    return set(connection.scalars(query.distinct()))


def decision_counts(connection: Connection, programme_id: int) -> dict[int, int]:
    """For each selection, how many lines or crosses have a decision in its log."""
    counts: dict[int, int] = {}
    for marked in (marks.c.entry_id, cross_marks.c.cross_id):
        query = select(events.c.selection_id, func.count(marked.distinct())).select_from(
            marked.table.join(events).join(selections).join(cohorts)
        )
        query = query.where(cohorts.c.programme_id == programme_id, marked.table.c.verdict.is_not(None))
        counts |= dict(connection.execute(query.group_by(events.c.selection_id)).all())
    return counts


def delete_import(connection: Connection, import_id: int) -> None:
    """With it goes all that it said. What followed from that is the caller's to work out again."""
    connection.execute(delete(imports).where(imports.c.id == import_id))


def delete_cohort(connection: Connection, cohort_id: int) -> None:
    """With it go its entries and selections, and the imports that brought nothing else."""
    query = select(listings.c.import_id).join(entries).where(entries.c.cohort_id == cohort_id)
    touched = list(connection.scalars(query.distinct()))
    connection.execute(delete(cohorts).where(cohorts.c.id == cohort_id))
    lists_more = exists().where(listings.c.import_id == imports.c.id)
    connection.execute(delete(imports).where(imports.c.id.in_(touched), ~lists_more))
