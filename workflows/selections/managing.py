"""Renaming and deleting a selection."""

from recommender.errors import UserError
from storage import array_files
from storage.backups import BackupReason
from storage.database import Connection
from storage.queries import selections
from storage.queries.selections import Selection
from workflows.core.wording import counted
from workflows.core.workspace import Workspace, require_admin
from workflows.selections import lists, log
from workflows.selections.state import State


def rename(workspace: Workspace, selection: Selection, name: str) -> None:
    with workspace.write() as connection:
        known = log.lock_cohort(workspace, connection, selection.cohort_id)
        _require_owner(workspace, connection, log.Writer(workspace, connection, selection.id).state, "rename")
        others = [each for each in known if each.id != selection.id]
        selections.set_name(connection, selection.id, log.checked_name(name, others))


def losses(workspace: Workspace, state: State) -> list[str]:
    """What deleting the selection would do, in sentences. One that cannot be deleted is refused."""
    selection, states = state.selection, lists.selections_of(workspace, state.selection.cohort_id)
    if selection.import_id:
        raise UserError(f"{selection.name} came with a file. To take them out, remove that import.")
    for meeting in states:
        if selection.id in meeting.joins:
            raise UserError(f"{meeting.selection.name} rests on {selection.name}. Delete the meeting first.")
    decided = sum(count for verdict, count in state.counts.items() if verdict)
    said = [f"{lists.titled(selection)} will go, with its {counted(decided, 'decision')} and its notes."]
    if state.finished and decided:
        said.append(
            "Later cohorts will no longer learn from it. Lines that were carried on stay where they are."
        )
    before = lists.list_among(states, workspace.user)
    after = lists.list_among([each for each in states if each.selection.id != selection.id], workspace.user)
    if after and after is not before:
        said.append(f"The cohort's list will be {lists.titled(after.selection)}.")
    return said


def delete(workspace: Workspace, shown: State) -> None:
    """After a backup, and only as long as the selection is as it was shown."""
    selection = shown.selection
    with workspace.write() as connection:
        log.lock_cohort(workspace, connection, selection.cohort_id)
        state = log.Writer(workspace, connection, selection.id).state
        _require_owner(workspace, connection, state, "delete")
        if state.position != shown.position:
            raise UserError(f"{selection.name} has just changed, and was not deleted. Look at it again.")
        losses(workspace, state)
        workspace.database.back_up(BackupReason.DELETION)
        selections.delete_selection(connection, selection.id)
    array_files.clear(workspace.database.url)


def _require_owner(workspace: Workspace, connection: Connection, state: State, doing: str) -> None:
    """The programme's lists belong to whoever started them."""
    if (state.selection.breeder or state.events[0].made_by) != workspace.user:
        require_admin(connection, workspace.actor, f"{doing} a colleague's selection")
