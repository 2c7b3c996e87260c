"""Marker samples against lines: what matched, what did not, and settling it one file at a time."""

from collections.abc import Mapping
from functools import partial

import streamlit as st

from pages.components import downloads, text
from pages.components.importing import names
from recommender.errors import UserError
from storage.formats.out.tables import csv_bytes
from storage.formats.words import some
from storage.queries.markers import PanelInfo
from workflows.core.workspace import Workspace
from workflows.importing.markers import naming


def show(workspace: Workspace) -> None:
    found = naming.compare_names(workspace)
    text.figures(
        {
            "Samples without a line": f"{sum(len(each.unmatched) for each in found.files.values()):,}",
            "Lines without a sample": f"{len(found.ungenotyped):,}",
            "Matched despite the spelling": f"{sum(len(each.respelt) for each in found.files.values()):,}",
        }
    )
    if not found.files:
        text.paragraph("No markers have been imported, so there are no samples to match.")
        return
    panel = _file(found)
    own, key = found.files[panel], f"samples {panel.import_id}"
    settle = partial(_settle, workspace, panel) if workspace.may_decide else None
    left, right = st.columns(2, gap="large")
    with left:
        text.subheading("Samples without a line")
        if own.unmatched and found.ungenotyped:
            names.unmatched(key, own.unmatched, found.ungenotyped, settle)
        elif own.unmatched:
            text.paragraph(f"Every line has its sample, so these are extra: {some(own.unmatched, 20)}.")
        else:
            text.paragraph("None: every sample of this file belongs to a line.")
    with right:
        text.subheading("Matched despite the spelling")
        if own.respelt:
            names.respelt(key, own.respelt, settle)
        else:
            text.paragraph("None.")
    if settle:
        _any_sample(workspace, panel, found, key)
    if found.rows:
        downloads.button(
            "Download these lists",
            partial(csv_bytes, naming.NAME_COLUMNS, found.rows),
            "names.csv",
            "text/csv",
            icon=":material/download:",
        )


def _file(found: naming.Names) -> PanelInfo:
    """The one to work on: at first the latest with something to settle."""
    panels = {panel.import_id: panel for panel in found.files}
    if len(panels) == 1:
        return next(iter(found.files))
    if st.session_state.get("names file") not in panels:
        waiting = [panel.import_id for panel, own in found.files.items() if own.unmatched]
        st.session_state["names file"] = (waiting or list(panels))[-1]
    number = st.selectbox(
        "Marker file",
        list(panels),
        format_func=lambda number: f"{panels[number].file_name} (import {number})",
        key="names file",
        help="A match holds for this file's sample alone, since labs use their tube names again.",
        width=440,
    )
    return panels[number]


def _any_sample(workspace: Workspace, panel: PanelInfo, found: naming.Names, key: str) -> None:
    own = found.files[panel]
    with (
        st.expander("Correct a mix-up: give any sample to any line"),
        st.container(horizontal=True, vertical_alignment="bottom"),
    ):
        samples = sorted([*own.line_of, *own.unmatched])
        name = st.selectbox("Sample", samples, None, key=f"{key} any", placeholder="Type to search")
        line = st.selectbox(
            "belongs to", found.listed, None, key=f"{key} {name}", placeholder="Type to search"
        )
        for label, target, ready in (
            ("Give it this line", line, line),
            ("Give it no line", None, name in own.line_of),
        ):
            st.button(
                label,
                disabled=not (name and ready),
                on_click=_settle,
                args=[workspace, panel, {name: target}],
            )


def _settle(workspace: Workspace, panel: PanelInfo, line_of: Mapping[str, str | None]) -> None:
    try:
        done = naming.settle(workspace, line_of, panel.import_id)
    except UserError as error:
        text.tell_after_rerun(str(error), "error")
    else:
        text.tell_after_rerun(done[0] if len(done) == 1 else f"{len(done):,} samples have their lines.")
