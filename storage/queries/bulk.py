"""Inserting one row for its id, or many at the driver's own speed, several times that of SQLAlchemy."""

from collections.abc import Iterable, Mapping
from itertools import repeat
from typing import Any

from sqlalchemy import Connection, Table, bindparam


def insert_row(connection: Connection, table: Table, **values: Any) -> int:
    """Returns its id, and without RETURNING, which SQLite lacks before 3.35."""
    key: Any = connection.execute(table.insert(), values).inserted_primary_key
    return int(key.id)


def insert_columns(connection: Connection, table: Table, **columns: list[Any] | int) -> None:
    """A list has one value a row; a number is the same in every row."""
    dialect, quote = connection.dialect, connection.dialect.identifier_preparer.quote
    coded: list[Iterable[Any]] = []
    for name, given in columns.items():
        values = given if isinstance(given, list) else repeat(given)
        code = table.c[name].type.dialect_impl(dialect).bind_processor(dialect)
        coded.append(map(code, values) if code else values)
    slots = ", ".join(["?" if dialect.positional else "%s"] * len(columns))
    statement = f"INSERT INTO {quote(table.name)} ({', '.join(map(quote, columns))}) VALUES ({slots})"
    if rows := list(zip(*coded, strict=False)):
        connection.exec_driver_sql(statement, rows)


def update_rows(connection: Connection, table: Table, by_id: Mapping[int, Mapping[str, Any]]) -> None:
    """Every row sets the same columns."""
    if by_id:
        rows = [{**values, "row_id": row_id} for row_id, values in by_id.items()]
        connection.execute(table.update().where(table.c.id == bindparam("row_id")), rows)
