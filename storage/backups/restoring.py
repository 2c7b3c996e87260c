"""Putting a backup in a database's place."""

import shutil
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory

from sqlalchemy import URL, text

from recommender.errors import UserError
from storage import backups, engines, migrations
from storage.backups import BackupReason
from storage.copying import copy_all, read_rows, write_rows
from storage.database import Connection, Database
from storage.failures import DamagedError, explained, on_disk
from storage.queries import people, programmes
from storage.schema import metadata
from storage.schema.people import memberships, sign_ins


def restore(url: URL, backup: Path) -> Path:
    """All or nothing, also while the app is running. Returns where what was replaced has been kept."""
    with _staged(backup) as staged:
        try:
            return _overwrite(url, staged)
        except DamagedError:
            if (file := engines.file_of(url)) is None:
                raise
        aside = _set_aside(file)
        _overwrite(url, staged)
        return aside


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
    with closing(Database(url)) as live, live.write(alone=True) as target, staged.write() as source:
        if not live.file:
            # Writers wait, so that no decision falls between the backup and the copy.
            target.execute(text(f"LOCK TABLE {', '.join(metadata.tables)} IN EXCLUSIVE MODE"))
        replaced = live.back_up(BackupReason.RESTORE)
        _keep_people(target, source)
        # A cache may hold a later log under the same revision.
        for programme in programmes.list_programmes(source):
            programmes.touch(source, programme.id)
        copy_all(source, target)
    return replaced.path


def _keep_people(live: Connection, staged: Connection) -> None:
    """Going back in time must not let in someone who has left, or bring back an old password."""
    staged.execute(sign_ins.delete())
    if not people.list_people(live):
        return
    staged.execute(metadata.tables["people"].delete())
    for table in (metadata.tables["people"], sign_ins):
        write_rows(staged, table, read_rows(live, table))
    ids = {each.name: each.id for each in programmes.list_programmes(staged)}
    names = {each.id: each.name for each in programmes.list_programmes(live)}
    rows = [
        row | {"programme_id": ids.get(names[row["programme_id"]])} for row in read_rows(live, memberships)
    ]
    write_rows(staged, memberships, (row for row in rows if row["programme_id"]))


def _set_aside(file: Path) -> Path:
    aside = file.with_name(f"{file.name}.damaged-{datetime.now(UTC):%Y%m%dT%H%M%SZ}")
    with on_disk(f"{file} cannot be moved aside while it is open or read-only"):
        for source, target in zip(_parts(file), _parts(aside), strict=True):
            if source.exists():
                source.rename(target)
    return aside


def _parts(file: Path) -> list[Path]:
    return [file.with_name(file.name + suffix) for suffix in ("", "-wal", "-shm")]
