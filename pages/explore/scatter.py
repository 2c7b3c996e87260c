"""Any two traits on a chart, with decisions, checks and limits. A lasso picks lines."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import plotly.graph_objects as go
import streamlit as st

from pages.components import charts, text
from pages.components.selection_bar import OpenSelection
from pages.explore.picks import Picks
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


class _Axis(NamedTuple):
    title: str
    values: Floats
    decimals: int
    limits: Sequence[float] = ()


def scatter(opened: OpenSelection, rows: list[int], index: Floats, picks: Picks) -> None:
    cohort, axes = opened.cohort, _axes(opened, index)
    both = st.container(horizontal=True, wrap=False, key="chart")
    side, plot = both.container(width=170), both.container()
    up, across = (
        side.selectbox(
            label,
            list(axes),
            index=min(usual, len(axes) - 1),
            key=f"{label}-{cohort.info.id}",
            persist_state="page",
        )
        for usual, label in enumerate(("Up", "Across"))
    )
    x, y = axes[across], axes[up]
    wanted = np.isin(np.arange(len(cohort.names)), rows)
    known = ~np.isnan(x.values) & ~np.isnan(y.values)
    statuses = np.array(exploring.statuses(cohort, opened.state))
    groups = {status: np.flatnonzero(wanted & known & (statuses == status)).tolist() for status in _MARKERS}
    groups = {status: members for status, members in groups.items() if members}
    drawn = list(groups.values())
    name = f"chart-{hash((x.title, y.title, *map(len, drawn)))}"
    key, at_first = picks.widget(name, [row for members in drawn for row in members])
    with side:
        text.paragraph("Draw around lines to pick them.", quiet=True)
        if gaps := int((wanted & ~known & ~cohort.is_check).sum()):
            text.paragraph(f"Not on the chart for lack of a value: {counted(gaps, 'line')}.", quiet=True)
    with plot, st.container(key="fills", height=500, border=False):
        event = charts.show(_figure(opened, x, y, groups, at_first), "stretch", on_select="rerun", key=key)
    selection = event["selection"]
    caught = [drawn[each["curve_number"]][each["point_index"]] for each in selection["points"]]
    picks.keep_from_chart(caught, drawn_on=bool(caught or selection["lasso"] or selection["box"]))


def _axes(opened: OpenSelection, index: Floats) -> dict[str, _Axis]:
    """By the name that each is chosen by."""
    cohort, state = opened.cohort, opened.state
    axes = {
        each.trait.name: _Axis(
            each.heading, each.values, each.decimals, exploring.limit_values(cohort, state, each)
        )
        for each in scales.on_show(cohort, state.settings)
    }
    axes.setdefault("Breeder index", _Axis("Breeder index, %", 100 * index, 0))
    if (own := scales.own_index(cohort, state.settings.weights)) is not None:
        axes.setdefault("Your index", _Axis("Your index", own, 2))
    return axes


def _figure(opened: OpenSelection, x: _Axis, y: _Axis, groups: dict[str, list[int]], picked: set[int]) -> Any:
    cohort, figure = opened.cohort, go.Figure()
    trace = charts.scatter_for(sum(map(len, groups.values())))
    named = scales.checks_in_view(cohort, opened.state.settings)
    for status, members in groups.items():
        figure.add_trace(
            trace(
                x=x.values[members],
                y=y.values[members],
                name=f"{status} ({len(members):,})",
                hovertext=[charts.plain(cohort.names[row]) for row in members],
                text=[charts.plain(cohort.names[row]) if row in named else "" for row in members],
                mode="markers+text" if status == verdicts.CHECK else "markers",
                textposition="top center",
                textfont={"color": charts.BLUE, "weight": "bold"},
                selectedpoints=[at for at, row in enumerate(members) if row in picked] if picked else None,
                selected={"marker": {"opacity": 1, "size": 11}},
                unselected={"marker": {"opacity": 0.3}, "textfont": {"color": charts.BLUE}},
                marker=_MARKERS[status] | {"color": charts.DECISION_COLOURS.get(status, charts.GREY)},
                hovertemplate=f"<b>%{{hovertext}}</b><br>{charts.plain(y.title)}: %{{y:.{y.decimals}f}}"
                f"<br>{charts.plain(x.title)}: %{{x:.{x.decimals}f}}<extra></extra>",
            )
        )
    for axis, add_line in ((x, figure.add_vline), (y, figure.add_hline)):
        for value in axis.limits:
            add_line(value, line={"dash": "dash", "color": charts.ORANGE}, annotation_text="limit")
    figure.update_layout(dragmode="lasso", showlegend=True)
    return figure.update_xaxes(title=charts.plain(x.title)).update_yaxes(title=charts.plain(y.title))
