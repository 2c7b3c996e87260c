"""Putting a design in the place of a stored one, whose field books may have been printed and sown."""

from recommender.errors import UserError
from storage.database import Connection
from storage.formats.words import some
from storage.queries import designs
from workflows.core.workspace import Workspace
from workflows.importing import plots
from workflows.importing.removal import remove_import_in
from workflows.planting.design import TrialDesign


def replacement(old: TrialDesign, new: TrialDesign) -> str:
    """What storing `new` in the place of `old` would mean. Nothing if their plots are the same."""
    if old.code == new.code:
        return ""
    return (
        f"This replaces the design of {old.title} (seed {old.request.seed}). Do not sow from its field "
        f"books and labels, whose ids begin with {old.code}. If it has been sown already, a harvest with "
        "those ids will still find its lines."
    )


def refuse_if_sown(workspace: Workspace, design: TrialDesign) -> None:
    with workspace.read() as connection:
        _refuse_if_sown(connection, design.import_id)


def make_way(workspace: Workspace, connection: Connection, new: TrialDesign, old: TrialDesign | None) -> None:
    """Within the change of data that stores `new`."""
    programme_id = workspace.programme.id
    standing = designs.list_designs(connection, programme_id)
    if old:
        record = next((each for each in standing if each.import_id == old.import_id), None)
        if record is None:
            raise UserError("The design that this one was to replace has gone meanwhile. Look at it again.")
        _refuse_if_sown(connection, record.import_id)
        designs.set_aside(connection, record)
        plots.replay(connection, programme_id)
    # The same code means the same lines in the same plots, so the new design takes over those ids.
    for each in designs.list_designs(connection, programme_id, unsown=True):
        if each.code == new.code:
            remove_import_in(workspace, connection, each.import_id)
    if any(each.code == new.code for each in designs.list_designs(connection, programme_id)):
        raise UserError(f"This design is stored already, as {new.code}. For another, change the seed.")


def _refuse_if_sown(connection: Connection, import_id: int) -> None:
    if files := designs.imports_sharing_plots(connection, import_id):
        raise UserError(
            f"The stored design has data, from import {some(files)}, so it cannot be randomised again. "
            "Add a further trial beside it (--add), or remove that data first."
        )
