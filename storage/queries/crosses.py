"""Queries on the crosses that plans have decided on."""

from typing import NamedTuple

from sqlalchemy import Connection, select, update

from storage.queries.bulk import insert_row
from storage.schema.crosses import crosses


class StoredCross(NamedTuple):
    id: int
    year: int
    """In which it is made; 0 if that is not known."""
    female: str
    male: str
    family: str | None
    """The name of its progeny's family, from the time that it was first accepted."""


def read_crosses(connection: Connection, programme_id: int) -> dict[int, StoredCross]:
    """By id, oldest first."""
    query = select(*crosses.c[StoredCross._fields]).where(crosses.c.programme_id == programme_id)
    return {row.id: StoredCross._make(row) for row in connection.execute(query.order_by(crosses.c.id))}


def add_cross(connection: Connection, programme_id: int, year: int, female: str, male: str) -> StoredCross:
    new = insert_row(connection, crosses, programme_id=programme_id, year=year, female=female, male=male)
    return StoredCross(new, year, female, male, None)


def set_family(connection: Connection, cross_id: int, family: str) -> None:
    connection.execute(update(crosses).where(crosses.c.id == cross_id).values(family=family))
