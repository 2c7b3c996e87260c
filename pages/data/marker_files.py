"""The marker files side by side: their years, how they fit together, and where their markers lie."""

from functools import partial

import numpy as np
import plotly.graph_objects as go
import streamlit as st

from pages.components import charts, downloads, text
from pages.components.importing.controls import choice
from recommender.arrays import Bools
from storage.formats.out.tables import csv_bytes
from workflows.catalogue import quality
from workflows.catalogue.marker_files import set_years
from workflows.catalogue.marker_positions import chromosome_order
from workflows.catalogue.marker_years import file_years, known_years
from workflows.core.wording import counted
from workflows.core.workspace import Workspace

_SHOWN = 100
_MOST_CHROMOSOMES = 40
_BINS = 120


def fit(workspace: Workspace) -> None:
    text.subheading("How do the files fit together?")
    text.table(
        ["File", "Year", "Samples", "Markers", "In earlier files", "Alleles turned"],
        [
            [file, str(year or "none yet"), *sizes]
            for _, file, year, _, *sizes in quality.file_table(workspace)[1]
        ],
    )
    text.paragraph("A cohort uses no file from a later year, which would show the lines kept.", quiet=True)
    if workspace.may_decide:
        with st.expander("Correct a file's year"):
            _years(workspace)


def _years(workspace: Workspace) -> None:
    known = known_years(workspace)
    for panel, year in file_years(workspace).items():
        offered = sorted({*known, *filter(None, [year])})
        with st.container(horizontal=True, vertical_alignment="center"):
            st.text(panel.file_name, width=220)
            choice(
                f"Year of import {panel.import_id}",
                "marker year",
                {None: "Go by its lines"} | {each: str(each) for each in offered},
                panel.year,
                partial(_set_year, workspace, panel.import_id),
                label_visibility="collapsed",
                width=200,
            )


def _set_year(workspace: Workspace, import_id: int, year: int | None) -> None:
    with text.mendable():
        set_years(workspace, {import_id: year})


def disagreements(workspace: Workspace) -> None:
    found = quality.disagreements(workspace)
    if not found:
        return
    text.subheading("Which lines differ between files?")
    text.paragraph(
        "The calls of the earlier file stand. A sample that is not used may be another line: see Names.",
        quiet=True,
    )
    rows = [
        [each.line, each.file, f"{each.differing:,} of {each.compared:,}", each.verdict] for each in found
    ]
    text.table(["Line", "Later file", "Calls that differ", "Later sample"], rows[:_SHOWN], numeric=(2,))
    downloads.button(
        "Download these lines",
        partial(csv_bytes, quality.DisagreeingSample._fields, found),
        "disagreements.csv",
        "text/csv",
    )


def genome(workspace: Workspace, kept: Bools) -> None:
    text.subheading("Where do the kept markers lie?")
    placed = quality.screened_positions(workspace)
    units = {"cM": placed.centimorgans, "Mb": placed.base_pairs / 1e6}
    unit = max(units, key=lambda unit: np.isfinite(units[unit][kept]).sum() * (2 if unit == "cM" else 1))
    shown = kept & np.isfinite(units[unit])
    if not shown.any():
        text.paragraph(
            "No file gives their positions. Ranking needs none. To add them, upload a map with the columns "
            "marker, chromosome, and cM or bp."
        )
        return
    positions, chromosomes = units[unit][shown], np.array(placed.chromosomes)[shown]
    names, counts = np.unique(chromosomes, return_counts=True)
    drawn = sorted(
        names[np.argsort(-counts, kind="stable")[:_MOST_CHROMOSOMES]].tolist(), key=chromosome_order
    )
    said = f"{shown.sum():,} of {kept.sum():,} are placed in {unit}, on {counted(len(names), 'chromosome')}."
    text.paragraph(
        said + f" The {len(drawn)} with the most are drawn." * (len(drawn) < len(names)), quiet=True
    )
    edges = np.linspace(0, positions.max() or 1, _BINS + 1)
    density = np.array([np.histogram(positions[chromosomes == name], edges)[0] for name in drawn])
    figure = go.Figure(
        go.Heatmap(
            x=(edges[1:] + edges[:-1]) / 2,
            y=list(map(charts.plain, drawn)),
            z=np.where(density > 0, density, np.nan),
            zmin=0,
            zmax=max(int(density.max()), 4),
            ygap=4,
            colorscale=[[0, "#a9d6bf"], [1, charts.GREEN]],
            colorbar={"title": "Markers", "thickness": 12},
            hoverongaps=False,
            hovertemplate=f"%{{y}} near %{{x:.1f}} {unit}: %{{z}}<extra></extra>",
        )
    )
    figure.update_xaxes(title=f"Position ({unit})", showgrid=False)
    figure.update_yaxes(title="Chromosome", type="category", autorange="reversed", showgrid=False, dtick=1)
    charts.show(figure, height=120 + 20 * len(drawn))
