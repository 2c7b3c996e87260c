"""A design on screen: what it is, the map of each field, and its seed."""

import streamlit as st

from pages.components import text
from workflows.core.workspace import Workspace
from workflows.exporting.design_files import map_on_screen
from workflows.exporting.field_books import seed_table
from workflows.planting.design import TrialDesign

_MOST_PLACES = 3_000
_MOST_LINES = 500


def summary(design: TrialDesign) -> None:
    if design.reason:
        text.message(f"Why this design: {design.reason}")
    text.paragraph(design.summary[0])
    if design.summary[1:]:
        text.paragraph("\n".join(design.summary[1:]), quiet=True)


def maps(workspace: Workspace, design: TrialDesign) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        view = st.segmented_control(
            "Show", ["Map", "Seed needs"], default="Map", required=True, label_visibility="collapsed"
        )
        site = 0
        if view == "Map" and len(design.fields) > 1:
            names = [each.site for each in design.fields]
            site = names.index(st.selectbox("Site", names, label_visibility="collapsed", width=220))
    if view != "Map":
        header, rows = seed_table(workspace, design)
        cells = [[f"{cell:,.10g}" if isinstance(cell, float) else cell for cell in row] for row in rows]
        text.table(
            [text.capital(name) for name in header], cells[:_MOST_LINES], numeric=range(1, len(header))
        )
        if len(rows) > _MOST_LINES:
            text.paragraph(
                f"The first {_MOST_LINES} by name. The downloads have all {len(rows):,}.", quiet=True
            )
    elif (field := design.fields[site]).shape.places > _MOST_PLACES:
        text.paragraph(f"{field.described} That is too many to draw here. The printable map has them all.")
    else:
        st.html(map_on_screen(workspace, design, field))
