"""Which lines hold up from one trial to the next, and which did best where."""

from typing import Any

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from pages.components import analysing, charts, text
from recommender.trials.comparisons import FEWEST_TRIALS
from storage.formats.out.tables import Table
from workflows.core.workspace import Workspace
from workflows.trials.results import TrialResults

_NAMED, _LISTED = 5, 30
_CROWD = 200
"""Among more lines, names show only under the pointer."""


def show(_: Workspace, results: TrialResults) -> None:
    lines = results.lines.join(results.stability().drop(columns="n_envs"), how="inner").dropna(subset="slope")
    if lines.empty:
        text.message(f"Stability needs lines that were in {FEWEST_TRIALS} trials or more. Choose more years.")
        return
    with st.container(key="stacks-stability"):
        left, right = st.columns(2, gap="large")
    with left:
        text.subheading("Which lines respond to better conditions?")
        figure = _points(lines.assign(x=lines["blue"], y=lines["slope"]))
        figure.add_hline(1, line={"color": charts.GREY, "dash": "dot"})
        figure.update_layout(xaxis_title=charts.plain(f"Mean of {results.title}"), yaxis_title="Slope")
        charts.show(figure, 420)
        text.paragraph(
            "Finlay-Wilkinson slopes. At 1 a line follows the trials' means. Above, it changes more from a "
            "low trial to a high one; below, less. From a few trials a slope is very uncertain.",
            quiet=True,
        )
    with right:
        text.subheading("Which lines did best where?")
        _biplot(results)
    columns = {"n_envs": "Trials", "blue": "Mean", "slope": "Slope", "slope_se": "Its standard error"}
    columns["deviation"] = "Scatter about the slope"
    listed = lines[lines["is_check"] | ((~lines["is_check"]).cumsum() <= _LISTED)][list(columns)]
    places = dict(zip(columns.values(), (0, results.decimals, 2, 2, results.decimals), strict=True))
    text.subheading("The best lines and the checks")
    analysing.figures_table(Table(["Line", *places], listed.reset_index().to_numpy().tolist()), places)


def _biplot(results: TrialResults) -> None:
    biplot = results.biplot()
    if biplot is None:
        text.message(
            f"A biplot needs {FEWEST_TRIALS} lines that were in most of the trials. Choose one year."
        )
        return
    figure = _points(results.lines.join(biplot.lines, how="inner"))
    for trial, (x, y) in biplot.trials.iterrows():
        figure.add_scatter(
            x=[0, x],
            y=[0, y],
            text=["", charts.plain(results.trials["env"].to_dict()[trial])],
            mode="lines+text",
            textposition="top center",
            textfont_color=charts.ORANGE,
            line_color=charts.ORANGE,
            showlegend=False,
            hoverinfo="skip",
            cliponaxis=False,
        )
    first, second = biplot.explained
    figure.update_layout(
        xaxis_title=f"First axis, {first:.0%}",
        yaxis={"title": f"Second axis, {second:.0%}", "scaleanchor": "x"},
    )
    charts.show(figure, 420)
    filled = f" {biplot.filled:.0%} of the means were missing, and are estimated." * (biplot.filled >= 0.005)
    text.paragraph(
        f"GGE biplot of the {len(biplot.lines):,} lines that were in most of the trials. A line is high "
        f"in the trials that point towards it. Trials that point alike rank the lines alike.{filled}",
        quiet=True,
    )


def _points(lines: pd.DataFrame) -> Any:
    """`lines` are in order of rank, and have an `x` and a `y`."""
    others = lines[~lines["is_check"]]
    figure = go.Figure()
    for name, members, colour, size in (
        ("Other lines", others.iloc[_NAMED:], charts.GREY, 5),
        ("Best lines", others.iloc[:_NAMED], charts.GREEN, 10),
        ("Checks", lines[lines["is_check"]], charts.BLUE, 10),
    ):
        trace = charts.scatter_for(len(members))(
            x=members["x"],
            y=members["y"],
            text=members.index.map(charts.plain),
            name=name,
            mode="markers+text" if len(members) <= _NAMED and len(lines) <= _CROWD else "markers",
            textposition="top center",
            marker={"color": colour, "size": size, "opacity": 0.5 if colour == charts.GREY else 1},
            hovertemplate="%{text}<extra></extra>",
        )
        figure.add_trace(trace)
    return figure
