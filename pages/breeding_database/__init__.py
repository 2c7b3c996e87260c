"""Pulling from a breeding database: connect, choose studies, look over the preview, and import."""

from datetime import datetime
from functools import partial

import streamlit as st

from pages.breeding_database import choosing, preview
from pages.components import servers, session, text
from pages.components.importing import cards, steps
from storage.brapi.access import Access
from storage.brapi.client import Client
from workflows.core.wording import counted
from workflows.core.workspace import is_admin
from workflows.importing.pulling import fetching
from workflows.importing.pulling.fetching import Fetched, PullRequest, ServerContents
from workflows.importing.pulling.servers import remove_address

_JOB = "pull"
_WAITING = "pull waiting"
_BROWSED = "server contents"


def render() -> None:
    st.html(cards.STYLE)
    real, into = steps.destination()
    text.heading(
        "Breeding database",
        f"{into}Pull trials, pedigrees and markers from a BrAPI server. Nothing is stored until you say so.",
    )
    result = servers.follow(_JOB, "The pull was cancelled. Nothing was stored.")
    if isinstance(result, Fetched):
        st.session_state[_WAITING] = preview.PullTray(result)
    elif result:
        st.session_state[_BROWSED] = result
    if servers.is_running(_JOB):
        return
    if _WAITING in st.session_state:
        preview.show(st.session_state[_WAITING], _close_preview)
        return
    if steps.imported(real, "pulled"):
        st.divider()

    left, right = st.columns([2, 3], gap="large")
    with left, st.container(border=True):
        text.subheading("Connect")
        address = servers.choose_address("pull server")
        if address is not None:
            _connect(address, (fetching.earlier_pulls(real) if real else {}).get(address))
    with right, st.container(border=True):
        browsed, contents = st.session_state.get(_BROWSED, (None, None))
        if (access := servers.signed_in(address or "")) and browsed == address:
            if request := choosing.show(access.address, contents):
                with text.mendable():
                    _pull(access, request)
        else:
            _welcome()


def _connect(address: str, earlier: tuple[PullRequest, datetime] | None) -> None:
    with st.form(f"connect {address}", border=False):
        typed = servers.sign_in_fields("pull", address)
        if earlier:
            request, at = earlier
            held = [
                counted(len(request.studies), "study", "studies"),
                counted(len(request.marker_sets or ()), "marker set"),
            ]
            text.paragraph(f"Pulled from here: {' and '.join(held)}, last changed on {at:%d %b %Y}.")
        with st.container(horizontal=True):
            again = earlier and st.form_submit_button("Pull again", type="primary", icon=":material/sync:")
            browse = st.form_submit_button(
                "Show its studies" if servers.signed_in(address) else "Connect",
                type="secondary" if earlier or servers.signed_in(address) else "primary",
                key=f"browse {address}",
            )
    with text.mendable():
        if again and earlier:
            _pull(typed.access(), earlier[0])
        elif browse:
            servers.start(_JOB, typed.access(), _browse)
        with st.container(horizontal=True):
            if servers.signed_in(address):
                st.button("Disconnect", type="tertiary", on_click=servers.sign_out, args=[address])
            if address and is_admin(session.user()) and st.button("Remove this address", type="tertiary"):
                remove_address(session.database(), session.user(), address)
                servers.sign_out(address)
                text.tell_after_rerun("The address was removed. What was pulled from it stays.", "info")
                st.rerun()


def _close_preview() -> None:
    st.session_state.pop(_WAITING, None)


def _browse(client: Client) -> tuple[str, ServerContents]:
    return client.address, fetching.browse(client)


def _pull(access: Access, request: PullRequest) -> None:
    st.session_state.pop("pulled", None)
    servers.start(_JOB, access, partial(fetching.fetch, request=request))


def _welcome() -> None:
    text.subheading("What you can pull")
    for words in (
        "Studies come with their plots, traits and units, checks and parents. Breedbase, T3, BMS, EBS and "
        "DeltaBreed all speak BrAPI.",
        "If your markers are on a second server, such as Gigwa, connect to that after the studies.",
        "Pull again whenever the database has changed. You see what is different, nothing doubles, and your "
        "decisions stay. To send your list back, go to Export.",
    ):
        text.paragraph(words)
    text.paragraph(
        "Only the address that you give is contacted. Your password or token is never stored.", quiet=True
    )
