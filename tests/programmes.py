"""Fixtures that give a test a programme: empty, filled from text, or small and simulated."""

from io import BytesIO
from itertools import count

import pytest

from recommender.simulation import Design, simulate
from storage.formats.contents import Hints
from workflows.admin.archiving import export_programme
from workflows.core.workspace import LocalOwner, ensure_programme
from workflows.importing import run
from workflows.importing.archives import import_programme
from workflows.importing.demo import simulated_drafts
from workflows.importing.job import Options

SMALL = Design(sizes=(96, 96, 120), markers=200, first_year=2021)


def fill(workspace, design=SMALL, seed=0):
    """Import a simulated programme whose last cohort waits. Returns the simulation, which has the truth."""
    programme = simulate(design, seed)
    run.store(workspace, simulated_drafts(programme))
    return programme


@pytest.fixture
def empty(database):
    """The workspace of an empty programme, Main. Its path or URL is `empty.database.name`."""
    return ensure_programme(database, LocalOwner())


@pytest.fixture
def filled(empty):
    """Cohorts 2021 and 2022 decided and 2023 waiting, with five traits, families, checks and markers."""
    fill(empty)
    return empty


@pytest.fixture
def upload(empty, tmp_path):
    """`upload(name, text, **options)` imports a file with that text into `empty`, and returns its report."""

    def import_text(name, text, cohort=None, **options):
        options["hints"] = options.get("hints", Hints()).plus(Hints(cohort=cohort))
        (tmp_path / name).write_text(text, encoding="utf-8")
        return run.import_files(empty, [tmp_path / name], Options(**options))[0]

    return import_text


@pytest.fixture
def sheet(upload, empty):
    """Cohort 2024: six candidates in two families, and a check."""
    upload(
        "lines.csv",
        "line,cohort,family,is_check,yield,rust,class\n"
        "A,2024,F1,0,12,-1,red\nB,2024,F1,0,11,0.5,red\nC,2024,F1,0,9,2,white\n"
        "D,2024,F2,0,8,,white\nE,2024,F2,0,,-2,\nF,2024,F2,0,7,1,red\nStd,2024,,1,10,1,red\n",
    )
    return empty


@pytest.fixture
def moved():
    """`moved(workspace)` is a copy of the programme by way of an archive, in which every id is another."""
    numbers = count()

    def move(workspace):
        archive = BytesIO()
        export_programme(workspace, archive)
        archive.seek(0)
        return import_programme(
            workspace.database, LocalOwner(), archive, "moved.zip", f"Moved {next(numbers)}"
        )

    return move
