"""The programmes in ../shared/data/decisions, through the product's own import and marker filters."""

from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from recommender.evaluation.cases import Case
from storage.database import Database
from workflows.catalogue.cohorts import find_cohort
from workflows.core.workspace import LocalOwner, Workspace, ensure_programme
from workflows.importing.run import import_files
from workflows.ranking.training import decided_inputs

SHARED = Path(__file__).parents[2] / "shared" / "data"
SCORED = {
    "soybean": range(2000, 2010),
    "potato": range(2017, 2020),
    "cassava": range(2017, 2020),
    "texas_maize": range(2003, 2010),
    "harvest_curves": range(2016, 2021),
    "simulated_wheat": range(2017, 2020),
}
"""The cohorts that the figures average over."""


def cases(programme: str) -> list[Case]:
    """The programme's scored cohorts, oldest first."""
    return [case(programme, year) for year in SCORED[programme]]


@cache
def case(programme: str, year: int) -> Case:
    """Any one cohort, with all earlier ones as history, as `breeders-eye replay` takes it."""
    workspace = _imported(programme)
    inputs, selected, _ = decided_inputs(workspace, find_cohort(workspace, str(year)))
    return Case(str(year), inputs.problem, selected)


@cache
def _imported(programme: str) -> Workspace:
    workspace = ensure_programme(Database(str(Path(_scratch().name) / f"{programme}.db")), LocalOwner())
    import_files(workspace, sorted((SHARED / "decisions" / programme).glob("*.csv*")))
    return workspace


@cache
def _scratch() -> TemporaryDirectory[str]:
    return TemporaryDirectory(ignore_cleanup_errors=True)
