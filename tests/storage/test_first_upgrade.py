"""A database of release 0.1.0, upgraded where it lies."""

import io
import json
import multiprocessing
import os
import shutil
from contextlib import closing

import pandas as pd
import pytest
from sqlalchemy import Engine, event

from storage import engines, migrations
from storage.copying import copy_all
from storage.database import Database
from storage.formats.marked_up import read_marked_up
from storage.formats.out.tables import csv_bytes
from tests.seasons import account_of
from tests.storage.fixtures import FOLDER
from tests.workbooks import mark_up
from tests.workflows.importing.reading import cohort, cohort_names
from workflows.admin import team
from workflows.catalogue.traits import list_traits
from workflows.core.workspace import LocalOwner, open_programme
from workflows.exporting import returning
from workflows.exporting.tables import lines_table
from workflows.importing import run
from workflows.importing.corrections import edit_traits
from workflows.importing.inventory import list_imports
from workflows.importing.removal import remove_import
from workflows.ranking import ranking
from workflows.selections import log

SEASON, PREDICTED = FOLDER / "format-1-schema-0001", FOLDER / "predictions-of-format-1"
"""The second is simulated too. That release predicted 2022 from the plots of 2023, over uploaded values."""


@pytest.fixture
def in_format_1(new_location, database_kind, tmp_path):
    def make(fixture):
        location = new_location(database_kind, blank=True)
        migrations.upgrade(url := engines.locate(location), "0001")
        stored = engines.locate(shutil.copy(fixture / "database.sqlite", tmp_path / "stored.sqlite"))
        with migrations.changing_schema(stored) as source, migrations.changing_schema(url) as target:
            copy_all(source, target)
        return location

    return make


@pytest.fixture
def predicted(in_format_1):
    with closing(Database(in_format_1(PREDICTED))) as database:
        yield open_programme(database, LocalOwner())


def upgrade_and_die(location, environment, after):
    os.environ.update(environment)

    @event.listens_for(Engine, "after_cursor_execute")
    def die(connection, _cursor, statement, *_):
        ours = connection.engine.url.database == engines.locate(location).database
        if ours and after in statement:
            os._exit(9)

    Database(location)


def test_a_kill_in_mid_upgrade_loses_nothing(in_format_1):
    location, context = in_format_1(SEASON), multiprocessing.get_context("spawn")
    for after in ("DROP TABLE trait_values", f"SET version_num='{migrations.versions()[-1]}'"):
        victim = context.Process(target=upgrade_and_die, args=(location, dict(os.environ), after))
        victim.start()
        victim.join()
        assert victim.exitcode == 9
    with closing(Database(location)) as database:
        found = json.loads(json.dumps(account_of(open_programme(database, LocalOwner()))))
        assert found == json.loads((SEASON / "contents.json").read_bytes())["cohorts"]
        assert team.list_members(database, LocalOwner())[1].rights == "views in Simulated season"


def test_predicted_traits_become_bases_of_the_traits_that_they_predict(predicted):
    assert [trait.name for trait in list_traits(predicted)] == ["protein", "oil"]
    assert [(each.name, each.basis) for each in cohort(predicted, "2022").columns] == [
        ("oil GEBV", "uploaded"),
        ("oil GEBV (predicted)", "GEBV"),
        ("protein GEBV", "GEBV"),
    ]
    state = log.load(predicted, log.list_selections(predicted)[-1].id)
    first, second = ranking.learner_for(predicted, state).inputs.problem.history
    # Uploaded protein now teaches predicted protein, and values from the next year's plots teach nothing.
    assert pd.notna(first.cohort.scores).all()
    assert pd.isna(second.cohort.scores).all()


def test_an_export_has_all_that_it_had(predicted):
    state = log.load(predicted, log.list_selections(predicted)[-1].id)
    table = lines_table(predicted, cohort(predicted, "2023"), state, everything=True)
    before = pd.read_csv(PREDICTED / "2023.csv")
    pd.testing.assert_frame_equal(pd.read_csv(io.BytesIO(csv_bytes(*table)))[before.columns], before)


def test_a_workbook_exported_before_the_upgrade_comes_back(predicted, tmp_path):
    path = shutil.copy(PREDICTED / "workbook.xlsx", tmp_path / "list.xlsx")
    mark_up(path, decision={"Sim2023-01": "reject", "Sim2023-05": "accept"})
    planned = returning.plan(predicted, log.list_selections(predicted)[-1], read_marked_up(path))
    changes = {each.line: (each.mark.verdict, each.conflict) for each in planned.changes}
    assert changes == {"Sim2023-01": ("reject", False), "Sim2023-05": ("accept", False)}


def test_imports_from_before_the_upgrade_can_be_removed(predicted):
    plots = next(each for each in list_imports(predicted) if each.kind == "plots")
    before = cohort(predicted, "2023").stored_values
    assert "It was used for the values of import" in " ".join(
        remove_import(predicted, plots.id, confirmed=True)
    )
    assert (cohort(predicted, "2023").stored_values == before).all()
    for each in list_imports(predicted):
        remove_import(predicted, each.id, confirmed=True)
    assert list_traits(predicted) == {}


def upgraded_after(location, statement):
    with migrations.changing_schema(engines.locate(location)) as connection:
        connection.exec_driver_sql(statement)
    return closing(Database(location))


def test_a_cohort_renamed_before_the_upgrade_is_found_by_its_old_name(in_format_1, tmp_path):
    renaming = "UPDATE cohorts SET name = 'Spring' WHERE name = '2022'"
    with upgraded_after(in_format_1(PREDICTED), renaming) as database:
        workspace = open_programme(database, LocalOwner())
        before = cohort_names(workspace)
        rows = "".join(f"{name},2022,{at}.5\n" for at, name in enumerate(cohort(workspace, "Spring").names))
        (tmp_path / "again.csv").write_text(f"line,cohort,starch\n{rows}")
        run.import_files(workspace, [tmp_path / "again.csv"])
        assert cohort_names(workspace) == before


def test_a_corrected_direction_stands_where_two_traits_become_one(in_format_1):
    correcting = "UPDATE traits SET direction = -1 WHERE name = 'protein GEBV'"
    with upgraded_after(in_format_1(PREDICTED), correcting) as database:
        workspace = open_programme(database, LocalOwner())
        assert next(iter(list_traits(workspace))).direction == -1
        edit_traits(workspace, units={"protein": "%"})
        assert next(iter(list_traits(workspace))).direction == -1


def test_uploaded_traits_with_opposite_directions_stay_two(in_format_1):
    location = in_format_1(PREDICTED)
    with migrations.changing_schema(engines.locate(location)) as connection:
        connection.exec_driver_sql("UPDATE imports SET kind = 'lines' WHERE kind = 'predictions'")
    with upgraded_after(location, "UPDATE traits SET direction = -1 WHERE name = 'protein GEBV'") as database:
        workspace = open_programme(database, LocalOwner())
        edit_traits(workspace, units={"protein": "%"})
        directions = {trait.name: trait.direction for trait in list_traits(workspace)}
        assert (directions["protein"], directions["protein GEBV"]) == (1, -1)
