"""For administrators: who may sign in, and what each may do."""

from dataclasses import dataclass, field

import streamlit as st

from pages.components import session, text
from pages.components.once import once
from pages.server.gate.policy import has_provider
from storage.queries.people import Person, Role
from storage.queries.programmes import Programme
from workflows.admin import signing_in, team
from workflows.admin.team import Member

RIGHTS = {None: "No access", Role.VIEW: "May only view", Role.DECIDE: "May decide"}


@dataclass
class _Visit:
    """What outlasts a run. A second click can end a run between an action and the showing of its result."""

    passwords: dict[str, str] = field(default_factory=dict)
    """By login, until the administrator puts them away."""
    added: int = 0

    def put_away(self, login: str) -> None:
        self.passwords.pop(login, None)


def render() -> None:
    members = team.list_members(session.database(), session.user())
    visit = st.session_state.setdefault("people visit", _Visit())
    text.heading("People", "Only those listed here can sign in.")
    left, right = st.columns([3, 2], gap="large")
    with left:
        above = st.container()
        text.table(
            ["Name", "Login", "Rights"],
            [[each.person.name, each.person.login, each.rights] for each in members],
        )
        others = {each.person.login: each for each in members if each.person != session.user()}
        names = {login: f"{each.person.name} ({login})" for login, each in others.items()}
        chosen = st.selectbox(
            "Change someone",
            list(others),
            index=None,
            format_func=names.__getitem__,
            placeholder="Choose a colleague",
            key="colleague",
        )
        if chosen:
            with st.container(border=True), text.mendable():
                _change(others[chosen], visit)
                # Beside the button that gave it: under a long list, the top of the page is out of sight.
                _show_password(chosen, visit)
        with above:
            for login in sorted(visit.passwords.keys() - {chosen}):
                _show_password(login, visit)
    # A new key empties the form, so what was typed stays when it is refused.
    with right, st.form(f"add {visit.added}"), text.mendable():
        _add(visit)


def _show_password(login: str, visit: _Visit) -> None:
    if password := visit.passwords.get(login):
        text.message(f"The password for {login}, shown only this once: {password}", "warning")
        st.button("I have passed it on", f"passed {login}", on_click=visit.put_away, args=(login,))


def _add(visit: _Visit) -> None:
    database, by, with_password = session.database(), session.user(), not has_provider()
    text.subheading("Add someone")
    login = st.text_input("Login" if with_password else "Email address", max_chars=team.LONGEST_NAME)
    name = st.text_input("Name", max_chars=team.LONGEST_NAME, help="Their decisions are recorded under it.")
    programme = st.selectbox("Programme", session.programmes(), format_func=lambda each: each.label)
    role = st.radio("Rights", list(Role), format_func=RIGHTS.__getitem__, horizontal=True)

    def add() -> Person:
        roles: dict[Programme, Role] = {programme: role} if programme and role else {}
        person, password = signing_in.enrol(database, by, login, name, roles, with_password=with_password)
        if password:
            visit.passwords[person.login] = password
        visit.added += 1
        return person

    # The second click of a double click may find the form emptied already.
    if st.form_submit_button("Add", type="primary", width="stretch") and (login or name or not visit.added):
        text.tell_after_rerun(f"Added {once(('add', login, name), add).name}.")
        st.rerun()


def _change(member: Member, visit: _Visit) -> None:
    database, by, person = session.database(), session.user(), member.person
    # With the stored rights in the keys, the fields follow a change that was made elsewhere.
    admin = st.toggle(
        "Administrator",
        person.admin,
        key=f"admin {person.id} {person.admin}",
        help="Decides in every programme, and looks after people and backups.",
    )
    roles: dict[Programme, Role | None] = {}
    for programme in [] if admin else session.programmes():
        name, choice = st.columns(2, vertical_alignment="center")
        with name:
            text.paragraph(programme.label)
        held = member.roles.get(programme)
        roles[programme] = choice.selectbox(
            f"Rights in {text.spoken(programme.name)}",
            list(RIGHTS),
            index=list(RIGHTS).index(held),
            format_func=RIGHTS.__getitem__,
            key=f"role {person.id} {programme.id} {held}",
            label_visibility="collapsed",
        )

    def renew() -> None:
        visit.passwords[person.login] = signing_in.reset_password(database, by, person.login)

    with st.container(horizontal=True):
        saves = st.button("Save", type="primary")
        renews = not has_provider() and st.button("Give a new password")
        removes = st.button("Remove from the list…")
    if saves:
        team.set_rights(database, by, person.login, roles, admin)
        text.tell_after_rerun(f"Saved the rights of {person.name}.")
        st.rerun()
    if renews:
        once(("password", person), renew)
        st.rerun()
    if removes:
        _confirm_removal(person, visit)


# Not dismissible, since the second click of a double click lands beside it.
@st.dialog("Remove this person?", dismissible=False)
def _confirm_removal(person: Person, visit: _Visit) -> None:
    database, by = session.database(), session.user()
    text.paragraph(
        f"{person.name} ({person.login}) is signed out at once and can no longer sign in. "
        "Their decisions stay, under their name."
    )
    keep, remove = st.columns(2)
    if keep.button("Cancel", width="stretch"):
        st.rerun()
    if remove.button("Remove", type="primary", width="stretch"):
        with text.mendable():
            once(("remove", person), lambda: team.remove_person(database, by, person.login))
            visit.put_away(person.login)
            text.tell_after_rerun(f"Removed {person.name}. Their decisions stay.")
            st.rerun()
