"""Copying rows between databases of one schema version, SQLite and PostgreSQL alike."""

from collections.abc import Collection, Iterable, Iterator
from itertools import islice
from typing import Any

from sqlalchemy import JSON, ColumnElement, Connection, LargeBinary, MetaData, Table, func, select, text, true

StoredRow = dict[str, Any]
_LAST_ID = {
    "sqlite": "SELECT seq FROM sqlite_sequence WHERE name = :name",
    "postgresql": "SELECT last_value FROM pg_sequences "
    "WHERE format('%I.%I', schemaname, sequencename) = pg_get_serial_sequence(:name, 'id')",
}


def stored_tables(connection: Connection, only: Collection[str] | None = None) -> list[Table]:
    """The tables as this database has them, whatever its version; each comes after those it refers to."""
    found = MetaData()
    found.reflect(connection, only=lambda name, _: only is None or name in only)
    for table in found.tables.values():
        for column in table.c:
            if isinstance(column.type, JSON):
                column.type = JSON(none_as_null=bool(column.nullable))
    return [table for table in found.sorted_tables if table.name != "alembic_version"]


def read_rows(
    connection: Connection, table: Table, where: ColumnElement[bool] | None = None
) -> Iterator[StoredRow]:
    """In the order of their keys, a few at a time."""
    query = select(table).where(true() if where is None else where).order_by(*table.primary_key)
    names = table.c.keys()
    with connection.execute(query.execution_options(yield_per=_batch(table))) as rows:
        yield from (dict(zip(names, row, strict=True)) for row in rows)


def write_rows(connection: Connection, table: Table, rows: Iterable[StoredRow]) -> int:
    """Returns how many there were."""
    remaining, count = iter(rows), 0
    while batch := list(islice(remaining, _batch(table))):
        connection.execute(table.insert(), batch)
        count += len(batch)
    return count


def copy_all(source: Connection, target: Connection, only: Collection[str] | None = None) -> None:
    """Replace the rows of `target`'s tables, or of those named, ids included. Other tables are not read."""
    tables = stored_tables(target, only)
    originals = {table.name: table for table in stored_tables(source, [table.name for table in tables])}
    for table in reversed(tables):
        target.execute(table.delete())
    for table in tables:
        write_rows(target, table, read_rows(source, originals[table.name]))
        # An id that either has used stays used: decisions name imports that have since been removed.
        if "id" in table.c and (last := max(_last_id(source, table), _last_id(target, table))):
            _set_last_id(target, table, last)


def new_ids(connection: Connection, table: Table, count: int) -> list[int]:
    """Ids that the table has never held, ascending. Call it while writing."""
    if connection.dialect.name == "postgresql":
        query = select(func.nextval(_sequence(table))).select_from(func.generate_series(1, count))
        return sorted(connection.scalars(query))
    first = _last_id(connection, table) + 1
    return list(range(first, first + count))


def _last_id(connection: Connection, table: Table) -> int:
    """The highest that the table holds or has given out, or 0."""
    used = connection.scalar(text(_LAST_ID[connection.dialect.name]), {"name": table.name})
    return max(used or 0, connection.scalar(select(func.max(table.c.id))) or 0)


def _set_last_id(connection: Connection, table: Table, last: int) -> None:
    if connection.dialect.name == "postgresql":
        connection.execute(select(func.setval(_sequence(table), last)))
        return
    counter = {"name": table.name, "last": last}
    connection.execute(text("DELETE FROM sqlite_sequence WHERE name = :name"), counter)
    connection.execute(text("INSERT INTO sqlite_sequence VALUES (:name, :last)"), counter)


def _sequence(table: Table) -> ColumnElement[str]:
    return func.pg_get_serial_sequence(table.name, "id")


def _batch(table: Table) -> int:
    return 4 if any(isinstance(column.type, LargeBinary) for column in table.c) else 5000
