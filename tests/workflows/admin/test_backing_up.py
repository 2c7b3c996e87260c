import shutil
from contextlib import closing
from datetime import timedelta

from storage.backups import list_backups
from storage.database import Database
from tests.databases import on_sqlite
from workflows.admin import backing_up
from workflows.admin.backing_up import BackupThread, back_up_if_due
from workflows.core.workspace import LocalOwner, list_programmes

AT_ONCE = timedelta()


def write(workspace):
    with workspace.write():
        pass


def test_a_backup_is_due_after_work_and_daily(empty, monkeypatch):
    database = empty.database
    assert back_up_if_due(database)
    assert not back_up_if_due(database, AT_ONCE), "nothing has been written"
    write(empty)
    assert not back_up_if_due(database), "the last one is fresh"
    assert back_up_if_due(database, AT_ONCE)
    monkeypatch.setattr(backing_up, "AT_LEAST", AT_ONCE)
    assert back_up_if_due(database)


@on_sqlite
def test_the_last_work_is_backed_up_when_the_app_stops(empty):
    back_up_if_due(empty.database)
    keeper = BackupThread(empty.database)
    keeper.start()
    write(empty)
    keeper.stop()
    assert (len(list_backups(empty.database.url)), keeper.trouble) == (2, "")


@on_sqlite
def test_the_file_alone_holds_the_work_once_the_keeper_has_been_by(empty, tmp_path):
    keeper = BackupThread(empty.database)
    keeper.start()
    keeper.stop()
    with closing(Database(shutil.copy(empty.database.file, tmp_path / "copied.sqlite"))) as copied:
        assert list_programmes(copied, LocalOwner()) == [empty.programme]


@on_sqlite
def test_a_failed_backup_is_told(empty, tmp_path):
    (tmp_path / "backups").write_text("A file where the folder should be")
    keeper = BackupThread(empty.database)
    keeper.start()
    keeper.stop()
    assert "No backup could be made" in keeper.trouble
