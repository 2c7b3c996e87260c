"""Charts of fields, genetic correlations and engines."""

from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from plotly.subplots import make_subplots

from pages.components import charts
from recommender.prediction.engines import ENGINES

_LOW_TO_HIGH = [[0, charts.ORANGE], [0.5, "#f1efe6"], [1, charts.GREEN]]


def field_maps(plots: pd.DataFrame, names: list[str]) -> Any:
    """One field as measured, its soil, and what is left: all as deviations, on one colour scale."""
    level = plots["corrected"].median()
    panels = {
        "As measured": plots["corrected"] + plots["ground"] - level,
        "The field's share": plots["ground"],
        "Corrected": plots["corrected"] - level,
    }
    figure = make_subplots(1, 3, shared_yaxes=True, subplot_titles=list(panels), horizontal_spacing=0.02)
    place = [plots["row"], plots["col"]]
    lines = plots["line"].groupby(place).first().map(lambda line: charts.plain(names[line])).unstack()
    for column, values in enumerate(panels.values(), 1):
        grid = values.groupby(place).mean().unstack()
        heatmap = go.Heatmap(
            z=grid,
            x=[f"{position:g}" for position in grid.columns],
            y=[f"{position:g}" for position in grid.index],
            text=lines,
            coloraxis="coloraxis",
            hoverongaps=False,
            hovertemplate="%{text}<br>Row %{y}, column %{x}: %{z:+.3g}<extra></extra>",
        )
        figure.add_trace(heatmap, 1, column)
    reach = float(np.quantile(panels["As measured"].abs(), 0.97))
    figure.update_xaxes(title="Column", type="category", nticks=8, tickangle=0, showgrid=False)
    figure.update_yaxes(type="category", nticks=10, showgrid=False)
    return figure.update_layout(
        yaxis_title="Row",
        coloraxis={"colorscale": _LOW_TO_HIGH, "cmin": -reach, "cmax": reach, "colorbar": {"thickness": 12}},
    )


def correlation_map(related: pd.DataFrame) -> Any:
    names = [charts.plain(name) for name in related.columns]
    heatmap = go.Heatmap(
        z=related.to_numpy(),
        x=names,
        y=names,
        zmin=-1,
        zmax=1,
        colorscale=_LOW_TO_HIGH,
        colorbar={"thickness": 12},
        texttemplate="%{z:.2f}" if len(names) <= 20 else None,
        hovertemplate="%{x} and %{y}: %{z:.2f}<extra></extra>",
    )
    return go.Figure(
        heatmap, {"xaxis": {"type": "category"}, "yaxis": {"type": "category", "autorange": "reversed"}}
    )


def engine_bars(scores: pd.DataFrame) -> Any:
    """One trait's correlations by scheme and engine."""
    figure = go.Figure()
    for (name, engine), colour in zip(ENGINES.items(), charts.SERIES, strict=False):
        if len(own := scores[scores["engine"] == name]):
            figure.add_bar(
                y=own["scheme"],
                x=own["r_within_env"],
                name=engine.title,
                orientation="h",
                marker_color=colour,
                texttemplate="%{x:.2f}",
                textposition="outside",
                hoverinfo="skip",
            )
    return figure.update_layout(
        showlegend=True,
        xaxis={"title": "Correlation with the plots, within environments", "rangemode": "tozero"},
        yaxis={"type": "category", "autorange": "reversed"},
    )
