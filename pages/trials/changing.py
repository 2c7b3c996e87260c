"""Buttons by which the breeder has a say in a trait's trials."""

import streamlit as st

from pages.components import text
from workflows.core.workspace import Workspace
from workflows.trials.results import TrialResults
from workflows.trials.screening import TrialChanges, change_trials, predictions_left_behind


def button(
    workspace: Workspace,
    results: TrialResults,
    label: str,
    changes: TrialChanges,
    done: str,
    *,
    place: str = "",
    disabled: bool = False,
) -> None:
    """Its key names the change, so that a late click cannot land on another plot or trial."""
    key = f"{place} {results.choice.trait} {changes}"
    if st.button(label, key=key, disabled=disabled or not workspace.may_decide):
        apply(workspace, results, changes, done)


def apply(workspace: Workspace, results: TrialResults, changes: TrialChanges, done: str) -> None:
    with text.mendable():
        change_trials(workspace, results.choice.trait, changes)
        behind = predictions_left_behind(workspace, results.choice.trait, changes)
        text.tell_after_rerun(f"{done} {behind}".strip())
        st.rerun()
