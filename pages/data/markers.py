"""Marker quality: what the filters drop and why, poor samples, and likely duplicates."""

from collections.abc import Callable, Iterable
from functools import partial

import numpy as np
import plotly.graph_objects as go
import streamlit as st

from pages.components import charts, downloads, fields, session, text
from pages.data import marker_files
from recommender.arrays import Bools, Floats
from recommender.genomics.filters import MarkerFilters
from storage.formats.out.tables import csv_bytes
from workflows.catalogue import quality
from workflows.catalogue.markers import ScreenedMarkers, set_filters
from workflows.core.wording import counted
from workflows.core.workspace import Workspace
from workflows.selections.adjusting import typed_number

_SHOWN = 100


def show(workspace: Workspace) -> None:
    samples = quality.list_samples(workspace)
    if not samples:
        session.dead_end(
            "No markers have been imported. Ranking works without them.", "upload", "Upload markers"
        )
        return
    with st.spinner("Checking the markers…"):
        screened = quality.marker_screening(workspace)
    kept, verdicts = screened.screening.kept, screened.verdicts
    dropped = {f"Dropped: {why}": f"{(verdicts == why).sum():,}" for why in np.unique(verdicts[~kept])}
    rates = [sample.call_rate for held in samples.values() for sample in held]
    if failed := sum(map(screened.filters.fails, rates)):
        dropped["Samples dropped for low call rate"] = f"{failed:,}"
    text.figures(
        {
            "Genotyped lines": f"{len(screened.line_ids):,}",
            "Markers": f"{len(kept):,}",
            "Kept": f"{kept.sum():,}",
        }
        | dropped
    )
    if screened.warning:
        text.message(screened.warning, "warning")
    _filters(workspace, screened)

    counts, filters = screened.screening.tally, screened.filters
    first, second, third = st.columns(3, gap="medium")
    with first:
        text.subheading("How complete are the markers?")
        _histogram(counts.missing_share, kept, filters.max_missing, "Missing calls")
    with second:
        text.subheading("How rare is the minor allele?")
        _histogram(counts.minor_frequency, kept, filters.min_allele_frequency, "Minor allele frequency")
    with third:
        text.subheading("Which samples stand out?")
        figure = go.Figure()
        for panel, held in samples.items():
            figure.add_trace(
                charts.scatter_for(len(rates))(
                    x=[sample.call_rate for sample in held],
                    y=[sample.heterozygosity or 0 for sample in held],
                    text=[charts.plain(sample.line) for sample in held],
                    hovertemplate="%{text}<br>%{x:.1%} called, %{y:.1%} heterozygous<extra></extra>",
                    mode="markers",
                    marker={"size": 6, "opacity": 0.6},
                    name=charts.plain(panel.file_name),
                )
            )
        figure.update_xaxes(title="Call rate", tickformat=".1~%", minallowed=-0.02, maxallowed=1.02)
        charts.show(
            figure.update_yaxes(title="Heterozygosity", tickformat=".1~%", minallowed=-0.02), height=300
        )

    left, right = st.columns(2, gap="medium")
    with left:
        marker_files.fit(workspace)
    with right:
        _duplicates(workspace)
        marker_files.disagreements(workspace)
    marker_files.genome(workspace, kept)
    _downloads(workspace)


def _filters(workspace: Workspace, screened: ScreenedMarkers) -> None:
    filters = screened.filters
    with st.expander("Filters", expanded=bool(screened.warning)), st.form("filters", border=False):
        with st.container(horizontal=True, vertical_alignment="bottom"):
            typed = [
                fields.number(label, label, round(100 * share, 6), placeholder="No filter")
                for label, share in (
                    ("Drop markers with more missing (%)", filters.max_missing),
                    ("Drop markers with a rarer minor allele (%)", filters.min_allele_frequency),
                    ("Drop samples with a lower call rate (%)", filters.min_call_rate),
                )
            ]
            pressed = st.form_submit_button("Apply", type="primary", disabled=not workspace.may_decide)
        if pressed:
            with text.mendable():
                set_filters(workspace, MarkerFilters.from_percentages(*map(typed_number, typed)))
                st.rerun()
        text.paragraph(
            "These counts are over all genotyped lines. Each ranking applies the filters to its own "
            "cohort and history, and fills the remaining gaps from relatives and linked markers.",
            quiet=True,
        )


def _histogram(shares: Floats, kept: Bools, limit: float, title: str) -> None:
    edges = np.linspace(0, max(shares.max(initial=0), 2 * limit, 0.1), 41)
    figure = go.Figure()
    for name, among, colour in (("Kept", kept, charts.GREEN), ("Dropped", ~kept, charts.ORANGE)):
        heights = np.histogram(shares[among], edges)[0]
        figure.add_bar(x=(edges[1:] + edges[:-1]) / 2, y=heights, name=name, marker_color=colour)
    figure.add_vline(limit, line={"dash": "dot", "color": charts.GREY})
    figure.update_layout(barmode="stack", bargap=0.05)
    charts.show(figure.update_xaxes(title=title, tickformat=".0%").update_yaxes(title="Markers"), height=300)


def _downloads(workspace: Workspace) -> None:
    with st.container(horizontal=True):
        for what, table in (
            ("marker", partial(quality.marker_table, workspace)),
            ("sample", partial(quality.sample_table, workspace)),
        ):
            downloads.button(
                f"Download every {what}'s figures",
                partial(_as_csv, table),
                f"{what}s.csv",
                "text/csv",
                icon=":material/download:",
            )


def _as_csv(table: Callable[[], tuple[list[str], Iterable[tuple[object, ...]]]]) -> bytes:
    return csv_bytes(*table())


def _duplicates(workspace: Workspace) -> None:
    text.subheading("Are any two lines the same sample?")
    with st.spinner("Comparing lines…"):
        pairs = quality.likely_duplicates(workspace)
    if not pairs:
        text.paragraph("No: every line's calls are its own.")
        return
    text.paragraph(
        f"{counted(len(pairs), 'pair')} all but identical: a mix-up, a synonym or close sisters.", quiet=True
    )
    rows = [[first, second, f"{difference:.1%}"] for first, second, difference in pairs[:_SHOWN]]
    text.table(["Line", "Line", "Calls that differ"], rows, numeric=(2,))
    downloads.button(
        "Download all pairs",
        partial(csv_bytes, quality.Duplicate._fields, pairs),
        "duplicates.csv",
        "text/csv",
    )
