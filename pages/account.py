"""For someone who has signed in: their password, and signing out."""

from functools import partial

import streamlit as st

from pages.components import session, text
from pages.components.once import once
from pages.server import gate
from pages.server.gate.policy import has_provider
from storage.queries.people import Person
from workflows.admin import signing_in


def render() -> None:
    person = session.user()
    assert isinstance(person, Person), "The page is listed only for those who have signed in"
    text.heading(person.name, f"Signed in as {person.login}. Your decisions are recorded under this name.")
    with st.container(width=440):
        gate.sign_out_button()
        if not has_provider():
            with st.form("password"), text.mendable():
                _change_password(person)


def _change_password(person: Person) -> None:
    text.subheading("Change your password")
    old = st.text_input("Present password", type="password", autocomplete="current-password")
    new = st.text_input(f"New password, {signing_in.SHORTEST_PASSWORD} characters or more", type="password")
    if st.form_submit_button("Change it and sign in again", width="stretch"):
        once(
            ("password", hash((old, new))),
            partial(signing_in.change_password, session.database(), person, old, new),
        )
        st.rerun()
