"""A table with accept, hold and reject on every row. Like the desk, it sends them through the outbox."""

from collections.abc import Callable

import streamlit as st

from pages.components.browser import mount, request_of
from pages.components.outbox import component_key, follow, lasting_fragment, receive
from recommender.errors import UserError
from storage.queries.selections import Selection
from workflows.core.workspace import Workspace
from workflows.review.ballot import Ballot
from workflows.selections import log
from workflows.selections.state import State

_STYLES = ("browser/controls.css", "browser/deciding.css", "ballot/ballot.css")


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
    key = component_key(f"ballot-{selection.uid}")
    request = request_of(key)
    reply = receive(request)
    try:
        follow(workspace, selection)
        state = log.load(workspace, selection.id)
        tab, number, position = request.get("tab"), int(request.get("page", 0)), request.get("position")
        page = content.page(workspace, state, tab, number, position)
        if page["outdated"] and request.get("regroup"):
            st.rerun()
        reply["screen"] = page | {"progress": progress(state), "deciding": deciding}
    except UserError as error:
        reply["trouble"] = str(error)
    mount("ballot/ballot.js", _STYLES, key, reply)
