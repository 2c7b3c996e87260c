from io import BytesIO
from itertools import count

import pytest

from tests.work import Work
from workflows.admin.archiving import export_programme
from workflows.core.workspace import LocalOwner
from workflows.importing.archives import import_programme


@pytest.fixture
def work():
    return Work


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
