"""Up to four lines side by side, and each one's earlier stages."""

from collections.abc import Sequence

import numpy as np
import plotly.graph_objects as go
import streamlit as st

from pages.components import charts, text
from pages.components.selection_bar import OpenSelection
from recommender.arrays import Floats
from workflows.selections import limits, scales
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
            text.table(["", *names], _facts(opened, rows, index), numeric=range(1, MOST + 1))
        if cohort.traits:
            with right:
                _profiles(opened, rows)
        _earlier(opened, rows)
    return rows


def _facts(opened: OpenSelection, rows: list[int], index: Floats) -> list[Sequence[str | None]]:
    cohort, state = opened.cohort, opened.state
    statuses = exploring.statuses(cohort, state)
    shown = zip(cohort.traits, scales.shown(cohort, state.settings.against_check), strict=True)
    standings = [state.of(cohort.entry_ids[row]) for row in rows]
    own = scales.own_index(cohort, state.settings.weights)
    facts: list[Sequence[str | None]] = [
        ["Decision", *(statuses[row] for row in rows)],
        ["Breeder index", *(None if np.isnan(index[row]) else f"{index[row]:.0%}" for row in rows)],
        ["Your index", *(f"{own[row]:+z.2f}" for row in rows if own is not None)],
        *([trait.name, *map(each.text, rows)] for trait, each in shown),
        ["Family", *(cohort.families[row] for row in rows)],
        ["Cross", *(cohort.crosses[row] for row in rows)],
        *(
            [name, *(cohort.attributes[row].get(name) for row in rows)]
            for name in limits.text_columns(cohort)
        ),
        ["Reason", *(each.reason for each in standings)],
        ["Tags", *("; ".join(each.tags) for each in standings)],
        ["Note", *(each.note for each in standings)],
    ]
    return [fact for fact in facts if any(fact[1:])]


def _profiles(opened: OpenSelection, rows: list[int]) -> None:
    cohort = opened.cohort
    figure = go.Figure(
        [
            go.Bar(
                x=scales.scores(cohort)[row],
                y=[charts.plain(chosen.with_arrow(trait)) for trait in cohort.traits],
                orientation="h",
                name=charts.plain(cohort.names[row]),
                marker_color=colour,
                hovertemplate="%{x:+.1f}",
            )
            for row, colour in zip(rows, _COLOURS, strict=False)
        ]
    )
    figure.update_yaxes(type="category", autorange="reversed")
    figure.update_xaxes(title="Standard deviations from the cohort's mean", zeroline=True, showgrid=True)
    figure.update_layout(showlegend=True, dragmode=False)
    charts.show(figure, max(400, 110 + len(cohort.traits) * (12 + 8 * len(rows))))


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
