"""Charts of a breeder's preferences. `traits` are columns of `Learnt.traits`, in the order to draw them."""

from itertools import cycle
from typing import Any

import numpy as np
import plotly.graph_objects as go

from pages.components.charts import BLUE, GOLD, GREEN, GREY, ORANGE, SERIES, plain
from recommender.arrays import Floats
from recommender.preferences.effects import Source
from workflows.evaluation.influences import Influence, Liking, level_name
from workflows.evaluation.learnt import Learnt

_MOST_LEVELS = 12
_COLOURS = {Liking.HIGHER: GREEN, Liking.LOWER: ORANGE, Liking.WINDOW: BLUE, Liking.NONE: GREY}
_BAND = "rgba(47, 148, 99, 0.18)"


def influences(known: list[Influence]) -> Any:
    # By place, since a trait and a text column may share a name with "Family" or "Markers".
    places, sizes = list(range(len(known))), [each.effect.size for each in known]
    bars = go.Bar(
        x=sizes,
        y=places,
        orientation="h",
        text=[plain(each.preferred[:30]) for each in known],
        textposition="outside",
        cliponaxis=False,
        marker_color=[GOLD if each.effect.source == Source.TEXT else _COLOURS[each.liking] for each in known],
        hovertemplate="%{x:.2f}<extra></extra>",
    )
    names = [plain(each.name) for each in known]
    figure = go.Figure(bars).update_yaxes(
        tickvals=places, ticktext=names, autorange="reversed", showgrid=False
    )
    return figure.update_xaxes(title="Whole effect", range=[0, 1.4 * max(sizes)])


def weights(found: Learnt, traits: list[int], values: Floats, margins: Floats | None = None) -> Any:
    bars = go.Bar(
        x=values[traits],
        y=[plain(found.traits[trait]) for trait in traits],
        orientation="h",
        marker_color=[GREEN if value >= 0 else ORANGE for value in values[traits]],
        error_x=None if margins is None else {"array": margins[traits], "color": GREY},
        hovertemplate="%{y}: %{x:+.2f}<extra></extra>",
    )
    figure = go.Figure(bars).update_yaxes(type="category", autorange="reversed")
    return figure.update_xaxes(title="Weight per standard deviation", zeroline=True, zerolinecolor=GREY)


def curves(found: Learnt, traits: list[int]) -> list[Any]:
    """All on one scale."""
    drawn = {trait: curve for trait in traits if (curve := found.responses.curves[trait])}
    top = 1.05 * max(curve.high.max() for curve in drawn.values())
    figures = []
    for trait, curve in drawn.items():
        figure = go.Figure(layout={"showlegend": False})
        for edge, fill in ((curve.low, None), (curve.high, "tonexty")):
            figure.add_scatter(
                x=curve.values,
                y=edge,
                mode="lines",
                line_width=0,
                fill=fill,
                fillcolor=_BAND,
                hoverinfo="skip",
            )
        hover = "%{x:.4~g}: %{y:.0%}<extra></extra>"
        figure.add_scatter(
            x=curve.values, y=curve.chance, mode="lines", line_color=GREEN, hovertemplate=hover
        )
        figure.update_xaxes(title=plain(found.traits[trait]))
        figures.append(figure.update_yaxes(title="Accepted", tickformat=".0%", range=[0, top]))
    return figures


def levels(found: Learnt, column: int) -> tuple[Any, int]:
    """The chart of one text column's commonest levels, and how many bars it has."""
    known = found.responses.levels[column]
    shown = np.sort(np.argsort(-known.lines, kind="stable")[:_MOST_LEVELS])
    bars = go.Bar(
        x=known.chances[shown],
        y=[f"{plain(level_name(known.levels[at])[:30])} ({known.lines[at]:,})" for at in shown],
        orientation="h",
        marker_color=GOLD,
        hovertemplate="%{y}: %{x:.0%}<extra></extra>",
    )
    figure = go.Figure(bars).update_yaxes(type="category", autorange="reversed")
    title = f"Accepted, by {plain(found.problem.text_columns[column].name)}"
    return figure.update_xaxes(title=title, tickformat=".0%"), len(shown)


def across_cohorts(found: Learnt, traits: list[int], by_season: list[Floats], title: str) -> Any:
    figure = go.Figure()
    for trait, colour in zip(traits, cycle(SERIES)):
        figure.add_scatter(
            x=[plain(season.name) for season in found.seasons],
            y=[values[trait] for values in by_season],
            name=plain(found.traits[trait]),
            mode="lines+markers",
            line_color=colour,
        )
    figure.update_xaxes(type="category", title="Cohort").update_layout(showlegend=True)
    return figure.update_yaxes(title=title, zeroline=True, zerolinecolor=GREY, hoverformat="+.2f")
