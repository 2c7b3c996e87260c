"""Naming a breeding database, signing in to it, and following work with it.

Passwords and tokens stay in the tab's session on this side, and go when it ends.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import streamlit as st

from pages.components import session, text
from recommender.errors import UserError
from storage.brapi.access import Access, clean_address
from storage.brapi.client import Client
from storage.brapi.replies import RefusedError
from workflows.core.workspace import is_admin
from workflows.importing.pulling import servers
from workflows.importing.pulling.servers import ServerJob

_ANOTHER = "Another server…"


@dataclass(frozen=True, repr=False)
class TypedSignIn:
    """What was typed into the form."""

    address: str
    token: str
    user: str
    password: str
    timeout: float

    def access(self) -> Access:
        """With nothing typed, the tab's earlier sign-in. A new address is added."""
        if self.token and self.password:
            raise UserError("Give a password or a token, not both.")
        given = Access(self.address, self.token, self.user.strip(), self.password, self.timeout)
        add(given.address)
        earlier = _accesses().get(given.address)
        if earlier and not (given.token or given.password):
            given = replace(earlier, timeout=given.timeout)
        _accesses()[given.address] = given
        return given


def add(typed: str) -> None:
    """Make it the tab's server. Only an administrator may name a new one."""
    if (address := clean_address(typed)) not in servers.list_addresses(session.database()):
        servers.add_address(session.database(), session.user(), address)
    st.session_state["server in use"] = address


def choose_address(key: str) -> str | None:
    """One that has been added; "" where a new one is to be typed; None for someone who has none to use."""
    known, may_add = servers.list_addresses(session.database()), is_admin(session.user())
    if not (known or may_add):
        text.message("No breeding database has been added. An administrator can add its address here.")
        return None
    if not known:
        return ""
    last = st.session_state.get("server in use")
    options = known + [_ANOTHER] * may_add
    chosen: str = st.selectbox(
        "Server", options, known.index(last) if last in known else 0, key=f"{key} {known}"
    )
    return "" if chosen == _ANOTHER else chosen


def sign_in_fields(key: str, address: str) -> TypedSignIn:
    """Within a form. Each address has its own fields, so no server gets what was typed for another."""
    key, earlier = f"{key} {address}", _accesses().get(address)
    user = password = token = ""
    if not address:
        address = st.text_input(
            "Address",
            key=f"{key} address",
            placeholder="https://breedbase.example.org/brapi/v2",
            help="For BMS the crop comes before /brapi.",
        )
    if earlier:
        how = (
            f"as {earlier.user}"
            if earlier.user
            else "with a token"
            if earlier.token
            else "without signing in"
        )
        text.paragraph(f"Connected {how}.", quiet=True)
    else:
        left, right = st.columns(2)
        user = left.text_input("User name", key=f"{key} user", autocomplete="off")
        password = right.text_input("Password", key=f"{key} password", type="password", autocomplete="off")
        token = st.text_input(
            "Or paste a token",
            key=f"{key} token",
            type="password",
            autocomplete="off",
            help="EBS and DeltaBreed give one once you have signed in there. A public server needs neither.",
        )
    with st.expander("For a slow server"):
        seconds = int(earlier.timeout if earlier else Access.timeout)
        timeout = st.number_input(
            "Seconds to wait for a reply", 1, 3600, seconds, key=f"{key} timeout", width=220
        )
    return TypedSignIn(address, token, user, password, timeout)


def signed_in(address: str) -> Access | None:
    return _accesses().get(address)


def sign_out(address: str) -> None:
    _accesses().pop(address, None)


def start(name: str, access: Access, work: Callable[[Client], Any]) -> None:
    """`work` runs in another thread, and must not touch Streamlit."""
    if name not in _jobs():
        _jobs()[name] = access, ServerJob(servers.connect(session.database(), session.user(), access), work)
    st.rerun()


def is_running(name: str) -> bool:
    return name in _jobs()


def follow(name: str, cancelled: str) -> Any:
    """The result, once. Until then it shows progress, and gives None."""
    if name not in _jobs():
        return None
    access, job = _jobs()[name]
    if not job.wait(0.3):
        _progress(name, job, cancelled)
        return None
    del _jobs()[name]
    try:
        return job.result()
    except UserError as error:
        # The fields come back wherever another sign-in may help.
        refused = isinstance(error, RefusedError) and error.status in (200, 401, 403)
        if refused or not job.has_answered:
            sign_out(access.address)
        text.message(str(error), "error")
    return None


@st.fragment(run_every=0.5)
def _progress(name: str, job: ServerJob[Any], cancelled: str) -> None:
    if job.wait(0):
        st.rerun()
    with st.container(border=True, horizontal=True, vertical_alignment="center"):
        st.progress(job.share, job.progress)
        if st.button("Cancel", key=f"cancel {name}"):
            job.cancel()
            _jobs().pop(name, None)
            text.tell_after_rerun(cancelled, "info")
            st.rerun()


def _accesses() -> dict[str, Access]:
    found: dict[str, Access] = st.session_state.setdefault(f"server sign-ins of {session.user().name}", {})
    return found


def _jobs() -> dict[str, tuple[Access, ServerJob[Any]]]:
    found: dict[str, tuple[Access, ServerJob[Any]]] = st.session_state.setdefault("server jobs", {})
    return found
