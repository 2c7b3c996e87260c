"""Any line's record, with all years."""

import streamlit as st

from pages.components import record
from workflows.core.workspace import Workspace
from workflows.trials.record import line_record
from workflows.trials.results import TrialResults


def show(workspace: Workspace, results: TrialResults) -> None:
    name = st.selectbox(
        "Record of", results.table(used_only=False).index.tolist(), key="record of", width=320
    )
    record.show(workspace, line_record(workspace, name), "trials", results.choice.trait)
