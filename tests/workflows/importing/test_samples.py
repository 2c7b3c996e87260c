"""A sample belongs to its file, and so does its match to a line."""

import shutil
import sqlite3
from contextlib import closing

import pytest

from recommender.errors import UserError
from storage.database import Database
from storage.queries import markers
from tests.databases import on_sqlite
from tests.storage.fixtures import stored_versions
from tests.workflows.importing.reading import cohort, genotyped, marker_file
from workflows.catalogue import quality
from workflows.catalogue.markers import load_markers
from workflows.core.workspace import LocalOwner, open_programme
from workflows.importing import inventory, removal, run
from workflows.importing.job import Options
from workflows.importing.markers import naming, samples

LINES = "line,cohort,yield\nA1,2024,5\nA2,2024,4\nA3,2024,3\nB1,2025,2\nB2,2025,3\nB3,2025,1\n"
FIRST, SECOND = marker_file("A1", "A2", "Tube 3"), marker_file("Tube 3", "B1", "B2")


def tubes(workspace):
    """The line of each file's Tube 3."""
    files = naming.compare_names(workspace).files
    return {panel.file_name: own.line_of.get("Tube 3") for panel, own in files.items()}


def remove(workspace, file):
    (found,) = (each for each in inventory.list_imports(workspace) if each.file_name == file)
    removal.remove_import(workspace, found.id, confirmed=True)


@pytest.fixture
def matched(empty, upload):
    upload("lines.csv", LINES)
    upload("first.csv", FIRST, names={"Tube 3": "A3"})
    upload("second.csv", SECOND)
    return empty


def test_a_match_holds_for_its_own_file_and_for_no_table(matched, upload):
    assert tubes(matched) == {"first.csv": "A3", "second.csv": None}
    assert naming.settle(matched, {"Tube 3": "b3"}) == ["Tube 3 of second.csv is B3."]
    assert tubes(matched) == {"first.csv": "A3", "second.csv": "B3"}
    upload("2026.csv", "line,yield\nTube 3,1\nC1,2\n")
    assert cohort(matched, "2026").names == ["C1", "Tube 3"]
    assert tubes(matched) == {"first.csv": "A3", "second.csv": "B3"}


@on_sqlite
def test_a_name_in_several_files_needs_its_file_unless_one_alone_is_open(matched):
    with pytest.raises(UserError, match=r"--file: first.csv \(import 2\), second.csv \(import 3\)"):
        naming.settle(matched, {"Tube 3": "A3"})
    naming.settle(matched, {"Tube 3": "B3"})
    with pytest.raises(UserError, match="Several files"):
        naming.settle(matched, {"Tube 3": None})
    naming.settle(matched, {"Tube 3": None}, "first.csv")
    assert tubes(matched) == {"first.csv": None, "second.csv": "B3"}
    with pytest.raises(UserError, match=r"No marker sample in second\.csv is named A1"):
        naming.settle(matched, {"A1": None}, 3)


@on_sqlite
def test_a_match_goes_with_its_file_and_lapses_with_its_line(matched, upload):
    remove(matched, "lines.csv")
    assert tubes(matched) == {"first.csv": None, "second.csv": None}
    upload("lines.csv", LINES.replace("A3", "a-3"))
    assert tubes(matched) == {"first.csv": "a-3", "second.csv": None}
    remove(matched, "first.csv")
    upload("first.csv", FIRST)
    assert tubes(matched) == {"first.csv": None, "second.csv": None}


@on_sqlite
def test_a_sample_can_be_parted_from_the_line_of_its_very_name_and_given_back(matched):
    naming.settle(matched, {"A1": None})
    assert genotyped(matched, "2024") == ["A2", "A3"]
    naming.settle(matched, {"A1": "A1"})
    assert genotyped(matched, "2024") == ["A1", "A2", "A3"]


@on_sqlite
def test_a_match_for_files_imported_together_must_name_its_file(empty, tmp_path):
    files = {tmp_path / "l.csv": LINES, tmp_path / "first.csv": FIRST, tmp_path / "second.csv": SECOND}
    for path, text in files.items():
        path.write_text(text)
    with pytest.raises(UserError, match="each have a sample named Tube 3"):
        run.import_files(empty, files, Options(names={"Tube 3": "A3"}))
    run.import_files(empty, files, Options(names={"first.csv:Tube 3": "A3", "second.csv:Tube 3": "B3"}))
    assert tubes(empty) == {"first.csv": "A3", "second.csv": "B3"}


@on_sqlite
def test_a_stored_file_refuses_corrections_that_it_would_not_take(matched, upload):
    assert not upload("first.csv", FIRST, names={"Tube 3": "A3"}).stored
    with pytest.raises(UserError, match="names --file 3"):
        upload("second.csv", SECOND, names={"Tube 3": "B3"})
    with pytest.raises(UserError, match="markers --year 3=2030"):
        upload("second.csv", SECOND, year=2030)


@on_sqlite
def test_calls_that_disagree_between_files_are_reported_and_overwrite_nothing(empty, upload):
    upload("lines.csv", LINES)
    upload("first.csv", marker_file("A1", "A2", "A3", "B1"))
    before = load_markers(empty, cohort(empty, "2024").line_ids).calls
    report = upload("second.csv", marker_file("A1", "A2", "B2", "A3", "B3"))
    assert any(each.startswith("The samples of A3 (") for each in report.warnings)
    assert [(each.line, each.file, each.verdict) for each in quality.disagreements(empty)] == [
        ("A3", "second.csv", "not used")
    ]
    assert (load_markers(empty, cohort(empty, "2024").line_ids).calls == before).all()


def test_the_first_release_s_matches_move_onto_their_samples(tmp_path):
    path = shutil.copy(stored_versions()[0] / "database.sqlite", tmp_path)
    with closing(sqlite3.connect(path)) as old, old:
        (line_id, line), *_ = old.execute("SELECT line_id, name FROM samples WHERE position = 0")
        old.execute("UPDATE samples SET name = 'Tube 3' WHERE line_id = ?", [line_id])
        old.execute("INSERT INTO aliases SELECT id, 'Tube 3', ?, 1 FROM programmes", [line_id])
    with closing(Database(path)) as database:
        workspace = open_programme(database, LocalOwner())
        with workspace.change_data() as connection:
            samples.link(connection, workspace.programme.id)
            panel = markers.list_panels(connection, workspace.programme.id)[0]
            sample = markers.read_samples(connection, panel.import_id)[0]
    assert (sample.name, sample.same_as, sample.line) == ("Tube 3", line, line)
