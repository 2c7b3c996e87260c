import json
import random
from contextlib import closing
from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile

import pytest
from sqlalchemy import JSON, Integer, LargeBinary

from recommender.errors import UserError
from storage.archive import layout, unpacking
from storage.database import Database
from storage.schema import metadata
from tests.databases import KINDS, on_sqlite
from tests.seasons import account_of, work_a_season
from workflows.admin.archiving import export_programme
from workflows.core.workspace import LocalOwner, ensure_programme, list_programmes
from workflows.importing.archives import import_programme
from workflows.ranking import ranking
from workflows.selections import log

# Renumbering follows foreign keys. These columns have none, and have been looked at for ids.
RENUMBERED_BY_HAND = {"events.data_version", "events.detail"}
WITHOUT_IDS = {
    "call_blocks": "start stop calls",
    "cohort_listings": "year",
    "cohorts": "year",
    "cross_marks": "tags",
    "crosses": "year",
    "design_fields": "rows cols first_plot",
    "designs": "request summary seed_in_store",
    "entries": "attributes",
    "events": "round",
    "imports": "report",
    "listings": "facts year",
    "marker_positions": "markers chromosomes centimorgans base_pairs",
    "marks": "tags",
    "panels": "ploidy marker_count markers counted other year",
    "plot_listings": "position",
    "plot_traits": "positions measurements times",
    "trial_listings": "year",
    "trials": "year",
    "prediction_runs": "settings last_year",
    "programmes": "settings",
    "pulls": "answers",
    "readings": "header_row hints",
    "samples": "position",
    "trait_listings": "direction",
    "traits": "direction",
}


def exported(workspace):
    export_programme(workspace, content := BytesIO())
    return content.getvalue()


def imported(database, content, name=""):
    return import_programme(database, LocalOwner("Ana"), BytesIO(content), "main.zip", name)


def parts(content):
    with ZipFile(BytesIO(content)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def zipped(named):
    with ZipFile(content := BytesIO(), "w", ZIP_DEFLATED) as archive:
        for name, part in named.items():
            archive.writestr(name, part)
    return content.getvalue()


def rankings(workspace):
    states = [log.load(workspace, each.id) for each in log.list_selections(workspace) if not each.finished_at]
    return [ranking.undecided_table(state, ranking.rank(workspace, state)).rows for state in states]


@pytest.fixture(scope="module")
def sound(tmp_path_factory):
    folder = tmp_path_factory.mktemp("archive")
    with closing(Database(folder / "season.sqlite")) as database:
        work_a_season(workspace := ensure_programme(database, LocalOwner()), folder)
        return exported(workspace)


@pytest.mark.parametrize("kind", KINDS)
def test_a_programme_moves_with_the_same_decisions_and_ranking(empty, new_database, tmp_path, sound, kind):
    # Neighbours on both sides, so that no id stays what it was and no stranger's row may come along.
    imported(empty.database, sound, "Neighbour")
    work_a_season(empty, tmp_path)
    other = new_database(kind)
    for name in ("First", "Second", "Third"):
        imported(other, sound, name)
    moved = imported(other, exported(empty))
    assert account_of(moved) == account_of(empty)
    assert rankings(moved) == rankings(empty) != []
    rows = [json.loads(parts(each)[layout.MANIFEST])["rows"] for each in (sound, exported(moved))]
    assert rows[0] == rows[1]
    assert {each.uid for each in log.list_selections(moved)}.isdisjoint(
        each.uid for each in log.list_selections(empty)
    )


def test_every_table_is_archived_and_tested_or_left_out_on_purpose(sound):
    rows = json.loads(parts(sound)[layout.MANIFEST])["rows"]
    assert {table for table, count in rows.items() if count} == metadata.tables.keys() - layout.LEFT_OUT


def test_every_column_that_could_hide_an_id_has_been_looked_at():
    suspects = {
        str(column)
        for table in layout.archived(metadata.sorted_tables)
        for column in table.c
        if isinstance(column.type, JSON | Integer | LargeBinary)
        and not column.foreign_keys
        and column.name != "id"
    }
    cleared = {f"{table}.{column}" for table, columns in WITHOUT_IDS.items() for column in columns.split()}
    assert suspects == cleared | RENUMBERED_BY_HAND


def test_a_programme_that_is_there_is_not_replaced(empty, sound):
    with pytest.raises(UserError, match="named Main already"):
        imported(empty.database, sound)
    assert account_of(empty) == {}


def replacing(part, old, new):
    def harm(content):
        named = parts(content)
        assert old in named[part]
        return zipped(named | {part: named[part].replace(old, new, 1)})

    return harm


def adding(name):
    return lambda content: zipped(parts(content) | {name: b"x"})


def without_last_mark(content):
    named = parts(content)
    return zipped(named | {"tables/marks.jsonl": b"".join(named["tables/marks.jsonl"].splitlines(True)[:-1])})


@on_sqlite
@pytest.mark.parametrize(
    ("harm", "message"),
    [
        (lambda content: content[: len(content) // 2], "is damaged"),
        (lambda content: b"", "is damaged"),
        (lambda content: zipped({"manifest.json": "[" * 100_000}), "is damaged"),
        (lambda content: zipped({"manifest.json": parts(content)["manifest.json"]}), "is incomplete"),
        (without_last_mark, "not those that its manifest counts"),
        (adding("../outside"), "which no programme archive does"),
        (adding("/outside"), "which no programme archive does"),
        (adding("tables/..\\..\\outside.jsonl"), "which no programme archive does"),
        (replacing("tables/call_blocks.jsonl", b"binary/", b"../../"), "has a wrong calls"),
        (
            replacing("tables/marks.jsonl", b'"entry_id":', b'"entry_id":9999'),
            "refers to one that entries lacks",
        ),
        (replacing("tables/cohorts.jsonl", b'"year":2021', b'"year":"soon"'), "has a wrong year"),
        (replacing("tables/events.jsonl", b'"target":', b'"aim":'), "its decisions cannot be read"),
        (replacing("manifest.json", b'"format_version": ', b'"format_version": 9'), "newer release"),
        (replacing("manifest.json", b'"schema_version": "', b'"schema_version": "9'), "newer release"),
    ],
)
def test_a_bad_archive_is_refused_and_changes_nothing(database, sound, harm, message):
    with pytest.raises(UserError, match=f"^main.zip .*{message}.*nothing was imported"):
        imported(database, harm(sound))
    assert (list_programmes(database, LocalOwner()), database.written_at) == ([], None)


@on_sqlite
@pytest.mark.parametrize("limit", ["MOST_BYTES", "MOST_PARTS", "LARGEST_VALUE"])
def test_an_oversized_archive_is_refused_before_it_is_unpacked(database, sound, monkeypatch, limit):
    monkeypatch.setattr(unpacking, limit, 10)
    monkeypatch.delattr(unpacking, "_load")
    with pytest.raises(UserError, match="over the limits"):
        imported(database, sound)


@on_sqlite
def test_a_changed_byte_is_refused_or_harmless(database, sound):
    expected, refused = account_of(imported(database, sound)), 0
    for place in random.Random(0).sample(range(len(sound)), 25):
        try:
            moved = imported(
                database, sound[:place] + bytes([sound[place] ^ 4]) + sound[place + 1 :], str(place)
            )
        except UserError:
            refused += 1
        else:
            assert account_of(moved) == expected
    assert refused > 15
