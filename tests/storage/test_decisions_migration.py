"""Decisions stored by release 0.1.0 mean what they meant, and keep their ties to files and tablets."""

import shutil
import sqlite3
from contextlib import closing

import pytest

from storage.backups.restoring import restore
from storage.queries.carries import read_carried
from tests.storage.fixtures import FOLDER
from workflows.catalogue.cohorts import load_cohort
from workflows.core.workspace import LocalOwner, open_programme
from workflows.exporting.field_books import field_table
from workflows.selections import log

_ADD_A_FOLLOWER = """
INSERT INTO selections SELECT 900, 'follower', cohort_id, 'Going on', 'Cy', NULL, started_at, NULL
FROM selections WHERE import_id IS NOT NULL LIMIT 1;
INSERT INTO events SELECT 900, 900, 'copy', 'mark', 'Cy', made_at, 1, data_version, '{}'
FROM events WHERE id = 1;
INSERT INTO marks SELECT 900, entry_id, verdict, reason, note, tags, shown_index
FROM marks WHERE event_id = 1;
"""


@pytest.fixture
def upgraded(database, tmp_path):
    """`upgraded(script)` is the stored programme, changed in its old form and then opened."""

    def upgrade(script):
        old = shutil.copy(FOLDER / "format-1-schema-0001" / "database.sqlite", tmp_path / "old.sqlite")
        with closing(sqlite3.connect(old)) as connection:
            connection.executescript(script)
        restore(database.url, old)
        return open_programme(database, LocalOwner())

    return upgrade


def test_reasons_train_as_they_did_and_a_selection_still_follows_its_file(upgraded):
    workspace = upgraded(
        _ADD_A_FOLLOWER
        + """UPDATE marks SET reason = CASE entry_id % 3 WHEN 0 THEN 'NO SEED' WHEN 1 THEN 'no seeds' END
        WHERE event_id = 1 AND verdict = 'reject'"""
    )
    states = [log.load(workspace, each.id) for each in log.list_selections(workspace)]
    rejections = {
        (each.reason, each.answer) for each in states[0].standings.values() if each.verdict == "reject"
    }
    assert rejections == {("NO SEED", None), ("no seeds", False), ("", False)}
    assert [each.selection.name for each in states if each.follows_files] == ["Going on"]


def test_namesakes_are_numbered_and_plot_ids_and_carried_lines_are_kept(upgraded, moved):
    workspace = upgraded(
        """UPDATE selections SET name = 'organic' WHERE breeder = 'Ana';
        UPDATE imports SET file_name = 'Accepted in 2022 · Meeting' WHERE file_name = 'late.csv'"""
    )
    _, hers, his, ours = log.list_selections(workspace)
    assert (hers.name, his.name) == ("organic (2)", "Organic")
    with workspace.read() as connection:
        assert [each.selection_id for each in read_carried(connection, ours.cohort_id)] == [ours.id]
    before = load_cohort(workspace, his.cohort_id)
    issued = {
        name: f"{his.uid[:8]}_{entry}" for name, entry in zip(before.names, before.entry_ids, strict=True)
    }
    there = moved(workspace)
    state = log.load(there, log.list_selections(there)[2].id)
    field = field_table(there, load_cohort(there, state.selection.cohort_id), state).rows
    assert len(field) > 2
    assert [row[0] for row in field] == [issued[row[2]] for row in field]
