"""The sign-in gate. `admit` stands before every page, and `guard.Guard` before the whole server."""

import streamlit as st

from pages.components import text
from pages.server.gate import passwords, policy
from pages.server.gate.policy import Way
from workflows.admin import signing_in
from workflows.core.workspace import LocalOwner, User, is_admin, list_programmes


def admit() -> User | None:
    """Who is here. None once it has drawn why they cannot come in."""
    way, database = policy.way_in(), policy.database()
    if way == Way.OPEN:
        return LocalOwner()
    if way == Way.PROVIDER:
        person = signing_in.person_with_claims(database, st.user.to_dict())
    else:
        person = signing_in.person_with_cookie(database, st.context.cookies.get(passwords.COOKIE, ""))
    if person and (is_admin(person) or list_programmes(database, person)):
        return person
    with st.container(horizontal=True, horizontal_alignment="center"), st.container(width=440):
        st.space("large")
        with st.container(border=True):
            text.heading("Breeder's Eye")
            if person:
                text.message(f"{person.name}, you are in no programme yet. An administrator can add you.")
                sign_out_button()
            elif way == Way.PASSWORD:
                text.message("You are signed out.")
                _form_button("Sign in")
            elif st.user.is_logged_in:
                who = st.user.get("email") or "That account"
                text.message(
                    f"{who} is not on the list of people who may use this app, "
                    "or the address is not verified. Ask an administrator.",
                    "error",
                )
                sign_out_button()
            else:
                text.paragraph("Sign in with your organisation's account.")
                st.button("Sign in", type="primary", on_click=st.login, width="stretch")
    return None


def sign_out_button() -> None:
    if policy.has_provider():
        st.button("Sign out", on_click=st.logout, width="stretch")
    else:
        _form_button("Sign out")


def _form_button(label: str) -> None:
    # A real request, since only its answer can take the cookie away.
    st.html(f'<form method="post" class="be-form"><button>{label}</button></form>')
