"""For administrators: who may sign in, and what each may do."""

import streamlit as st

from pages.components import session, text
from pages.server.gate.policy import has_provider
from storage.queries.people import Person, Role
from workflows.admin import signing_in, team
from workflows.admin.team import Member

RIGHTS = {None: "No access", Role.VIEW: "May only view", Role.DECIDE: "May decide"}


def render() -> None:
    members = team.list_members(session.database(), session.user())
    text.heading("People", "Only those listed here can sign in.")
    left, right = st.columns([3, 2], gap="large")
    with left:
        text.table(
            ["Name", "Login", "Rights"],
            [[each.person.name, each.person.login, each.rights] for each in members],
        )
        others = {each.person.login: each for each in members if each.person != session.user()}
        chosen = st.selectbox(
            "Change someone",
            list(others),
            index=None,
            format_func=lambda login: f"{others[login].person.name} ({login})",
            placeholder="Choose a colleague",
        )
        if chosen:
            with st.container(border=True), text.mendable():
                _change(others[chosen])
    with right, st.form("add", clear_on_submit=True), text.mendable():
        _add()


def _add() -> None:
    text.subheading("Add someone")
    login = st.text_input("Email address" if has_provider() else "Login", max_chars=team.LONGEST_NAME)
    name = st.text_input("Name", max_chars=team.LONGEST_NAME, help="Their decisions are recorded under it.")
    programme = st.selectbox("Programme", session.programmes(), format_func=lambda each: each.label)
    role = st.radio("Rights", list(Role), format_func=RIGHTS.__getitem__, horizontal=True)
    if st.form_submit_button("Add", type="primary", width="stretch"):
        database, by = session.database(), session.user()
        person = team.add_person(database, by, login, name)
        team.set_rights(database, by, person.login, {programme: role} if programme else {})
        text.tell_after_rerun(f"Added {person.name}. {'' if has_provider() else _new_password(person)}")
        st.rerun()


def _change(member: Member) -> None:
    database, by, person = session.database(), session.user(), member.person
    admin = st.toggle(
        "Administrator",
        person.admin,
        key=f"admin {person.id}",
        help="Decides in every programme, and looks after people and backups.",
    )
    roles = {}
    for programme in [] if admin else session.programmes():
        name, choice = st.columns(2, vertical_alignment="center")
        with name:
            text.paragraph(programme.label)
        roles[programme] = choice.selectbox(
            "Rights in this programme",
            list(RIGHTS),
            index=list(RIGHTS).index(member.roles.get(programme)),
            format_func=RIGHTS.__getitem__,
            key=f"role {person.id} {programme.id}",
            label_visibility="collapsed",
        )
    with st.container(horizontal=True):
        if st.button("Save", type="primary"):
            team.set_rights(database, by, person.login, roles, admin)
            text.tell_after_rerun(f"Saved the rights of {person.name}.")
        elif not has_provider() and st.button("Give a new password"):
            text.tell_after_rerun(_new_password(person))
        elif st.button("Remove from the list"):
            team.remove_person(database, by, person.login)
            text.tell_after_rerun(f"Removed {person.name}. Their decisions stay.")
        else:
            return
    st.rerun()


def _new_password(person: Person) -> str:
    password = signing_in.reset_password(session.database(), session.user(), person.login)
    return f"The password for {person.login}, shown only this once: {password}"
