"""One look for every chart."""

from html import escape
from typing import Any, Literal

import plotly.graph_objects as go
import streamlit as st
from plotly.colors import qualitative

_MOST_SVG_POINTS = 5000
# Mid tones, which read on both the light and the dark background.
GREEN, ORANGE, BLUE, GOLD, GREY = "#2f9463", "#d2733a", "#4f86c0", "#c9a227", "#97a19b"
SERIES = [GREEN, ORANGE, BLUE, GOLD, "#9a6fb8", "#2fa8a4", "#c45c82", *qualitative.Dark24]
DECISION_COLOURS = {"accept": GREEN, "reject": ORANGE, "hold": GOLD, "not reviewed": GREY, "check": BLUE}


def plain(text: object) -> str:
    """Users' text for a title, label, legend or hover, where Plotly would read HTML and templates."""
    return escape(str(text), quote=False).replace("%{", "%&#123;").replace("$", "&#36;")


def scatter_for(points: int) -> Any:
    """The kind of trace for so many points: SVG is sharp and needs no graphics card, but slows with many."""
    return go.Scatter if points <= _MOST_SVG_POINTS else go.Scattergl


def show(figure: Any, height: int | Literal["stretch"] = 360, **options: Any) -> Any:
    """Draw a Plotly figure; `options` are those of `st.plotly_chart`.

    Give an axis of names `type="category"`, or Plotly reads 007 as a number.
    """
    figure.update_layout(
        margin={"l": 8, "r": 8, "t": 36, "b": 8},
        legend={"orientation": "h", "x": 0, "y": 1.02, "yanchor": "bottom", "title": None},
    )
    # The cloud button would send the data to another host.
    config = {"displaylogo": False, "showSendToCloud": False, "modeBarButtonsToRemove": ["sendChartToCloud"]}
    return st.plotly_chart(figure, height=height, config=config, **options)
