"""The server's end of the browser's outbox, which every deciding screen sends through."""

from typing import Any

import streamlit as st

from pages.components.browser import mount, request_of
from recommender.errors import UserError
from storage.queries.selections import Selection
from workflows.core.workspace import Workspace
from workflows.review.delivery import Receipt, deliver

# Only with `run_every` is Streamlit sure to run the page again for a tab whose server has restarted.
lasting_fragment = st.fragment(run_every="10m")


def outbox_name(workspace: Workspace, selection: Selection) -> str:
    """One a person, so that on a shared computer nobody hands in another's decisions. Part of every key."""
    person = workspace.signed_in
    return f"{selection.uid}-{person.login.encode().hex()}" if person else selection.uid


def courier(workspace: Workspace, selection: Selection) -> None:
    """On other pages, before reading the log: hand in what the browser still holds from the desk."""
    key = f"courier-{outbox_name(workspace, selection)}"
    with st.container(key="courier"):
        mount("outbox/courier.js", (), key, receive(workspace, selection, request_of(key)))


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
