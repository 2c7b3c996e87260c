"""The desk for crosses: one cross on a card, and the plan beside it."""

from pages.components.browser import mount, request_of
from pages.components.outbox import component_key, follow, lasting_fragment, receive
from recommender.errors import UserError
from storage.queries.selections import Selection
from workflows.core.workspace import Workspace
from workflows.crossing.screen import cross_screen
from workflows.selections.cross_log import ParentPair

_STYLES = ("browser/controls.css", "browser/deciding.css", "desk/desk.css", "cross_desk/cross_desk.css")
_MOST_KEPT = 600


@lasting_fragment
def cross_desk(workspace: Workspace, plan: Selection, visit: str = "") -> None:
    """Another `visit` starts the desk afresh, with the best proposed cross on the card."""
    key = component_key(f"desk-{plan.uid}-{visit}")
    request = request_of(key)
    reply = receive(request)
    try:
        follow(workspace, plan)
        keep = [ParentPair(str(female), str(male)) for female, male in request.get("keep", [])[:_MOST_KEPT]]
        position, with_names = request.get("position"), bool(request.get("names"))
        reply["screen"] = cross_screen(workspace, plan, keep, position, with_names=with_names)
    except UserError as error:
        reply["trouble"] = str(error)
    mount("cross_desk/cross_desk.js", _STYLES, key, reply)
