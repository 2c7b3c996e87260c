"""Reading an archive into a scratch database, where its faults can harm nothing.

No name in an archive is ever used as a path on disk.
"""

import json
import re
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import datetime
from typing import IO, Any
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

from sqlalchemy import JSON, URL, Column, Table
from sqlalchemy.exc import IntegrityError

from recommender.errors import UserError
from storage import migrations
from storage.archive import layout
from storage.backups.restoring import scratch_database
from storage.copying import StoredRow, stored_tables, write_rows
from storage.database import Database

MOST_BYTES = 4_000_000_000
"""Unpacked."""
MOST_PARTS = 20_000
LARGEST_VALUE = 200_000_000
"""In bytes: a row, a block of calls or the manifest. The names of five million markers fit."""

_PART = re.compile(r"manifest\.json|tables/(\w+\.jsonl)?|binary/(\w+/(\w+-\d+\.bin)?)?")
# What zipfile, zlib and json raise for bytes that are not what they should be.
_UNREADABLE = (BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError, OverflowError)


class ArchiveError(UserError):
    def __init__(self, name: str, why: str, remedy: str = "Export it again.") -> None:
        super().__init__(f"{name} {why}, so nothing was imported. {remedy}")


@contextmanager
def unpacked(source: IO[bytes], name: str) -> Iterator[Database]:
    """A database with the archive's rows alone, brought up to this release by the usual migrations."""
    with scratch_database() as url:
        try:
            with ZipFile(source) as archive:
                _check_parts(archive, name)
                _load(archive, _manifest(archive, name), url)
        except (KeyError, TypeError, IntegrityError):
            raise ArchiveError(name, "is incomplete, or has been edited") from None
        except _UNREADABLE as error:
            raise ArchiveError(name, f"is damaged, or is no programme archive ({error})") from None
        migrations.upgrade(url)
        with closing(Database(url)) as staged:
            yield staged


def _check_parts(archive: ZipFile, name: str) -> None:
    """By the sizes that the zip declares, which zipfile never reads past."""
    parts = archive.infolist()
    whole = (part.file_size for part in parts if not part.filename.startswith("tables/"))
    too_large = sum(part.file_size for part in parts) > MOST_BYTES or max(whole, default=0) > LARGEST_VALUE
    if too_large or len(parts) > MOST_PARTS:
        limits = f"{MOST_BYTES / 1e9:g} GB in all, {LARGEST_VALUE / 1e6:g} MB a value, {MOST_PARTS:,} files"
        raise ArchiveError(name, f"is over the limits ({limits})", "Move a backup of the database instead.")
    for part in parts:
        if not _PART.fullmatch(part.filename) or part.compress_type not in (ZIP_DEFLATED, ZIP_STORED):
            raise ArchiveError(name, f"holds {part.filename[:80]!r}, which no programme archive does")


def _manifest(archive: ZipFile, name: str) -> dict[str, Any]:
    manifest: dict[str, Any] = json.loads(_whole(archive, layout.MANIFEST))
    if manifest["format"] != layout.FORMAT:
        raise ValueError("its manifest names another format")
    known = manifest["format_version"] <= layout.FORMAT_VERSION
    if not known or manifest["schema_version"] not in migrations.versions():
        raise ArchiveError(name, "was written by a newer release", "Upgrade Breeder's Eye to open it.")
    return manifest


def _load(archive: ZipFile, manifest: dict[str, Any], url: URL) -> None:
    migrations.upgrade(url, manifest["schema_version"])
    with migrations.changing_schema(url) as connection:
        tables = layout.archived(stored_tables(connection))
        counts = {table.name: write_rows(connection, table, _rows(archive, table)) for table in tables}
        if counts != manifest["rows"] or counts["programmes"] != 1:
            raise ValueError("its rows are not those that its manifest counts")
        if dangling := connection.exec_driver_sql("PRAGMA foreign_key_check").first():
            raise ValueError(f"a row of {dangling[0]} refers to one that {dangling[2]} lacks")


def _rows(archive: ZipFile, table: Table) -> Iterator[StoredRow]:
    columns = [
        (column, None if isinstance(column.type, JSON) else column.type.python_type) for column in table.c
    ]
    with archive.open(layout.table_path(table)) as part:
        # A longer line is cut, and then is no JSON.
        for number, line in enumerate(iter(lambda: part.readline(LARGEST_VALUE), b""), 1):
            row = json.loads(line)
            for column, kind in columns:
                value = row[column.name]
                if kind and value is not None and type(value) is not kind:
                    row[column.name] = _converted(archive, column, number, value)
            yield row


def _converted(archive: ZipFile, column: Column[Any], number: int, value: object) -> object:
    """The value of a type that JSON lacks. SQLite would take any value, so a wrong one is caught here."""
    kind = column.type.python_type
    if kind is datetime and isinstance(value, str):
        return datetime.fromisoformat(value.removesuffix("Z"))
    if kind is bytes and value == layout.binary_path(column, number):
        return _whole(archive, str(value))
    if kind is float and isinstance(value, int):
        return float(value)
    raise ValueError(f"line {number} of {layout.table_path(column.table)} has a wrong {column.name}")


def _whole(archive: ZipFile, path: str) -> bytes:
    with archive.open(path) as part:
        # Given no size, zipfile inflates all that there is before it compares.
        return part.read(LARGEST_VALUE + 1)
