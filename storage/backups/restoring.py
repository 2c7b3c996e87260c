"""Putting a backup in a database's place."""

import shutil
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory

from sqlalchemy import URL, inspect, text

from recommender.errors import UserError
from storage import array_files, backups, engines, files, migrations
from storage.backups import BackupReason
from storage.copying import copy_all, read_rows, write_rows
from storage.database import Connection, Database
from storage.failures import DamagedError, explained, on_disk
from storage.queries import people, programmes
from storage.schema import metadata
from storage.schema.people import memberships, sign_ins

_RELEASE_SECONDS = 10
"""How long a running app may take to let go of a damaged file."""


def restore(url: URL, backup: Path) -> Path:
    """All or nothing, also while the app is running. Returns where what was replaced has been kept."""
    with _staged(backup) as staged:
        try:
            replaced = _overwrite(url, staged)
        except DamagedError:
            if (file := engines.file_of(url)) is None:
                raise
            replaced = _replace_damaged(file, staged)
    array_files.clear(url)
    return replaced


@contextmanager
def scratch_database() -> Iterator[URL]:
    """The place for a SQLite file that is gone after the block."""
    with on_disk("No temporary copy could be made"), TemporaryDirectory(prefix="breeders-eye-") as folder:
        url = engines.locate(Path(folder) / "copy.sqlite")
        with explained(engines.describe(url)):
            yield url


@contextmanager
def _staged(backup: Path) -> Iterator[Database]:
    """A sound copy of the backup at this release's schema."""
    if not backup.is_file():
        raise UserError(f"There is no file {backup}.")
    unusable = UserError(f"{backup} is damaged, or is no backup of Breeder's Eye. Choose another.")
    with scratch_database() as url:
        file = Path(engines.describe(url))
        # A database that was copied while in use has its latest decisions in the second file.
        for source, target in zip(_parts(backup)[:2], _parts(file), strict=False):
            if source.exists():
                shutil.copyfile(source, target)
        try:
            backups.check(file, str(backup))
        except DamagedError:
            raise unusable from None
        with migrations.changing_schema(url) as connection:
            if migrations.version_of(connection, str(backup)) is None:
                raise unusable
        migrations.upgrade(url)
        with closing(Database(url)) as staged:
            yield staged


def _overwrite(url: URL, staged: Database) -> Path:
    # Changing the schema turns SQLite's cascades off, which would reach tables that others have added.
    with (
        closing(Database(url)) as live,
        explained(live.name),
        migrations.changing_schema(url) as target,
        staged.write() as source,
    ):
        if not live.file:
            _refuse_dependent_tables(target)
            # Writers wait, so that no decision falls between the backup and the copy.
            target.execute(text(f"LOCK TABLE {', '.join(metadata.tables)} IN EXCLUSIVE MODE"))
        replaced = live.back_up(BackupReason.RESTORE)
        _take_over(source, target)
    return replaced.path


def _replace_damaged(file: Path, staged: Database) -> Path:
    """The damaged file is moved aside only once its successor is whole."""
    aside = file.with_name(f"{file.name}.damaged-{datetime.now(UTC):%Y%m%dT%H%M%SZ}")
    with on_disk(f"{file} cannot be replaced"), files.successor(file) as partial:
        url = engines.locate(partial)
        with explained(str(file)):
            migrations.upgrade(url)
            with migrations.changing_schema(url) as target, staged.write() as source:
                _take_over(source, target)
            with closing(engines.open_file(partial)) as new:
                # A running app counts on this mode, and sets it only when it starts.
                new.execute("PRAGMA journal_mode = WAL")
        for part, kept in zip(_parts(file), _parts(aside), strict=True):
            _move_when_free(part, kept)
        partial.rename(file)
    return aside


def _take_over(staged: Connection, live: Connection) -> None:
    _keep_people(live, staged)
    # A cache may hold a later log under the same revision.
    for programme in programmes.list_programmes(staged):
        programmes.touch(staged, programme.id)
    copy_all(staged, live, metadata.tables)


def _refuse_dependent_tables(live: Connection) -> None:
    """PostgreSQL would refuse to empty what they refer to, or empty them too, and no backup holds them."""
    for (_, table), references in inspect(live).get_multi_foreign_keys().items():
        if table not in metadata.tables and any(
            each["referred_table"] in metadata.tables for each in references
        ):
            raise UserError(
                f"The table {table} is not Breeder's Eye's, but has a foreign key to its tables. "
                "Nothing was restored. Drop that key, or restore into an empty database."
            )


def _keep_people(live: Connection, staged: Connection) -> None:
    """Going back in time must not let in someone who has left, or bring back an old password."""
    staged.execute(sign_ins.delete())
    present = {(each.id, each.login) for each in people.list_people(live)}
    if not present:
        return
    ids = {each.name.casefold(): each.id for each in programmes.list_programmes(staged)}
    moved = {each.id: ids.get(each.name.casefold()) for each in programmes.list_programmes(live)}
    rights = [row | {"programme_id": moved[row["programme_id"]]} for row in read_rows(live, memberships)]
    # Only the backup knows the rights to a programme that comes back with it, as when a restore is undone.
    staying = {each.id for each in people.list_people(staged) if (each.id, each.login) in present}
    rights += (
        row
        for row in read_rows(staged, memberships)
        if row["person_id"] in staying and row["programme_id"] not in moved.values()
    )
    staged.execute(metadata.tables["people"].delete())
    for table in (metadata.tables["people"], sign_ins):
        write_rows(staged, table, read_rows(live, table))
    write_rows(staged, memberships, (row for row in rights if row["programme_id"]))


def _move_when_free(source: Path, target: Path) -> None:
    """Windows moves no file that is open. A running app lets go of its database every few seconds."""
    deadline = time.monotonic() + _RELEASE_SECONDS
    while source.exists():
        try:
            source.rename(target)
        except PermissionError:
            if time.monotonic() > deadline:
                raise UserError(
                    f"{source} cannot be moved aside. Close the programs that have it open, "
                    "check that its folder is writable, and try again."
                ) from None
            time.sleep(0.05)


def _parts(file: Path) -> list[Path]:
    return [file, *engines.side_files(file)]
