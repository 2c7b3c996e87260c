"""The review screen."""

import streamlit as st

from pages.components import record, session, text
from pages.components.desk import PAGE_STYLE, desk, record_asked_for
from pages.components.selection_bar import selection_name
from pages.components.settings_form import settings_button
from workflows.catalogue.cohorts import load_cohort
from workflows.selections import lists, log


def render() -> None:
    workspace, selection = session.selection()
    cohort = load_cohort(workspace, selection.cohort_id)
    st.html(PAGE_STYLE)
    with st.container(horizontal=True, vertical_alignment="center", key="review-heading"):
        text.heading(selection_name(workspace, cohort, selection), programme=workspace.programme)
        changeable = workspace.may_decide and not selection.finished_at
        if not workspace.may_decide:
            st.badge("You may only view", icon=":material/visibility:", color="gray")
        elif selection.finished_at:
            if st.button("Reopen to change", icon=":material/lock_open:"):
                log.reopen(workspace, selection)
                st.rerun()
        else:
            if st.button("Limits", icon=":material/filter_alt:", key="to-limits"):
                session.go("limits")
            settings_button(workspace, selection)
        if st.button("Finish and export" if changeable else "Export", icon=":material/download:"):
            session.go("finish")
    # Always a container, so that the desk keeps its place and is not drawn anew.
    with st.container(key="replaced"):
        if replaced := lists.replaced_by_meeting(lists.selections_of(workspace, cohort.info.id), selection):
            text.message(replaced, "warning")
    desk(workspace, selection, st.session_state.get("visit", 0))
    if name := record_asked_for():
        record.open_for(workspace, cohort.info, [name])
