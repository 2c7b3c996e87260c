"""The next trial: designing it, its files for the field, and the way on from its harvest."""

from pathlib import Path

import streamlit as st

from pages.components import session, text
from pages.components.cohort_choice import choose_cohort
from pages.planting import designing, sown
from workflows.catalogue.cohorts import list_cohorts, load_cohort
from workflows.core.workspace import Workspace
from workflows.planting.entries import rows_to_test, usual_cohort
from workflows.planting.stored import designs_of
from workflows.selections import lists
from workflows.selections.state import State


def render() -> None:
    workspace = session.workspace()
    if not list_cohorts(workspace):
        session.dead_end("There are no lines to sow yet.", "upload", "Upload your lines")
        return
    st.html(Path(__file__).with_name("planting.css"))
    with st.container(horizontal=True, vertical_alignment="center"):
        heading = st.container(key="planting-heading")
        state = _choose_list(workspace)
    with heading:
        text.heading("Next trial", lists.described(workspace, state) if state else "", workspace.programme)
    stored = designs_of(workspace, state) if state else []
    if not (state and (stored or rows_to_test(load_cohort(workspace, state.selection.cohort_id), state))):
        why = "No line of this cohort has been accepted for another trial yet. A design is made of those."
        session.dead_end(why, "home", "Select some lines")
    elif stored and not designing.is_open(state, stored):
        sown.show(workspace, state, stored)
    elif workspace.may_decide:
        designing.show(workspace, state, stored)
    else:
        text.message("No trial has been designed for this list yet.")


def _choose_list(workspace: Workspace) -> State | None:
    """The cohort's list, unless the breeder asks for another of its selections."""
    every = lists.selections_of(workspace, choose_cohort(workspace, "planting", usual_cohort).id)
    final = lists.list_among(every, workspace.user)
    states = {each.selection.id: each for each in [*([final] if final else []), *every]}
    if len(states) < 2:
        return next(iter(states.values()), None)
    return states[
        st.selectbox(
            "List",
            list(states),
            format_func=lambda each: lists.titled(states[each].selection),
            label_visibility="collapsed",
            key=f"planting-list-{list(states)}",
            width=260,
        )
    ]
