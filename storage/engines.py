"""Where a database is, and connecting to it."""

import re
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import quote

from platformdirs import user_data_path
from sqlalchemy import URL, Connection, Engine, NullPool, create_engine, event, make_url
from sqlalchemy.exc import ArgumentError, DisconnectionError

from recommender.errors import UserError

LOCK_WAIT_SECONDS = 60
_SQLITE_SETTINGS = (
    "synchronous = FULL",
    "fullfsync = ON",
    "foreign_keys = ON",
    # SQLite's own checkpoints run without the write lock. `checkpoint` says why they must not.
    "wal_autocheckpoint = 0",
    "journal_size_limit = 0",
)
_PRIVATE_SETTINGS = ("foreign_keys = ON", "cache_size = -32000")


def data_folder() -> Path:
    return user_data_path("breeders-eye", appauthor=False)


def locate(location: str | Path | URL | None) -> URL:
    """The URL of a path or URL; by default, of a SQLite file in the user's data folder."""
    if isinstance(location, URL):
        return location
    # A mistyped URL is no file name: as one, its password would show in messages.
    if isinstance(location, str) and re.search(r"://|^postgres[\w+]*[:;]|\bpassword=", location, re.I):
        url = _parsed(location)
        if url.get_backend_name() != "sqlite":
            return url.set(drivername="postgresql+psycopg")
        location = url.database
    path = Path(location or data_folder() / "breeders-eye.sqlite")
    return URL.create("sqlite", database=str(path.expanduser().resolve()))


def file_of(url: URL) -> Path | None:
    """None for PostgreSQL."""
    return Path(url.database or "") if url.get_backend_name() == "sqlite" else None


def describe(url: URL) -> str:
    """The path, or the URL without its password and options."""
    bare = URL.create("postgresql", url.username, None, url.host, url.port, url.database)
    return str(file_of(url) or bare)


def short_name(url: URL) -> str:
    """For the folders that belong to a database."""
    file = file_of(url)
    return file.name if file else re.sub(r"[^\w.]+", "-", f"{url.host}-{url.port or 5432}-{url.database}")


def connect(url: URL) -> Engine:
    """A SQLite file must exist: were it made here, a deleted database would come back empty."""
    if path := file_of(url):
        return _sqlite(path)
    try:
        engine = create_engine(
            # Left to the database's encoding, psycopg gives bytes for text where that is SQL_ASCII.
            url.set(query={"connect_timeout": "10", **url.query, "client_encoding": "utf8"}),
            pool_size=10,
            max_overflow=40,
            pool_pre_ping=True,
            hide_parameters=True,
        )
    except ImportError:
        raise UserError("PostgreSQL needs its driver: pip install 'breeders-eye[postgresql]'") from None

    @event.listens_for(engine, "connect")
    def limit_waiting(connection: Any, _record: object) -> None:
        connection.execute(f"SET lock_timeout = '{LOCK_WAIT_SECONDS}s'")
        connection.commit()

    return engine


def open_file(path: Path, wait_seconds: float | None = None) -> sqlite3.Connection:
    # Not `as_uri`: it makes a host of a Windows share's server, which SQLite refuses.
    uri = f"file:///{quote(path.as_posix().removeprefix('/'), safe='/:')}?mode=rw"
    wait = LOCK_WAIT_SECONDS if wait_seconds is None else wait_seconds
    # The driver's own transactions would leave schema changes outside them.
    return sqlite3.connect(uri, timeout=wait, uri=True, isolation_level=None, check_same_thread=False)


@contextmanager
def private_copy(source: Connection) -> Iterator[Connection]:
    """Of what a SQLite connection sees. Its file has no name, and is gone after the block or a crash."""
    with closing(sqlite3.connect("", isolation_level=None)) as copy:
        for setting in _PRIVATE_SETTINGS:
            copy.execute(f"PRAGMA {setting}")
        source.connection.backup(copy)
        engine = create_engine("sqlite://", creator=lambda: copy, poolclass=NullPool, hide_parameters=True)
        with engine.connect() as connection:
            connection.exec_driver_sql("BEGIN")
            yield connection


def side_files(path: Path) -> tuple[Path, Path]:
    """The log that holds a SQLite file's latest commits, and its index. The last to close it deletes both."""
    return path.with_name(f"{path.name}-wal"), path.with_name(f"{path.name}-shm")


def log_size(path: Path) -> int:
    try:
        return side_files(path)[0].stat().st_size
    except OSError:
        return 0


def checkpoint(path: Path) -> None:
    """Copy the log into the file itself. If someone is writing, it raises at once.

    Before SQLite 3.51.3, a checkpoint beside another connection's commit can lose that commit.
    So one connection holds the write lock, which binds other processes too, while a second one copies.
    """
    with closing(open_file(path, 0)) as holder, closing(open_file(path, 0)) as copier:
        holder.execute("BEGIN IMMEDIATE")
        copier.execute("PRAGMA fullfsync = ON")
        copier.execute("PRAGMA wal_checkpoint(PASSIVE)")


def _sqlite(path: Path) -> Engine:
    url = URL.create("sqlite", database=str(path))
    engine = create_engine(
        url, creator=lambda: open_file(path), pool_size=20, max_overflow=-1, hide_parameters=True
    )

    @event.listens_for(engine, "connect")
    def prepare(connection: sqlite3.Connection, record: Any) -> None:
        record.info["inode"] = _inode(path)
        for setting in _SQLITE_SETTINGS:
            connection.execute(f"PRAGMA {setting}")

    @event.listens_for(engine, "checkout")
    def follow_the_path(_connection: object, record: Any, _proxy: object) -> None:
        # SQLite would go on committing to a file that has been deleted or replaced.
        if record.info["inode"] != _inode(path):
            raise DisconnectionError

    return engine


def _inode(path: Path) -> int | None:
    try:
        return path.stat().st_ino
    except OSError:
        return None


def _parsed(location: str) -> URL:
    unreadable = UserError(
        "The database URL cannot be read. Give a file path, or postgresql://USER:PASSWORD@HOST/NAME "
        "with any @ in the user or password written as %40."
    )
    try:
        url = make_url(location)
    except (ArgumentError, ValueError):
        raise unreadable from None
    backend = url.get_backend_name()
    # After a stray @, the rest of the password would be taken for the host, and shown.
    if backend != "sqlite" and (backend not in ("postgres", "postgresql") or location.count("@") > 1):
        raise unreadable
    return url
