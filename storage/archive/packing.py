"""Writing a programme's archive."""

import json
from datetime import datetime
from typing import IO, Any
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile

from sqlalchemy import Connection, LargeBinary, Table

from storage import migrations
from storage.archive import layout
from storage.copying import read_rows
from storage.database import now
from storage.queries.programmes import Programme
from storage.schema import metadata


def _time(value: datetime) -> str:
    return f"{value.isoformat()}Z"


_encode = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), default=_time).encode


def pack(connection: Connection, programme: Programme, target: IO[bytes]) -> None:
    with ZipFile(target, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        tables = layout.archived(metadata.sorted_tables)
        manifest = {
            "format": layout.FORMAT,
            "format_version": layout.FORMAT_VERSION,
            "schema_version": migrations.versions()[-1],
            "programme": programme.name,
            "simulated": programme.simulated,
            "made_at": _time(now()),
            "rows": {table.name: _pack_table(connection, table, programme.id, archive) for table in tables},
        }
        archive.writestr(layout.MANIFEST, json.dumps(manifest, ensure_ascii=False, indent=2))


def _pack_table(connection: Connection, table: Table, programme_id: int, archive: ZipFile) -> int:
    binary: list[Any] = [column for column in table.c if isinstance(column.type, LargeBinary)]
    lines = []
    for number, row in enumerate(read_rows(connection, table, layout.of_programme(table, programme_id)), 1):
        for column in binary:
            if (content := row[column.name]) is not None:
                row[column.name] = layout.binary_path(column, number)
                # Compressed already.
                archive.writestr(row[column.name], content, ZIP_STORED)
        lines.append(f"{_encode(row)}\n")
    archive.writestr(layout.table_path(table), "".join(lines))
    return len(lines)
