"""What a browser tab is working on: the database, the programme, the breeder and the selection.

The choice is kept in the address too, so that a reload or a bookmark comes back to it.
"""

import os

import streamlit as st

from pages.components import text
from pages.server.gate.policy import database as database
from storage.queries.programmes import Programme
from storage.queries.selections import Selection
from workflows.core.workspace import (
    UNNAMED_BREEDER,
    LocalOwner,
    User,
    Workspace,
    ensure_programme,
    last_used,
    list_programmes,
)
from workflows.selections import log


def user() -> User:
    """Whom the gate has let in."""
    admitted: User = st.session_state["user"]
    return admitted


def programmes() -> list[Programme]:
    """Those that the user may see."""
    return list_programmes(database(), user())


def find_workspace() -> Workspace | None:
    """The tab's programme, or None while the database has none."""
    known = programmes()
    wanted = recall("programme") or os.environ.get("BREEDERS_EYE_PROGRAMME")
    programme = next((each for each in known if each.name == wanted), None)
    if programme is None:
        holding = (each for each in known if _named_selection(Workspace.of(database(), each, user())))
        programme = next(holding, None) or last_used(database(), known)
    if programme is None:
        return None
    workspace = Workspace.of(database(), programme, user())
    selection = find_selection(workspace)
    keep(programme=programme.name, **(_address_of(selection) if selection else {}))
    if workspace.signed_in:
        return workspace
    breeder = st.session_state.get("breeder") or (selection and selection.breeder) or UNNAMED_BREEDER
    return Workspace.of(database(), programme, LocalOwner(breeder))


def workspace() -> Workspace:
    """The tab's programme. Without one, the page ends here with the way to get one."""
    found = find_workspace()
    if found is None:
        dead_end("There is no data yet.", "upload", "Upload your lines")
        st.stop()
    return found


def deciding_workspace() -> Workspace:
    """`workspace`, for a page that is only there to change things. For a viewer it ends here."""
    found = workspace()
    if not found.may_decide:
        dead_end(f"You may view {found.programme.name} but not change it.", "home", "Back to the cohorts")
        st.stop()
    return found


def real_workspace(name: str | None = None) -> Workspace:
    """Where uploads go: the programme named, else the tab's, but never a simulated one. It is made if new."""
    found = find_workspace()
    if name or found is None or found.programme.simulated:
        found = ensure_programme(database(), found.actor if found else user(), name)
        choose_programme(found.programme)
    return found


def selection() -> tuple[Workspace, Selection]:
    """The tab's selection. Without one, the page ends here with the way to start one."""
    current = workspace()
    found = find_selection(current)
    if found is None:
        gone = "The selection that this tab had open is no longer here."
        why = gone if recall("selection") else "No selection has been started yet."
        dead_end(why, "home", "Choose a cohort")
        st.stop()
    return current, found


def choose_programme(programme: Programme) -> None:
    if programme.name != recall("programme"):
        keep(programme=programme.name, selection="", uid="", cohort="")


def choose_selection(chosen: Selection) -> None:
    keep(**_address_of(chosen), cohort="")
    if chosen.breeder:
        st.session_state["breeder"] = chosen.breeder


def link(page: str, label: str, **query: list[str]) -> None:
    """A link to the page with that address, as `app.py` lists it."""
    st.page_link(
        st.session_state["pages"][page],
        label=label,
        icon=":material/arrow_forward:",
        query_params=query or None,
    )


def go(page: str) -> None:
    st.switch_page(st.session_state["pages"][page])


def dead_end(why: str, page: str, label: str) -> None:
    """What an empty page shows: why it is empty, and where to go next."""
    text.message(why)
    link(page, label)


def find_selection(workspace: Workspace) -> Selection | None:
    """A tab that has had a selection open never moves to another by itself."""
    if recall("selection"):
        return _named_selection(workspace)
    # In a team, the selection that was worked on last is usually a colleague's.
    known = log.list_selections(workspace) if workspace.signed_in else []
    own = (each for each in reversed(known) if each.breeder == workspace.user and not each.finished_at)
    return next(own, None) or log.last_worked_on(workspace)


def _named_selection(workspace: Workspace) -> Selection | None:
    number, uid = recall("selection"), recall("uid") or ""
    known = log.list_selections(workspace)
    return next((each for each in known if str(each.id) == number and each.uid.startswith(uid)), None)


def _address_of(selection: Selection) -> dict[str, str]:
    # After a restore, or in another database, the number alone may be another selection's.
    return {"selection": str(selection.id), "uid": selection.uid[:8]}


def recall(name: str) -> str | None:
    recalled: str | None = st.session_state.get(f"chosen {name}", st.query_params.get(name))
    return recalled


def keep(**place: str) -> None:
    """Remember these choices for the tab, and in its address, for `recall`."""
    st.session_state.update({f"chosen {name}": value for name, value in place.items()})
    if any(st.query_params.get(name, "") != value for name, value in place.items()):
        st.query_params.update(place)
