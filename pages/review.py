"""The review screen."""

import streamlit as st

from pages.components import session, text
from pages.components.desk import desk
from pages.components.selection_bar import selection_name
from pages.components.settings_form import expert_settings, main_settings
from storage.queries.cohort_data import CohortData
from storage.queries.selections import Selection
from workflows.catalogue.cohorts import load_cohort
from workflows.core.workspace import Workspace
from workflows.selections import log, scales


def render() -> None:
    workspace, selection = session.selection()
    cohort = load_cohort(workspace, selection.cohort_id)
    with st.container(horizontal=True, vertical_alignment="center"):
        text.heading(selection_name(cohort, selection), programme=workspace.programme)
        changeable = workspace.may_decide and not selection.finished_at
        if not workspace.may_decide:
            st.badge("You may only view", icon=":material/visibility:", color="gray")
        elif selection.finished_at:
            if st.button("Reopen to change", icon=":material/lock_open:"):
                log.reopen(workspace, selection)
                st.rerun()
        elif st.button("Settings", icon=":material/tune:"):
            _settings(workspace, cohort, selection)
        if st.button("Finish and export" if changeable else "Export", icon=":material/download:"):
            session.go("finish")
    desk(workspace, selection, st.session_state.get("visit", 0))


@st.dialog("Settings")
def _settings(workspace: Workspace, cohort: CohortData, selection: Selection) -> None:
    now = log.load(workspace, selection.id).settings
    changes = main_settings(cohort.info, now)
    if checks := scales.checks(cohort):
        changes["against_check"] = st.selectbox(
            "Show traits against a check",
            checks,
            index=checks.index(now.against_check) if now.against_check in checks else None,
            placeholder="No, as values",
            help="As a percentage of the check, or as a difference for values that lie around zero.",
        )
    changes |= expert_settings(workspace, now, selection.breeder)
    if st.button("Save", type="primary", width="stretch"):
        with text.mendable():
            log.change_settings(workspace, selection, **changes)
            st.session_state["visit"] = st.session_state.get("visit", 0) + 1
            st.rerun()
