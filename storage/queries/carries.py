"""Queries on the lines that were carried out of a cohort."""

from typing import NamedTuple

from sqlalchemy import Connection, exists, insert, select

from storage.queries.selections import Selection
from storage.schema.germplasm import entries, lines
from storage.schema.names import listings
from storage.schema.selections import carries, marks


class CarriedLine(NamedTuple):
    import_id: int
    selection_id: int | None
    """None once the selection has been deleted."""
    cohort_id: int
    """Where it went."""
    line_id: int
    is_check: bool
    name: str
    marked: bool
    """Whether any selection there has a decision or a note on it."""


def add_carry(connection: Connection, import_id: int, selection: Selection) -> None:
    values = {"import_id": import_id, "cohort_id": selection.cohort_id, "selection_id": selection.id}
    connection.execute(insert(carries).values(values))


def read_carried(connection: Connection, cohort_id: int) -> list[CarriedLine]:
    """Oldest first."""
    query = (
        select(
            *carries.c["import_id", "selection_id"],
            *entries.c["cohort_id", "line_id", "is_check"],
            lines.c.name,
            exists().where(marks.c.entry_id == entries.c.id),
        )
        .join_from(carries, listings, carries.c.import_id == listings.c.import_id)
        .join(entries, entries.c.id == listings.c.entry_id)
        .join(lines, lines.c.id == entries.c.line_id)
        .where(carries.c.cohort_id == cohort_id)
    )
    return [
        CarriedLine._make(row)
        for row in connection.execute(query.order_by(carries.c.import_id, entries.c.id))
    ]
