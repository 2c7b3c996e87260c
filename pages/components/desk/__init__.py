"""The review desk: the one component through which decisions are made. Native widgets lose quick presses."""

from typing import Any

from pages.components.browser import mount, request_of
from pages.components.outbox import lasting_fragment, outbox_name, receive
from recommender.errors import UserError
from storage.queries.selections import Selection
from workflows.core.workspace import Workspace
from workflows.review.screen import PAGE, View, screen


@lasting_fragment
def desk(workspace: Workspace, selection: Selection, visit: int = 0) -> None:
    """Another `visit` starts the desk afresh, with the best line on the card."""
    key = f"desk-{outbox_name(workspace, selection)}-{visit}"
    request = request_of(key)
    reply = receive(workspace, selection, request)
    try:
        reply["screen"] = screen(workspace, selection, _view(request))
    except UserError as error:
        reply["trouble"] = str(error)
    mount("desk/desk.js", ("desk/desk.css",), key, reply)


def _view(request: dict[str, Any]) -> View:
    return View(
        tab=str(request.get("tab", "next")),
        query=str(request.get("query", "")),
        rows=int(request.get("rows", PAGE)),
        keep=tuple(map(int, request.get("keep", ()))),
        position=request.get("position"),
    )
