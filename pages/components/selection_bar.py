"""What opens every page about the tab's selection."""

from dataclasses import dataclass
from functools import cached_property

import streamlit as st

from pages.components import session, text
from storage.queries.cohort_data import CohortData
from storage.queries.selections import Selection
from workflows.catalogue.cohorts import load_cohort
from workflows.core.workspace import Workspace
from workflows.selections import lists, log
from workflows.selections.state import State


@dataclass(frozen=True)
class OpenSelection:
    workspace: Workspace
    cohort: CohortData
    state: State

    @property
    def selection(self) -> Selection:
        return self.state.selection

    @cached_property
    def may_change(self) -> bool:
        return not self.state.finished and self.workspace.may_decide


def selection_name(workspace: Workspace, cohort: CohortData, selection: Selection) -> str:
    name = selection.name if selection.breeder in (None, workspace.user) else lists.titled(selection)
    return f"Cohort {cohort.info.name} · {name}"


def open_selection(title: str, purpose: str) -> OpenSelection:
    """Draw the page's heading and load the selection."""
    workspace, selection = session.selection()
    cohort = load_cohort(workspace, selection.cohort_id)
    text.heading(title, f"{selection_name(workspace, cohort, selection)}. {purpose}", workspace.programme)
    return OpenSelection(workspace, cohort, log.load(workspace, selection.id))


def say_why_locked(opened: OpenSelection) -> None:
    """Nothing, for a selection that the user may change."""
    if not opened.workspace.may_decide:
        text.message("You may view this programme but not change it.")
    elif opened.state.finished:
        with st.container(horizontal=True, vertical_alignment="center"):
            text.message("This selection is finished.")
            if st.button("Reopen to change", icon=":material/lock_open:"):
                log.reopen(opened.workspace, opened.selection)
                st.rerun()


def export_button(opened: OpenSelection) -> None:
    label = "Finish and export" if opened.may_change else "Export"
    if st.button(label, type="primary", icon=":material/download:"):
        session.go("finish")
