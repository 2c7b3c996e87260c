"""A table with accept, hold and reject on every row. Like the desk, it sends them through the outbox."""

from collections.abc import Callable

from pages.components.browser import mount, request_of
from pages.components.outbox import lasting_fragment, outbox_name, receive
from storage.queries.selections import Selection
from workflows.core.workspace import Workspace
from workflows.review.ballot import Ballot
from workflows.selections import log
from workflows.selections.state import State


@lasting_fragment
def ballot(
    workspace: Workspace,
    selection: Selection,
    content: Ballot,
    progress: Callable[[State], str],
    *,
    deciding: bool = True,
) -> None:
    """`progress` words how the selection stands. Without `deciding` there is no column of decisions."""
    key = f"ballot-{outbox_name(workspace, selection)}"
    request = request_of(key)
    reply = receive(workspace, selection, request)
    state = log.load(workspace, selection.id)
    reply["screen"] = content.page(state, request.get("tab"), int(request.get("page", 0))) | {
        "progress": progress(state),
        "deciding": deciding,
        "locked": state.finished or not workspace.may_decide,
    }
    mount("ballot/ballot.js", ("desk/desk.css", "ballot/ballot.css"), key, reply)
