import errno
from contextlib import closing, nullcontext
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
from sqlalchemy import text

from recommender.errors import UserError
from storage import backups, engines
from storage.backups import Backup, BackupReason, restoring
from storage.backups.restoring import restore
from storage.database import Database, StorageError
from storage.queries import imports
from storage.queries.people import Role
from storage.queries.selections import Decision
from tests.databases import KINDS, on_sqlite
from tests.seasons import account_of, work_a_season
from workflows.admin import signing_in, team
from workflows.admin.backing_up import BackupThread
from workflows.catalogue.cohorts import find_cohort, list_cohorts, load_cohort
from workflows.core.workspace import LocalOwner, ensure_programme, list_programmes, open_programme
from workflows.importing import removal
from workflows.selections import log


@pytest.fixture
def selection(empty, tmp_path):
    return work_a_season(empty, tmp_path)


def decide(workspace, selection, verdict):
    cohort = load_cohort(workspace, selection.cohort_id)
    log.mark(workspace, selection, [Decision(int(cohort.entry_ids[~cohort.is_check][-1]), verdict)])


def scramble(path, start):
    content = path.read_bytes()
    path.write_bytes(content[:start] + b"\xff" * 50_000 + content[start + 50_000 :])


def test_a_restore_reaches_a_running_app_and_can_itself_be_undone(empty, selection):
    earlier, backup = account_of(empty), empty.database.back_up(BackupReason.REQUEST)
    decide(empty, selection, "accept")
    later = account_of(empty)
    replaced = restore(empty.database.url, backup.path)
    assert account_of(empty) == earlier != later
    decide(empty, selection, "hold")
    restore(empty.database.url, replaced)
    assert account_of(empty) == later


@pytest.mark.parametrize("kind", KINDS)
def test_a_backup_restores_into_either_kind_of_database(empty, selection, new_database, kind):
    other = new_database(kind)
    restore(other.url, empty.database.back_up(BackupReason.REQUEST).path)
    moved = open_programme(other, LocalOwner())
    assert account_of(moved) == account_of(empty)
    decide(moved, log.start(moved, find_cohort(moved, "2022")), "accept")


@pytest.mark.parametrize("kind", KINDS)
def test_an_import_after_a_move_is_later_than_any_that_a_decision_saw(empty, new_database, kind):
    def add_import(connection):
        return imports.add_import(connection, empty.programme.id, "lines", "lines.csv", "Ana")

    with empty.database.write() as connection:
        removed = [add_import(connection) for _ in range(4)][1:]
        for import_id in removed:
            imports.delete_import(connection, import_id)
    other = new_database(kind)
    restore(other.url, empty.database.back_up(BackupReason.REQUEST).path)
    with other.write() as connection:
        assert add_import(connection) == removed[-1] + 1


def test_a_deletion_is_backed_up_first(filled):
    before = account_of(filled)
    removal.remove_cohort(filled, find_cohort(filled, "2021").id, confirmed=False)
    assert backups.list_backups(filled.database.url) == []
    removal.remove_cohort(filled, find_cohort(filled, "2021").id, confirmed=True)
    (backup,) = backups.list_backups(filled.database.url)
    restore(filled.database.url, backup.path)
    assert (backup.reason, account_of(filled)) == ("before-deletion", before)


def test_without_a_backup_nothing_is_deleted(filled, tmp_path):
    (tmp_path / "backups").write_text("A file where the folder should be")
    with pytest.raises(StorageError, match="No backup could be made"):
        removal.remove_cohort(filled, find_cohort(filled, "2021").id, confirmed=True)
    assert len(list_cohorts(filled)) == 3


@on_sqlite
@pytest.mark.parametrize("start", [0, 150_000])
def test_a_damaged_database_is_never_backed_up_and_is_kept_aside_by_a_restore(filled, start):
    database, before = filled.database, account_of(filled)
    good = database.back_up(BackupReason.AUTOMATIC)
    database.close()
    scramble(database.file, start)
    damaged = database.file.read_bytes()
    with pytest.raises(StorageError, match=r"is damaged.*breeders-eye restore"):
        database.back_up(BackupReason.AUTOMATIC)
    assert list(good.path.parent.iterdir()) == [good.path]
    aside = restore(database.url, good.path)
    assert (account_of(filled), aside.read_bytes()) == (before, damaged)


@on_sqlite
@pytest.mark.parametrize("harm", [lambda path: scramble(path, 150_000), lambda path: path.write_text("")])
def test_a_damaged_backup_is_refused(filled, harm):
    backup, revision = filled.database.back_up(BackupReason.REQUEST), filled.revision()
    harm(backup.path)
    with pytest.raises(UserError, match="is damaged, or is no backup"):
        restore(filled.database.url, backup.path)
    assert filled.revision() == revision


def test_a_restore_leaves_people_and_their_rights_as_they_are_now(empty):
    database = empty.database
    for login in ("ana", "left", "ben"):
        team.add_person(database, LocalOwner(), login)
    backup = database.back_up(BackupReason.REQUEST)
    team.remove_person(database, LocalOwner(), "left")
    team.set_rights(database, LocalOwner(), "ben", {empty.programme: team.Role.VIEW})
    cookie = signing_in.sign_in(database, "ben", signing_in.reset_password(database, LocalOwner(), "ben"), "")
    members = team.list_members(database, LocalOwner())
    restore(database.url, backup.path)
    assert team.list_members(database, LocalOwner()) == members
    assert signing_in.person_with_cookie(database, cookie).login == "ben"


@on_sqlite
def test_a_database_that_is_in_use_serves_as_a_backup(filled, new_location):
    location = new_location("sqlite")
    with closing(Database(location)) as other:
        restore(other.url, filled.database.file)
        assert account_of(open_programme(other, LocalOwner())) == account_of(filled)


@on_sqlite
def test_old_backups_go_but_not_those_asked_for(database):
    asked = database.back_up(BackupReason.REQUEST)
    made = [database.back_up(BackupReason.DELETION) for _ in range(backups.LATEST_KEPT + 2)]
    assert backups.list_backups(database.url) == [*made[:1:-1], asked]


def test_a_year_of_work_leaves_recent_days_and_months():
    staying = []
    for hours in range(0, 365 * 24, 6):
        made = Backup(
            Path(), datetime(2026, 1, 1, tzinfo=UTC) + timedelta(hours=hours), BackupReason.AUTOMATIC
        )
        staying = sorted(backups.kept([made, *staying]), key=lambda each: each.made_at, reverse=True)
    days = [f"{each.made_at:%m-%d}" for each in staying]
    recent = ["12-31"] * 4 + ["12-30"] * 4 + ["12-29", "12-28", "12-27", "12-26", "12-25"]
    assert days == [*recent, "11-30", "10-31", "09-30", "08-31", "07-31"]


def test_undoing_a_restore_brings_back_the_rights_to_a_programme_that_the_backup_lacked(empty):
    database, owner = empty.database, LocalOwner()
    backup = database.back_up(BackupReason.REQUEST)
    oats = ensure_programme(database, owner, "Oats").programme
    for login in ("ana", "ben", "left"):
        team.add_person(database, owner, login, roles={oats: Role.VIEW, empty.programme: Role.DECIDE})
    replaced = restore(database.url, backup.path)
    team.set_rights(database, owner, "ben", {empty.programme: None})
    team.remove_person(database, owner, "left")
    team.add_person(database, owner, "left", "A namesake")
    restore(database.url, replaced)
    rights = [each.rights for each in team.list_members(database, owner)]
    assert rights == ["administrator", "views in Oats", "no programme yet"]


def test_a_table_that_someone_has_added_is_left_alone_by_a_restore(empty):
    database = empty.database
    without = database.back_up(BackupReason.REQUEST)
    with database.write() as connection:
        connection.execute(text("CREATE TABLE seed_store (bag TEXT)"))
    with_it = database.back_up(BackupReason.REQUEST)
    with database.write() as connection:
        connection.execute(text("INSERT INTO seed_store VALUES ('B-17')"))
    for backup in (without, with_it):
        ensure_programme(database, LocalOwner(), "Oats")
        restore(database.url, backup.path)
        assert list_programmes(database, LocalOwner()) == [empty.programme]
        with database.read() as connection:
            assert connection.scalars(text("SELECT bag FROM seed_store")).all() == ["B-17"]


def test_a_restore_never_empties_an_added_table_that_refers_to_ours(empty):
    database, backup = empty.database, empty.database.back_up(BackupReason.REQUEST)
    with database.write() as connection:
        connection.execute(text("CREATE TABLE fees (of INTEGER REFERENCES programmes ON DELETE CASCADE)"))
        connection.execute(text("INSERT INTO fees SELECT id FROM programmes"))
    with nullcontext() if database.file else pytest.raises(UserError, match=r"fees .* has a foreign key"):
        restore(database.url, backup.path)
    with database.read() as connection:
        assert connection.scalar(text("SELECT count(*) FROM fees")) == 1


@on_sqlite
def test_a_damaged_database_stays_in_place_until_its_successor_is_whole(empty, monkeypatch):
    database, backup = empty.database, empty.database.back_up(BackupReason.REQUEST)
    database.close()
    scramble(database.file, 0)
    before = database.file.read_bytes(), set(database.file.parent.iterdir())

    def fill_the_disk(*_):
        raise OSError(errno.ENOSPC, "No space left")

    monkeypatch.setattr(restoring, "copy_all", fill_the_disk)
    with pytest.raises(StorageError, match="No space left"):
        restore(database.url, backup.path)
    assert (database.file.read_bytes(), set(database.file.parent.iterdir())) == before


@on_sqlite
def test_a_damaged_database_is_replaced_under_an_app_that_has_it_open(empty):
    database, backup = empty.database, empty.database.back_up(BackupReason.REQUEST)
    with database.read() as connection:
        page = connection.scalar(text("SELECT rootpage FROM sqlite_master WHERE name = 'events'"))
    database.close()
    with database.file.open("r+b") as file:
        file.seek((page - 1) * 4096)
        file.write(b"\xff" * 4096)
    assert list_programmes(database, LocalOwner())
    keeper = BackupThread(database)
    keeper.start()
    try:
        assert "damaged" in restore(database.url, backup.path).name
    finally:
        keeper.stop()
    ensure_programme(database, LocalOwner(), "Oats")
    assert engines.log_size(database.file), "reading still never waits for a writer"
