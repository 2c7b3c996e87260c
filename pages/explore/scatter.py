"""Any two traits on a chart, with decisions, checks and limits. A lasso picks lines."""

import numpy as np
import plotly.graph_objects as go
import streamlit as st

from pages.components import charts, text
from pages.components.selection_bar import OpenSelection
from recommender.arrays import Floats
from workflows.core.wording import counted
from workflows.selections import scales, verdicts
from workflows.shortlist import exploring

# Drawn in this order, each with its own shape, so that colour is not the only sign.
_MARKERS = {
    exploring.SET_ASIDE: {"symbol": "circle-open", "size": 5},
    verdicts.NOT_REVIEWED: {"symbol": "circle", "size": 6, "opacity": 0.55},
    "reject": {"symbol": "x", "size": 7},
    "hold": {"symbol": "square", "size": 8},
    "accept": {"symbol": "circle", "size": 9},
    verdicts.CHECK: {"symbol": "diamond", "size": 13},
}


def scatter(opened: OpenSelection, rows: list[int], index: Floats) -> list[int]:
    """Returns the rows inside the lasso."""
    cohort, state = opened.cohort, opened.state
    axes = [
        (trait.name, each.values) for trait, each in zip(cohort.traits, scales.shown(cohort), strict=True)
    ]
    axes.append(("Breeder index", index))
    if (own := scales.own_index(cohort, state.settings.weights)) is not None:
        axes.append(("Your index", own))
    both = st.container(horizontal=True, wrap=False)
    side, plot = both.container(width=170), both.container()
    up, across = (
        side.selectbox(
            label,
            range(len(axes)),
            index=min(usual, len(axes) - 1),
            format_func=lambda at: axes[at][0],
            key=f"{label}-{cohort.info.id}",
            persist_state="page",
        )
        for usual, label in enumerate(("Up", "Across"))
    )
    (x_name, x), (y_name, y) = axes[across], axes[up]
    wanted = np.isin(np.arange(len(x)), rows)
    known = ~np.isnan(x) & ~np.isnan(y)
    statuses = np.array(exploring.statuses(cohort, state))
    trace = charts.scatter_for(int(wanted.sum()))
    named = scales.checks_in_view(cohort, state.settings)
    figure, drawn = go.Figure(), []
    for status, marker in _MARKERS.items():
        if len(members := np.flatnonzero(wanted & known & (statuses == status))):
            drawn.append(members)
            figure.add_trace(
                trace(
                    x=x[members],
                    y=y[members],
                    name=f"{status} ({len(members):,})",
                    hovertext=[charts.plain(cohort.names[row]) for row in members],
                    text=[charts.plain(cohort.names[row]) if row in named else "" for row in members],
                    mode="markers+text" if status == verdicts.CHECK else "markers",
                    textposition="top center",
                    textfont={"color": charts.BLUE, "weight": "bold"},
                    unselected={"marker": {"opacity": 0.4}, "textfont": {"color": charts.BLUE}},
                    marker=marker | {"color": charts.DECISION_COLOURS.get(status, charts.GREY)},
                    hovertemplate=f"<b>%{{hovertext}}</b><br>{charts.plain(y_name)} %{{y:.4~g}}"
                    f"<br>{charts.plain(x_name)} %{{x:.4~g}}<extra></extra>",
                )
            )
    for name, add_line in ((x_name, figure.add_vline), (y_name, figure.add_hline)):
        for value in exploring.limit_values(cohort, state, name):
            add_line(value, line={"dash": "dash", "color": charts.ORANGE}, annotation_text="limit")
    figure.update_layout(dragmode="lasso", showlegend=True)
    figure.update_xaxes(title=charts.plain(x_name)).update_yaxes(title=charts.plain(y_name))
    with side:
        text.paragraph("Draw around lines to pick them. Double-click to let go.", quiet=True)
        if gaps := int((wanted & ~known & ~cohort.is_check).sum()):
            text.paragraph(f"Not on the chart for lack of a value: {counted(gaps, 'line')}.", quiet=True)
    with plot, st.container(key="fills", height=500, border=False):
        # Points are named by position, so other points need another chart.
        layout = hash(tuple(cohort.entry_ids[members].tobytes() for members in drawn))
        event = charts.show(
            figure, "stretch", on_select="rerun", key=f"chart-{up}-{across}-{state.position}-{layout}"
        )
    return [int(drawn[each["curve_number"]][each["point_index"]]) for each in event["selection"]["points"]]
