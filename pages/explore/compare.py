"""Up to four lines side by side, and each one's earlier stages."""

import plotly.graph_objects as go
import streamlit as st

from pages.components import charts, text
from pages.components.selection_bar import OpenSelection
from recommender.arrays import Floats
from workflows.selections import scales
from workflows.shortlist import chosen, exploring

MOST = 4
_COLOURS = (charts.GREEN, charts.BLUE, charts.GOLD, "#9a6fb8")


def key(opened: OpenSelection) -> str:
    return f"compared-{opened.cohort.info.id}"


def side_by_side(opened: OpenSelection, index: Floats) -> list[int]:
    """Returns the rows of the lines shown."""
    cohort = opened.cohort
    names = st.multiselect(
        "Lines to compare",
        cohort.names,
        max_selections=MOST,
        placeholder="Type up to four names, or pick lines in the table or on the chart",
        label_visibility="collapsed",
        filter_mode="contains",
        select_all=False,
        key=key(opened),
        persist_state="page",
    )
    rows = [cohort.names.index(name) for name in names]
    if rows:
        left, right = st.container(key="stacks").columns([3, 2], gap="large")
        with left:
            header, facts = exploring.side_by_side(cohort, opened.state, rows, index)
            if sentence := scales.base_sentence(cohort, opened.state.settings):
                text.paragraph(sentence, quiet=True)
            text.table(header, facts, numeric=range(1, MOST + 1))
        if cohort.traits:
            with right:
                _profiles(opened, rows)
        _earlier(opened, rows)
    return rows


def _profiles(opened: OpenSelection, rows: list[int]) -> None:
    cohort, settings = opened.cohort, opened.state.settings
    shown = scales.on_show(cohort, settings)
    figure = go.Figure(
        [
            go.Bar(
                x=[each.scores[row] for each in shown],
                y=[charts.plain(chosen.with_arrow(each.trait)) for each in shown],
                orientation="h",
                name=charts.plain(cohort.names[row]),
                marker_color=colour,
                hovertemplate="%{x:+.1f}",
            )
            for row, colour in zip(rows, _COLOURS, strict=False)
        ]
    )
    figure.update_yaxes(type="category", autorange="reversed")
    figure.update_xaxes(title=charts.plain(scales.bars_title(cohort, settings)), zeroline=True, showgrid=True)
    figure.update_layout(showlegend=True, dragmode=False)
    charts.show(figure, max(400, 110 + len(shown) * (12 + 8 * len(rows))))


def _earlier(opened: OpenSelection, rows: list[int]) -> None:
    text.subheading("Earlier stages")
    new = []
    for row in rows:
        header, stages = exploring.earlier_stages(opened.workspace, opened.cohort, row)
        name = opened.cohort.names[row]
        if stages:
            text.table([f"{name} in cohort", *header[1:]], stages, numeric=range(1, len(header) - 1))
        else:
            new.append(name)
    if new:
        text.paragraph(f"In no earlier cohort: {', '.join(new)}.", quiet=True)
