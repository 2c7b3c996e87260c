"""Taking a whole programme to another machine or database."""

from typing import IO

from storage.archive.packing import pack
from workflows.core.workspace import Workspace


def export_programme(workspace: Workspace, target: IO[bytes]) -> None:
    """It holds more than any screen shows, such as every marker call, so viewers cannot have it."""
    with workspace.read() as connection:
        workspace.require_decider(connection)
        pack(connection, workspace.programme, target)
