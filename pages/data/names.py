"""Marker samples against lines: what matched, what did not, and settling it."""

from functools import partial

import streamlit as st

from pages.components import text
from pages.components.importing import names
from storage.formats.out.tables import csv_bytes
from storage.formats.words import some
from workflows.core.workspace import Workspace
from workflows.importing import naming


def show(workspace: Workspace) -> None:
    found = naming.compare_names(workspace)
    text.figures(
        {
            "Samples without a line": f"{len(found.unmatched):,}",
            "Lines without a sample": f"{len(found.ungenotyped):,}",
            "Matched despite the spelling": f"{len(found.respelt):,}",
        }
    )
    settle = partial(naming.settle, workspace) if workspace.may_decide else None
    left, right = st.columns(2, gap="large")
    with left:
        text.subheading("Samples without a line")
        if found.unmatched and found.ungenotyped:
            names.unmatched("samples", found.unmatched, found.ungenotyped, settle)
        elif found.unmatched:
            text.paragraph(f"Every line has its sample, so these are extra: {some(found.unmatched, 20)}.")
        else:
            text.paragraph("None: every marker sample belongs to a line.")
    with right:
        text.subheading("Matched despite the spelling")
        if found.respelt:
            names.respelt("samples", found.respelt, settle)
        else:
            text.paragraph("None.")
    if found.rows:
        st.download_button(
            "Download these lists",
            partial(csv_bytes, naming.NAME_COLUMNS, found.rows),
            "names.csv",
            "text/csv",
            icon=":material/download:",
        )
