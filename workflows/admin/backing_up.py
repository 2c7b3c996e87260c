"""Backups as users meet them: made when due or on request, and restored."""

import logging
import time
from datetime import UTC, datetime, timedelta
from pathlib import Path
from threading import Event, Thread

from recommender.errors import UserError
from storage import backups
from storage.backups import Backup, BackupReason, restoring
from storage.database import Database
from workflows.core.workspace import LocalOwner, User, list_programmes, require_admin

WHILE_WORKING = timedelta(minutes=15)
AT_LEAST = timedelta(days=1)
"""Another process may have written, which this one cannot tell cheaply."""
_CONSOLIDATE_SECONDS = 2
_LOOK_SECONDS = 20

logger = logging.getLogger(__name__)


def list_backups(database: Database, by: User) -> list[Backup]:
    """Newest first."""
    _require(database, by)
    return backups.list_backups(database.url)


def back_up(database: Database, by: User) -> Backup:
    _require(database, by)
    if not list_programmes(database, by):
        raise UserError(f"{database.name} holds no programme, so there is nothing to back up.")
    return database.back_up(BackupReason.REQUEST)


def restore(database: Database, by: User, backup: Path) -> Path:
    """Returns where what was replaced has been kept."""
    _require(database, by)
    database.consolidate()
    return restoring.restore(database.url, backup)


def back_up_if_due(database: Database, patience: timedelta = WHILE_WORKING) -> Backup | None:
    """After `patience` if this process has written since the last backup, and else daily."""
    now = datetime.now(UTC)
    made = (
        each.made_at for each in backups.list_backups(database.url) if each.reason == BackupReason.AUTOMATIC
    )
    if last := next((at for at in made if at <= now), None):
        written = database.written_at and database.written_at > last
        if now - last < (patience if written else AT_LEAST):
            return None
    return database.back_up(BackupReason.AUTOMATIC) if list_programmes(database, LocalOwner()) else None


class BackupThread(Thread):
    """For as long as the app runs, backs a database up when that is due, and keeps its file complete."""

    def __init__(self, database: Database) -> None:
        super().__init__(daemon=True)
        self._database = database
        self._stopping = Event()
        self.trouble = ""
        """Why the last try failed, if it did."""

    def run(self) -> None:
        looked_at = time.monotonic()
        while not self._stopping.wait(_CONSOLIDATE_SECONDS):
            self._database.consolidate()
            # A failure is tried again only now and then: it may be a long copy that fills the disk.
            if time.monotonic() - looked_at > (WHILE_WORKING.seconds if self.trouble else _LOOK_SECONDS):
                self._try(WHILE_WORKING)
                looked_at = time.monotonic()
        # First, since a system that is shutting down may not wait for the backup.
        self._database.consolidate()
        self._try(timedelta())

    def stop(self) -> None:
        """Returns once the latest work is backed up too."""
        self._stopping.set()
        self.join()

    def _try(self, patience: timedelta) -> None:
        try:
            back_up_if_due(self._database, patience)
            self.trouble = ""
        except Exception as error:
            self.trouble = str(error) if isinstance(error, UserError) else "The app's log says why."
            logger.error("The automatic backup failed. %s", error, exc_info=not isinstance(error, UserError))


def _require(database: Database, by: User) -> None:
    # Without sign-in nothing is read, so that a damaged database can still be replaced.
    if not isinstance(by, LocalOwner):
        with database.read() as connection:
            require_admin(connection, by, "make and restore backups")
