"""What any release has stored, this one opens whole."""

import json
import shutil
from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from storage.backups.restoring import restore
from storage.database import Database
from storage.schema import metadata
from tests.storage.fixtures import PRESENT, contents, stored_versions
from workflows.admin import team
from workflows.core.workspace import LocalOwner, open_programme
from workflows.importing.archives import import_programme
from workflows.ranking import ranking
from workflows.selections import log

every_version = pytest.mark.parametrize("stored", stored_versions(), ids=lambda folder: folder.name)


def assert_whole(workspace, stored):
    expected, found = json.loads((stored / "contents.json").read_bytes()), contents(workspace)
    # What a later version keeps in other tables is checked by its contents. So are the traits.
    for each in (expected, found):
        each["rows"] = {
            name: each["rows"][name]
            for name in expected["rows"]
            if name in metadata.tables and name != "traits"
        }
    assert found == expected
    under_way = next(each for each in log.list_selections(workspace) if not each.finished_at)
    index = ranking.rank(workspace, log.load(workspace, under_way.id)).index
    assert len(set(index.tolist())) > 10


def test_the_present_version_is_stored():
    assert PRESENT in stored_versions(), "run: python -m tests.storage.fixtures"


@every_version
def test_a_database_opens_whole(stored, tmp_path):
    with closing(Database(shutil.copy(stored / "database.sqlite", tmp_path))) as database:
        assert_whole(open_programme(database, LocalOwner()), stored)
        rights = [member.rights for member in team.list_members(database, LocalOwner())]
        assert rights == ["administrator", "views in Simulated season"]
        with database.read() as connection:
            changes = compare_metadata(MigrationContext.configure(connection), metadata)
        assert changes == [], "a migration that has been stored must not be edited: add another"


@every_version
def test_it_is_restored_whole_as_a_backup(stored, database):
    restore(database.url, stored / "database.sqlite")
    assert_whole(open_programme(database, LocalOwner()), stored)


@every_version
def test_an_archive_is_imported_whole(stored, database):
    with (stored / "archive.zip").open("rb") as archive:
        assert_whole(import_programme(database, LocalOwner(), archive, "archive.zip"), stored)
