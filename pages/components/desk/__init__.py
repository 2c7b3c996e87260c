"""The review desk: the one component through which decisions are made. Native widgets lose quick presses."""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import streamlit as st

from recommender.errors import UserError
from storage.queries.selections import Selection
from workflows.core.workspace import Workspace
from workflows.review.delivery import Receipt, deliver
from workflows.review.screen import PAGE, View, screen

FOLDER = Path(__file__).parent
# There is no build step: the files of a component are joined into one module, and share its scope.
DESK = (
    "dom.js",
    "outbox.js",
    "lines.js",
    "progress.js",
    "card.js",
    "table.js",
    "notes.js",
    "desk.js",
    "desk.css",
)
COURIER = ("dom.js", "outbox.js", "courier.js")

# Only with `run_every` is Streamlit sure to run the page again for a tab whose server has restarted.
lasting_fragment = st.fragment(run_every="10m")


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
    mount("desk", DESK, key, reply)


def outbox_name(workspace: Workspace, selection: Selection) -> str:
    """One a person, so that on a shared computer nobody hands in another's decisions. Part of every key."""
    person = workspace.signed_in
    return f"{selection.uid}-{person.login.encode().hex()}" if person else selection.uid


def courier(workspace: Workspace, selection: Selection) -> None:
    """On other pages, before reading the log: hand in what the browser still holds from the desk."""
    key = f"courier-{outbox_name(workspace, selection)}"
    with st.container(key="courier"):
        mount("courier", COURIER, key, receive(workspace, selection, request_of(key)))


def request_of(key: str) -> dict[str, Any]:
    return dict(st.session_state.get(key, {}).get("request") or {})


def _view(request: dict[str, Any]) -> View:
    return View(
        tab=str(request.get("tab", "next")),
        query=str(request.get("query", "")),
        rows=int(request.get("rows", PAGE)),
        keep=tuple(map(int, request.get("keep", ()))),
        position=request.get("position"),
    )


def receive(workspace: Workspace, selection: Selection, request: dict[str, Any]) -> dict[str, Any]:
    receipt, trouble = Receipt(), ""
    try:
        receipt = deliver(workspace, selection, request.get("events", []))
    except UserError as error:
        trouble = str(error)
    return {
        "outbox": outbox_name(workspace, selection),
        "answers": request.get("id"),
        "stored": receipt.stored,
        "refused": receipt.refused,
        "trouble": trouble,
    }


def mount(name: str, files: tuple[str, ...], key: str, data: dict[str, Any]) -> None:
    component: Callable[..., object] = st.components.v2.component(
        name, js=_joined(files, ".js"), css=_joined(files, ".css") or None
    )
    component(key=key, data=data, on_request_change=lambda: None)


@cache
def _joined(files: tuple[str, ...], suffix: str) -> str:
    return "\n".join((FOLDER / name).read_text(encoding="utf-8") for name in files if name.endswith(suffix))
