"""The review desk: one line on a card, and a table of the others. Native widgets lose quick presses."""

from pathlib import Path
from typing import Any

import streamlit as st

from pages.components.browser import mount, request_of
from pages.components.outbox import component_key, follow, lasting_fragment, receive
from recommender.errors import UserError
from storage.queries.selections import Selection
from workflows.core.workspace import Workspace
from workflows.review.screen import PAGE, View, screen
from workflows.selections import offers
from workflows.selections.settings import Limit

PAGE_STYLE = Path(__file__).with_name("page.css")
_STYLES = ("browser/controls.css", "browser/deciding.css", "desk/desk.css")


@lasting_fragment
def desk(workspace: Workspace, selection: Selection, visit: int = 0) -> None:
    """Another `visit` starts the desk afresh, with the best line on the card."""
    key = component_key(f"desk-{selection.uid}-{visit}")
    request = request_of(key)
    reply = receive(request)
    reply["recordOpened"] = _pass_on_record(request)
    try:
        follow(workspace, selection)
        reply |= _answer_offer(workspace, selection, request.get("offer") or {})
        reply["screen"] = screen(workspace, selection, _view(request))
    except UserError as error:
        reply["trouble"] = str(error)
    mount("desk/desk.js", _STYLES, key, reply)


def record_asked_for() -> str | None:
    """Once, the name of the line whose record the breeder wants."""
    name: str | None = st.session_state.pop("record wanted", None)
    return name


def _pass_on_record(request: dict[str, Any]) -> str | None:
    """The page opens the record, since a dialog opened here would close at the desk's next request."""
    asked = request.get("record") or {}
    if asked and asked["id"] != st.session_state.get("record opened"):
        st.session_state.update({"record opened": asked["id"], "record wanted": str(asked["name"])})
        st.rerun()
    return asked.get("id")


def _answer_offer(workspace: Workspace, selection: Selection, answer: dict[str, Any]) -> dict[str, Any]:
    """Once only, since the request is still there at later runs, when the limit may have been removed."""
    if answer and answer["id"] != st.session_state.get("offer answered", {}).get("offerAnswered"):
        trait, outcome = str(answer["trait"]), ""
        ends = (None if answer[end] is None else float(answer[end]) for end in ("minimum", "maximum"))
        try:
            if answer["take"]:
                offers.take_limit(workspace, selection, Limit(trait, next(ends), next(ends)))
                outcome = f"Limit set on {trait}. You can change or remove it under Limits."
            else:
                offers.decline_limit(workspace, selection, trait)
        except UserError as error:
            outcome = str(error)
        st.session_state["offer answered"] = {"offerAnswered": answer["id"], "offerOutcome": outcome}
    return dict(st.session_state.get("offer answered", {}))


def _view(request: dict[str, Any]) -> View:
    return View(
        tab=str(request.get("tab", "next")),
        query=str(request.get("query", "")),
        rows=int(request.get("rows", PAGE)),
        keep=tuple(map(int, request.get("keep", ()))),
        position=request.get("position"),
    )
