"""Making and rotating backups. Each is a complete SQLite database, also where the original is PostgreSQL."""

import os
from contextlib import closing, suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from enum import StrEnum
from pathlib import Path

from sqlalchemy import URL, Connection

from storage import engines, migrations
from storage.copying import copy_all
from storage.failures import DAMAGED, DamagedError, StorageError, explained, on_disk

FOLDER_VARIABLE = "BREEDERS_EYE_BACKUPS"
LATEST_KEPT = 8
"""Of each reason, but for those made on request, which all stay."""
PERIODS_KEPT = {"%Y%m%d": 7, "%Y%m": 6}
"""Of the automatic ones, also the last of each of so many days and months that have any."""
_TIME = "%Y%m%dT%H%M%S.%fZ"


class BackupReason(StrEnum):
    AUTOMATIC = "automatic"
    REQUEST = "on-request"
    UPGRADE = "before-upgrade"
    DELETION = "before-deletion"
    RESTORE = "before-restore"


@dataclass(frozen=True)
class Backup:
    path: Path
    made_at: datetime
    """With its zone, UTC."""
    reason: BackupReason

    @property
    def size(self) -> int:
        """In bytes; 0 if rotation has taken it since it was listed."""
        try:
            return self.path.stat().st_size
        except FileNotFoundError:
            return 0


def folder_of(url: URL) -> Path:
    """Beside a SQLite file, else in the user's data folder, unless the environment names a place."""
    file = engines.file_of(url)
    place = os.environ.get(FOLDER_VARIABLE) or (file.parent if file else engines.data_folder())
    return Path(place).expanduser().resolve() / f"{engines.short_name(url)}-backups"


def list_backups(url: URL) -> list[Backup]:
    """Newest first."""
    found = []
    for path in folder_of(url).glob("*.sqlite"):
        time, _, reason = path.stem.partition("-")
        with suppress(ValueError):
            found.append(
                Backup(path, datetime.strptime(time, _TIME).replace(tzinfo=UTC), BackupReason(reason))
            )
    return sorted(found, key=lambda backup: backup.made_at, reverse=True)


def make(connection: Connection, reason: BackupReason) -> Backup:
    """Copy what the connection sees. Older backups go only once the copy is sound and on disk."""
    url, made_at = connection.engine.url, datetime.now(UTC)
    backup = Backup(folder_of(url) / f"{made_at:{_TIME}}-{reason}.sqlite", made_at, reason)
    partial = backup.path.with_suffix(".partial")
    with on_disk(f"No backup could be made in {partial.parent}"):
        migrations.create_file(partial)
        try:
            _copy(connection, partial)
            check(partial, partial.name)
            partial.replace(backup.path)
        except DamagedError:
            raise _damaged(engines.describe(url)) from None
        except StorageError as error:
            raise StorageError(f"No backup could be made. {error}") from error
        finally:
            partial.unlink(missing_ok=True)
    _rotate(url, made_at)
    return backup


def check(path: Path, name: str) -> None:
    """Read the whole file, and raise if it is damaged."""
    with explained(name), closing(engines.open_file(path)) as connection:
        if connection.execute("PRAGMA integrity_check(1)").fetchone()[0] != "ok":
            raise _damaged(name)


def kept(backups: list[Backup]) -> set[Backup]:
    """Which of these, newest first, rotation keeps."""
    by_reason = {reason: [each for each in backups if each.reason == reason] for reason in BackupReason}
    staying = {each for same in by_reason.values() for each in same[:LATEST_KEPT]}
    for period, count in PERIODS_KEPT.items():
        lasts = {f"{each.made_at:{period}}": each for each in reversed(by_reason[BackupReason.AUTOMATIC])}
        staying.update(list(lasts.values())[-count:])
    return staying.union(by_reason[BackupReason.REQUEST])


def _copy(connection: Connection, path: Path) -> None:
    url = engines.locate(path)
    if connection.dialect.name == "sqlite":
        with explained(str(path)), closing(engines.open_file(path)) as target:
            connection.connection.backup(target)
            # So that it is one file, wherever it is taken.
            target.execute("PRAGMA journal_mode = DELETE")
        return
    with explained(str(path)):
        migrations.upgrade(url, migrations.version_of(connection, "The database") or "head")
        with migrations.changing_schema(url) as copy:
            copy_all(connection, copy)


def _rotate(url: URL, now: datetime) -> None:
    # Those dated ahead were made before the clock was put back, and must not push out the new one.
    backups = [each for each in list_backups(url) if each.made_at <= now]
    abandoned = (now - timedelta(hours=1)).timestamp()
    with suppress(OSError):
        for backup in set(backups) - kept(backups):
            backup.path.unlink()
        for path in folder_of(url).glob("*.partial*"):
            if path.stat().st_mtime < abandoned:
                path.unlink()


def _damaged(name: str) -> DamagedError:
    return DamagedError(f"The database {name} {DAMAGED}")
