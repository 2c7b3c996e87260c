"""Inserting one row for its id, and writing or reading many at several times SQLAlchemy's speed."""

import json
from collections.abc import Callable, Mapping, Sequence
from itertools import chain
from typing import Any

from sqlalchemy import ColumnElement, Connection, Select, Table, Text, bindparam, cast

MOST_PARAMETERS = 900
"""In one statement: SQLite took 999 before 3.32."""


def insert_row(connection: Connection, table: Table, **values: Any) -> int:
    """Returns its id, and without RETURNING, which SQLite lacks before 3.35."""
    key: Any = connection.execute(table.insert(), values).inserted_primary_key
    return int(key.id)


def insert_columns(connection: Connection, table: Table, **columns: list[Any] | int) -> None:
    """A list has one value a row; a number is the same in every row."""
    dialect, quote = connection.dialect, connection.dialect.identifier_preparer.quote
    count = min(len(given) for given in columns.values() if isinstance(given, list))
    bound = {}
    for name, given in columns.items():
        values = given[:count] if isinstance(given, list) else [given] * count
        code = table.c[name].type.dialect_impl(dialect).bind_processor(dialect)
        values = _coded(values, code) if code else values
        # SQLite's driver takes several times as long over a None as over a value.
        if any(value is not None for value in values):
            bound[name] = values
    if not bound:
        return
    cells = list(chain.from_iterable(zip(*bound.values(), strict=True)))
    slots = f"({', '.join(['?' if dialect.positional else '%s'] * len(bound))})"
    statement = f"INSERT INTO {quote(table.name)} ({', '.join(map(quote, bound))}) VALUES "
    # SQLite's driver spends most of its time on each statement, and little on each row of one.
    height = MOST_PARAMETERS // len(bound) if dialect.name == "sqlite" else 1
    size = height * len(bound)
    whole = len(cells) - len(cells) % size
    if whole:
        batches = [tuple(cells[start : start + size]) for start in range(0, whole, size)]
        connection.exec_driver_sql(statement + ", ".join([slots] * height), batches)
    if rest := tuple(cells[whole:]):
        connection.exec_driver_sql(statement + ", ".join([slots] * (len(rest) // len(bound))), rest)


def _coded(values: list[Any], code: Callable[[Any], Any]) -> list[Any]:
    """JSON cells are slow to code, and most are the same as many others."""
    if not (values and isinstance(values[0], dict)):
        return list(map(code, values))
    keys = list(map(repr, values))
    coded = {key: code(value) for key, value in dict(zip(keys, values, strict=True)).items()}
    return [coded[key] for key in keys]


def plain_rows(connection: Connection, query: Select[*tuple[Any, ...]]) -> list[Any]:
    """The driver's own tuples. Only numbers and text come as they were stored; a flag may be 0 or 1."""
    with connection.execute(query) as result:
        return list(result.cursor.fetchall())


def as_text(column: ColumnElement[Any]) -> ColumnElement[str]:
    """A JSON column for `plain_rows`, to be read with `decoded`."""
    return cast(column, Text)


def decoded(texts: Sequence[str]) -> list[Any]:
    """Equal texts give one object, so do not change any."""
    distinct = list(set(texts))
    found = dict(zip(distinct, json.loads(f"[{','.join(distinct)}]"), strict=True))
    return [found[text] for text in texts]


def update_rows(connection: Connection, table: Table, by_id: Mapping[int, Mapping[str, Any]]) -> None:
    """Every row sets the same columns."""
    if by_id:
        rows = [{**values, "row_id": row_id} for row_id, values in by_id.items()]
        connection.execute(table.update().where(table.c.id == bindparam("row_id")), rows)
