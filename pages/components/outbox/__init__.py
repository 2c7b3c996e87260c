"""The server's end of the browser's outbox, which every deciding screen sends through."""

from dataclasses import asdict
from typing import Any

import streamlit as st

from pages.components import session
from pages.components.browser import mount, request_of
from recommender.errors import UserError
from storage.queries.selections import Selection
from workflows.core.workspace import LocalOwner, Workspace
from workflows.review.delivery import Receipt, database_key, deliver_all
from workflows.selections import log

# Only with `run_every` is Streamlit sure to run the page again for a tab whose server has restarted.
lasting_fragment = st.fragment(run_every="10m")


def courier() -> None:
    """Before every page: hand in what the browser still holds, and show what cannot be applied."""
    key = component_key("courier")
    with st.container(key="courier"):
        styles = ("browser/controls.css", "outbox/courier.css")
        mount("outbox/courier.js", styles, key, receive(request_of(key)))


def component_key(name: str) -> str:
    """With the person in it, so that on a shared computer nobody hands in another's decisions."""
    return f"{name}-{_person()}"


def receive(request: dict[str, Any]) -> dict[str, Any]:
    """Store the request's messages, and begin the reply."""
    receipt, trouble = Receipt(), ""
    try:
        receipt = deliver_all(session.database(), session.user(), request.get("events", []))
    except UserError as error:
        trouble = str(error)
    return asdict(receipt) | {
        "person": _person(),
        "database": database_key(session.database()),
        "answers": request.get("id"),
        "trouble": trouble,
    }


def follow(workspace: Workspace, selection: Selection) -> None:
    """In a fragment: draw the whole page again if its selection is finished, reopened, renamed or gone."""
    if selection not in log.list_selections(workspace, subject=selection.subject):
        st.rerun()


def _person() -> str:
    user = session.user()
    return "" if isinstance(user, LocalOwner) else user.login.encode().hex()
