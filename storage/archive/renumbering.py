"""Copying a programme into a database that has its own ids. Their order, which breaks ties, is kept."""

from typing import Any
from uuid import uuid4

from sqlalchemy import Connection, Table, select

from storage.archive import layout
from storage.copying import StoredRow, new_ids, read_rows, write_rows
from storage.queries.programmes import Programme
from storage.schema import metadata

IDS_IN_DETAIL = {"next": "entries", "selections": "selections"}
"""The keys of an event's `detail` that hold an id or a list of ids, and the tables that those are of."""

Ids = dict[str, dict[int, int]]
"""By table, the new id of each old one."""


def copy_programme(source: Connection, programme: Programme, target: Connection, name: str) -> Programme:
    """`source` holds that programme alone."""
    tables = layout.archived(metadata.sorted_tables)
    ids: Ids = {}
    for table in tables:
        if "id" in table.c:
            old = source.scalars(select(table.c.id).order_by(table.c.id)).all()
            ids[table.name] = dict(zip(old, new_ids(target, table, len(old)), strict=True))
    for table in tables:
        numbered = _numbered_columns(table, ids)
        write_rows(
            target, table, (_moved(table, row, numbered, ids, name) for row in read_rows(source, table))
        )
    return Programme(ids["programmes"][programme.id], name, programme.simulated)


def _numbered_columns(table: Table, ids: Ids) -> Ids:
    numbered = {"id": ids[table.name]} if table.name in ids else {}
    for reference in table.foreign_keys:
        numbered[reference.parent.name] = ids[reference.column.table.name]
    return numbered


def _moved(table: Table, row: StoredRow, numbered: Ids, ids: Ids, name: str) -> StoredRow:
    for column, new in numbered.items():
        if row[column] is not None:
            row[column] = new[row[column]]
    if table.name == "programmes":
        row |= {"name": name, "revision": uuid4().hex}
    elif table.name == "selections":
        # Under the old one, a browser would hand in unsent decisions that name lines by their old ids.
        row |= {"uid": uuid4().hex, "first_uid": row["first_uid"] or row["uid"]}
    elif table.name == "events":
        row["data_version"] = _version(row["data_version"], ids["imports"])
        for key in IDS_IN_DETAIL.keys() & row["detail"].keys():
            row["detail"][key] = _renumbered(row["detail"][key], ids[IDS_IN_DETAIL[key]])
    return row


def _version(old: int, imports: dict[int, int]) -> int:
    """The import that it names may have been removed; the one before then gives the same values."""
    return imports.get(old) or max((new for each, new in imports.items() if each < old), default=0)


def _renumbered(old: Any, new: dict[int, int]) -> Any:
    """What has been removed since is left out, or its id would name a stranger."""
    return [new[each] for each in old if each in new] if isinstance(old, list) else new.get(old)
