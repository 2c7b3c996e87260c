"""Charts of a breeder's preferences. `traits` are columns of `Learnt.traits`, in the order to draw them."""

import math
from itertools import cycle
from typing import Any

import plotly.graph_objects as go
from plotly.subplots import make_subplots

from pages.components.charts import GREEN, GREY, ORANGE, SERIES, plain
from recommender.arrays import Floats
from workflows.evaluation.learnt import Learnt

CURVES_ACROSS = 3
_BAND = "rgba(47, 148, 99, 0.18)"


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


def curves(found: Learnt, traits: list[int]) -> Any:
    rows = math.ceil(len(traits) / CURVES_ACROSS)
    figure = make_subplots(rows, CURVES_ACROSS, shared_yaxes="all", vertical_spacing=0.3 / rows)
    for place, trait in enumerate(traits):
        if (curve := found.responses.curves[trait]) is None:
            continue
        cell = {"row": 1 + place // CURVES_ACROSS, "col": 1 + place % CURVES_ACROSS}
        for edge, fill in ((curve.low, None), (curve.high, "tonexty")):
            figure.add_scatter(
                x=curve.values,
                y=edge,
                mode="lines",
                line_width=0,
                fill=fill,
                fillcolor=_BAND,
                hoverinfo="skip",
                **cell,
            )
        hover = "%{x:.4~g}: %{y:.0%}<extra></extra>"
        figure.add_scatter(
            x=curve.values, y=curve.chance, mode="lines", line_color=GREEN, hovertemplate=hover, **cell
        )
        figure.update_xaxes(title=plain(found.traits[trait]), **cell)
    figure.update_yaxes(tickformat=".0%", rangemode="tozero").update_yaxes(title="Accepted", col=1)
    return figure.update_layout(showlegend=False)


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
