"""Adding the programme in an archive to a database."""

from typing import IO

from recommender.errors import UserError
from storage.archive.renumbering import copy_programme
from storage.archive.unpacking import ArchiveError, unpacked
from storage.database import Database, StorageError
from storage.queries import programmes
from storage.queries.programmes import Programme
from workflows.catalogue.cohorts import load_cohort
from workflows.core.workspace import LocalOwner, User, Workspace, list_programmes, named, require_admin
from workflows.selections.overview import overview

_IMPORTING = "import a programme"


def import_programme(database: Database, by: User, source: IO[bytes], file: str, name: str = "") -> Workspace:
    """Add it as a new programme, all or nothing: under `name`, or else under its own."""
    with database.read() as connection:
        require_admin(connection, by, _IMPORTING)
    with unpacked(source, file) as staged:
        (programme,) = list_programmes(staged, LocalOwner())
        _try_out(staged, programme, file)
        name = name.strip() or programme.name
        with database.write(alone=True) as target, staged.read() as rows:
            if named(programmes.list_programmes(target), name):
                raise UserError(f"There is a programme named {name} already. Give this one another name.")
            return Workspace.of(database, copy_programme(rows, programme, target, name), by)


def _try_out(staged: Database, programme: Programme, file: str) -> None:
    """Rows of the right types can still make no sense, and must not get to break the first page."""
    workspace = Workspace.of(staged, programme, LocalOwner())
    with workspace.change_data():
        pass  # A new revision, so that no cache takes this copy for the original.
    try:
        for cohort in overview(workspace):
            load_cohort(workspace, cohort.info.id)
    except StorageError:
        raise
    except (UserError, LookupError, TypeError, ValueError, AttributeError):
        raise ArchiveError(file, "has been edited, and its decisions cannot be read") from None
