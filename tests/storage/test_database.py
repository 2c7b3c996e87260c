import os
import sqlite3
import tempfile
import traceback
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import event, text

from recommender.errors import UserError
from storage import backups, engines, migrations
from storage.database import Database, StorageError
from storage.queries import programmes
from storage.schema import metadata
from tests.databases import on_postgresql, on_sqlite
from tests.needs import free_port
from tests.releases import copy_migrations, release
from tests.seasons import account_of, uncached, work_a_season
from workflows.admin import team
from workflows.core.workspace import LocalOwner, ensure_programme, list_programmes, open_programme


def add(database, name):
    with database.write() as connection:
        programmes.add_programme(connection, name)


def names(database):
    return [each.name for each in list_programmes(database, LocalOwner())]


def test_the_migrations_make_the_schema(database):
    with database.read() as connection:
        assert compare_metadata(MigrationContext.configure(connection), metadata) == []


@on_sqlite
def test_no_statement_needs_returning_which_older_sqlite_lacks(empty, tmp_path):
    said = set()
    event.listen(empty.database.engine, "before_cursor_execute", lambda *call: said.update(call[2].split()))
    work_a_season(empty, tmp_path)
    team.add_person(empty.database, LocalOwner(), "ana")
    assert said & {"INSERT", "RETURNING"} == {"INSERT"}


def test_a_read_sees_one_moment(database):
    with database.read() as connection:
        assert programmes.list_programmes(connection) == []
        add(database, "Barley")
        assert programmes.list_programmes(connection) == []


def test_colleagues_who_start_at_once_get_one_programme(database):
    with ThreadPoolExecutor(6) as pool:
        made = set(pool.map(lambda _: ensure_programme(database, LocalOwner()).programme, range(6)))
    assert (len(made), names(database)) == (1, ["Main"])


def test_an_upgrade_keeps_everything_and_is_backed_up_first(empty, tmp_path, monkeypatch):
    work_a_season(empty, tmp_path)
    before, version = account_of(empty), migrations.versions()[-1]
    monkeypatch.setattr(migrations, "FOLDER", copy_migrations(tmp_path))
    release(migrations.FOLDER)
    with closing(Database(empty.database.name)) as upgraded:
        with upgraded.read() as connection:
            assert migrations.version_of(connection, "") > version
        assert account_of(uncached(open_programme(upgraded, LocalOwner()))) == before
    backup = backups.list_backups(empty.database.url)[0]
    with closing(sqlite3.connect(backup.path)) as copy:
        held = copy.execute("SELECT version_num, name FROM alembic_version, programmes").fetchall()
    assert (backup.reason, held) == ("before-upgrade", [(version, "Main")])


def test_an_upgrade_that_fails_changes_nothing(empty, tmp_path, monkeypatch):
    later = copy_migrations(tmp_path)
    with release(later).open("a") as migration:
        migration.write("    op.execute('DROP TABLE missing')")
    with monkeypatch.context() as patch, pytest.raises(StorageError, match="missing"):
        patch.setattr(migrations, "FOLDER", later)
        Database(empty.database.name)
    with closing(Database(empty.database.name)) as again, again.read() as connection:
        assert compare_metadata(MigrationContext.configure(connection), metadata) == []


def test_a_database_from_a_newer_release_is_refused_untouched(database):
    with database.write() as connection:
        connection.execute(text("UPDATE alembic_version SET version_num = '9999'"))
    database.close()
    before = database.file and database.file.read_bytes()
    with pytest.raises(StorageError, match="newer release"):
        Database(database.name)
    assert before == (database.file and database.file.read_bytes())
    assert backups.list_backups(database.url) == []


@pytest.mark.parametrize("kind", ["another program's", "is damaged"])
def test_a_file_that_is_not_ours_is_refused_untouched(tmp_path, kind):
    path = tmp_path / "other #1 100%41.sqlite"
    if kind == "is damaged":
        path.write_text("line,yield\n" * 100)
    else:
        with closing(sqlite3.connect(path)) as connection:
            connection.execute("CREATE TABLE plots (name)")
    before = path.read_bytes()
    with pytest.raises(StorageError, match=kind):
        Database(path)
    assert (path.read_bytes(), list(tmp_path.iterdir())) == (before, [path])


@on_sqlite
def test_a_full_disk_is_said_and_loses_nothing(database):
    add(database, "Barley")
    database.close()
    # SQLite's own way to be out of space.
    event.listen(
        database.engine, "connect", lambda connection, _: connection.execute("PRAGMA max_page_count = 1")
    )
    with pytest.raises(StorageError, match="the disk is full"):
        add(database, "Oats" * 10_000)
    assert names(database) == ["Barley"]


@on_sqlite
def test_the_side_file_is_moved_in_only_between_writes(database):
    add(database, "Barley")
    with database.write():
        database.consolidate()
    assert b"Barley" not in database.file.read_bytes()
    database.consolidate()
    assert b"Barley" in database.file.read_bytes()
    assert not any(side.exists() for side in engines.side_files(database.file))


@on_sqlite
def test_the_side_file_is_not_moved_in_beside_the_write_of_another_process(database):
    add(database, "Barley")
    with closing(Database(database.name)) as command, command.write():
        database.consolidate()
        assert b"Barley" not in database.file.read_bytes()


@on_sqlite
def test_the_side_file_stays_short_without_an_app_to_look_after_it(database):
    for letter in "abcdef":
        add(database, letter * 1_000_000)
    assert engines.log_size(database.file) < 5_000_000


@on_sqlite
def test_once_shut_down_no_late_thread_opens_the_file_again(database):
    add(database, "Barley")
    database.shut_down()
    with pytest.raises(StorageError, match="is stopping"):
        names(database)
    assert list(database.file.parent.glob("*.sqlite*")) == [database.file]


def test_a_lock_that_is_not_given_up_is_said(database, monkeypatch):
    monkeypatch.setattr(engines, "LOCK_WAIT_SECONDS", 0.05)
    with closing(Database(database.name)) as other:
        with (
            database.write(alone=True),
            pytest.raises(StorageError, match="is locked by another program"),
            other.write(alone=True),
        ):
            pass
        add(other, "Barley")
    assert names(database) == ["Barley"]


@pytest.mark.skipif(os.name != "posix", reason="needs a folder's permission bits")
@pytest.mark.parametrize("name", ["there.sqlite", "new.sqlite"])
def test_a_read_only_folder_is_said(name):
    with tempfile.TemporaryDirectory() as folder:
        Database(Path(folder) / "there.sqlite").close()
        (Path(folder) / "there.sqlite").chmod(0o444)
        Path(folder).chmod(0o555)
        me = os.geteuid()
        # Root may write anywhere.
        os.seteuid(me or 65534)
        try:
            with pytest.raises(StorageError, match="writable"):
                add(Database(Path(folder) / name), "Barley")
        finally:
            os.seteuid(me)


@on_sqlite
@pytest.mark.skipif(os.name != "posix", reason="Windows does not let an open file be deleted")
def test_nothing_is_saved_to_a_file_that_has_been_deleted(database):
    add(database, "Barley")
    database.file.unlink()
    with pytest.raises(StorageError, match="Check that it is there"):
        add(database, "Oats")


@on_postgresql
def test_work_goes_on_after_the_server_has_dropped_its_connections(database, cluster):
    add(database, "Barley")
    sessions = f"pg_stat_activity WHERE datname = '{database.url.database}'"
    cluster.execute(f"SELECT pg_terminate_backend(pid, 5000) FROM {sessions}")
    assert names(database) == ["Barley"]


@pytest.mark.parametrize(
    "spelling",
    [
        "postgresql://breeder:{password}@127.0.0.1:{port}/postgres",
        "postgres://breeder:{password}@127.0.0.1:{closed}/postgres",
        "postgresql://breeder@127.0.0.1:{port}/postgres?password={password}",
        "postgresql://breeder:a@{password}@127.0.0.1:{port}/postgres",
        "postgresql:/breeder:{password}@127.0.0.1:{port}/postgres",
        "postgresql://breeder:{password}/postgres",
        "mysql://breeder:{password}@127.0.0.1:{port}/postgres",
        "host=127.0.0.1 port={port} password={password}",
    ],
)
def test_no_message_or_traceback_shows_the_password(cluster, spelling):
    password = "Sesame"
    with pytest.raises(UserError) as raised:
        Database(spelling.format(password=password, port=cluster.port, closed=free_port()))
    assert password not in "".join(traceback.format_exception(raised.value))


@on_postgresql
def test_a_database_that_is_dropped_unclosed_closes_its_connections(database):
    opened = Database(database.url)
    with opened.read() as connection:
        driver = connection.connection.driver_connection
    del opened, connection
    assert driver.closed


@pytest.mark.parametrize("encoding", ["SQL_ASCII", "LATIN1"])
def test_postgresql_need_not_be_in_utf8(cluster, encoding):
    name = encoding.lower()
    cluster.execute(f"CREATE DATABASE {name} TEMPLATE template0 ENCODING {encoding} LOCALE 'C'")
    with closing(Database(cluster.url(name))) as database:
        add(database, "Blé")
        assert names(database) == ["Blé"]
        if encoding == "LATIN1":
            with pytest.raises(UserError, match="cannot hold one of these values"):
                add(database, "小麦")
