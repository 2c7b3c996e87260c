"""Renaming and deleting a selection."""

from collections.abc import Callable

import streamlit as st

from pages.components import text
from workflows.core.workspace import Workspace
from workflows.selections import lists, managing
from workflows.selections.overview import CohortSummary
from workflows.selections.state import State


def labelled(cohorts: list[CohortSummary], wanted: Callable[[State], bool]) -> dict[int, tuple[str, State]]:
    """Selections by id, of the latest cohort first, each with a label that no other has."""
    return {
        state.selection.id: (f"{cohort.info.name} · {lists.titled(state.selection)}", state)
        for cohort in reversed(cohorts)
        for state in cohort.selections
        if wanted(state)
    }


def rename_or_delete(workspace: Workspace, cohorts: list[CohortSummary]) -> None:
    known = labelled(cohorts, lambda _: True)
    if not known:
        return
    turn = st.session_state.get("selections changed", 0)
    with st.expander("Rename or delete a selection", key=f"managing-{turn}"):
        chosen = st.selectbox(
            "Selection to change",
            list(known),
            index=None,
            format_func=lambda key: known[key][0],
            placeholder="Choose one",
            key=f"managed-{turn}",
        )
        if chosen is None:
            return
        state = known[chosen][1]
        with text.mendable():
            if done := _rename(workspace, state) or _delete(workspace, state):
                st.session_state["selections changed"] = turn + 1
                text.tell_after_rerun(done)
                st.rerun()


def _rename(workspace: Workspace, state: State) -> str:
    selection = state.selection
    with (
        st.form(f"rename-{selection.id}", border=False),
        st.container(horizontal=True, vertical_alignment="bottom"),
    ):
        name = st.text_input("New name", selection.name, max_chars=max(100, len(selection.name)))
        asked = st.form_submit_button("Rename")
    if not asked:
        return ""
    managing.rename(workspace, selection, name)
    return f"It is now called {name.strip()}."


def _delete(workspace: Workspace, state: State) -> str:
    if not st.toggle("Delete it", key=f"deleting-{state.selection.id}"):
        return ""
    text.message("\n".join([*managing.losses(workspace, state), "A backup is made first."]), "warning")
    # The key names the state that was described, so a click on an older description does nothing.
    if not st.button(
        "Delete this selection", icon=":material/delete:", key=f"delete-{state.selection.id}-{state.position}"
    ):
        return ""
    managing.delete(workspace, state)
    return f"Deleted {state.selection.name}."
