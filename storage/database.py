"""Opening a database, and its transactions."""

import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from threading import Lock
from typing import Any
from weakref import finalize

from sqlalchemy import URL
from sqlalchemy import Connection as Connection

from storage import backups, engines, migrations
from storage.backups import Backup, BackupReason
from storage.failures import StorageError as StorageError
from storage.failures import explained, locked, on_disk

_LONGEST_LOG = 4_000_000
"""In bytes: where SQLite would move its log into the file by itself."""
_LAST_READS_SECONDS = 2


def now() -> datetime:
    """The time as the database holds it: UTC, without a zone."""
    return datetime.now(UTC).replace(tzinfo=None)


def rehearsal_of(connection: Connection) -> dict[Any, Any] | None:
    """None in a real transaction. Else a place for what is too bulky to write only to throw it away."""
    return connection.get_execution_options().get("rehearsal")


class Database:
    """An open database at the current schema version. Safe to share between threads."""

    def __init__(self, location: str | Path | URL | None = None) -> None:
        self.url = engines.locate(location)
        self.name = engines.describe(self.url)
        """Safe to show: it holds no password."""
        self.file = engines.file_of(self.url)
        self.written_at: datetime | None = None
        """When this object last committed a write, with its zone."""
        self.engine = engines.connect(self.url)
        # For one that is never closed, as a command's is not.
        finalize(self, self.engine.dispose)
        self._turn = Lock()
        self._shut = False
        try:
            self._bring_up_to_date()
        except BaseException:
            self.close()
            raise

    @contextmanager
    def read(self) -> Iterator[Connection]:
        """A consistent view that never waits for a writer."""
        self._check_open()
        with explained(self.name), self.engine.connect() as connection:
            if self.file:
                connection.exec_driver_sql("BEGIN")
            else:
                connection.execution_options(isolation_level="REPEATABLE READ")
            yield connection
            # Rolling back would make psycopg forget its prepared statements.
            connection.commit()

    @contextmanager
    def write(self, *, alone: bool = False) -> Iterator[Connection]:
        """All or nothing, and on disk once the block has ended.

        SQLite runs one write at a time. PostgreSQL does so among those that ask to be `alone`.
        """
        self._check_open()
        with self._queued(), explained(self.name), self.engine.begin() as connection:
            if self.file:
                # Taking the lock first makes SQLite wait for it; upgrading a read would fail at once.
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            elif alone:
                connection.execute(migrations.WHOLE_DATABASE_LOCK)
            yield connection
        self.written_at = datetime.now(UTC)
        if self.file and engines.log_size(self.file) > _LONGEST_LOG:
            self._checkpoint(self.file)

    @contextmanager
    def rehearse(self) -> Iterator[Connection]:
        """A write that is thrown away, and that no decision waits for."""
        self._check_open()
        with explained(self.name), self.engine.connect() as connection, ExitStack() as stack:
            # SQLite has one lock for all writers. PostgreSQL locks only the rows that are changed.
            stage = stack.enter_context(engines.private_copy(connection)) if self.file else connection
            yield stage.execution_options(rehearsal={})

    def back_up(self, reason: BackupReason) -> Backup:
        """Others go on working meanwhile."""
        with self.read() as connection:
            return backups.make(connection, reason)

    def consolidate(self) -> None:
        """Move the latest work into the one SQLite file that people would think to copy, and let go of it.

        With no connection open there is no side file.
        """
        if self.file and engines.log_size(self.file):
            self._checkpoint(self.file)
            self.engine.pool.dispose()
        elif self.file and sys.platform == "win32":
            # Windows would not let a restore replace a damaged file that is open here.
            self.engine.pool.dispose()

    def close(self) -> None:
        """Using it again opens it again."""
        self.engine.dispose()

    def shut_down(self) -> None:
        """Close it for good, once what other threads are doing with it has ended."""
        self._shut = True
        with self._queued():
            pass
        self.consolidate()
        self.engine.pool.dispose()
        deadline = time.monotonic() + _LAST_READS_SECONDS
        while self.file and engines.side_files(self.file)[0].exists() and time.monotonic() < deadline:
            time.sleep(0.05)
            self.engine.pool.dispose()

    def _check_open(self) -> None:
        if self._shut:
            raise StorageError("Breeder's Eye is stopping. Start it again to go on.")

    def _checkpoint(self, file: Path) -> None:
        if self._turn.acquire(blocking=False):
            try:
                # The work is safe in the log meanwhile, and the next try moves it.
                with suppress(StorageError), explained(self.name):
                    engines.checkpoint(file)
            finally:
                self._turn.release()

    def _bring_up_to_date(self) -> None:
        if self.file and not self.file.exists():
            with on_disk(f"{self.file} cannot be made"):
                migrations.create_file(self.file)
        with self.read() as connection:
            version = migrations.version_of(connection, self.name)
        with explained(self.name):
            if version != migrations.versions()[-1]:
                if version:
                    self.back_up(BackupReason.UPGRADE)
                migrations.upgrade(self.url)
            if self.file:
                # Only now, since it changes the file, and one that is refused stays untouched.
                with self.engine.connect() as connection:
                    connection.exec_driver_sql("PRAGMA journal_mode = WAL")

    @contextmanager
    def _queued(self) -> Iterator[None]:
        """SQLite's own waiting sleeps and tries again, which starves an unlucky thread."""
        if not self.file:
            yield
            return
        if not self._turn.acquire(timeout=engines.LOCK_WAIT_SECONDS):
            raise locked(self.name)
        try:
            yield
        finally:
            self._turn.release()
