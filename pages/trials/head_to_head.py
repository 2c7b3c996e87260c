"""One line against the checks, or another line, in the trials that both were in."""

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from pages.components import charts, text
from workflows.core.wording import fixed
from workflows.core.workspace import Workspace
from workflows.trials.results import TrialResults

_USUAL_CHECKS = 5


def show(_: Workspace, results: TrialResults) -> None:
    lines = results.lines
    if len(lines) < 2:
        text.message("It takes two lines in a trial that is used.")
        return
    names = lines.sort_values("is_check", kind="stable").index.tolist()
    checks = lines[lines["is_check"]].sort_values("n_envs", ascending=False, kind="stable").index.tolist()
    left, right = st.columns([1, 2])
    line = left.selectbox("Line", names, key="head line")
    others = right.multiselect("Against", names, checks[:_USUAL_CHECKS] or names[1:2], key="head others")
    others = [name for name in others if name != line]
    compared = results.head_to_head(line)
    for name in others:
        if name not in compared.index:
            text.message(f"{line} and {name} were never in the same trial.")
    if shared := [name for name in others if name in compared.index]:
        _table(results, line, compared.loc[shared])
        _chart(results, line, shared)


def _table(results: TrialResults, line: str, compared: pd.DataFrame) -> None:
    places = results.decimals
    rows = [
        [
            name,
            row["n_envs"],
            fixed(row["mean"], places),
            fixed(row["other_mean"], places),
            fixed(row["difference"], places, signed=True),
            fixed(row["se"], places),
            fixed(row["percent"], 1),
            f"{row['higher']} of {row['n_envs']}",
            "under 0.001" if row["p_value"] < 0.001 else fixed(row["p_value"], 3),
        ]
        for name, row in compared.to_dict("index").items()
    ]
    header = ["Against", "Shared trials", line, "The other", "Difference", "Standard error"]
    text.table([*header, "Percent", "Higher in", "p"], rows, range(1, 9))
    text.paragraph(
        "Only trials that had both count. A p under 0.05 is hard to put down to chance, unless the line was "
        "picked as the best of many in these same trials.",
        quiet=True,
    )


def _chart(results: TrialResults, line: str, others: list[str]) -> None:
    means = results.table().loc[[line, *others]].dropna(axis=1, subset=[line])
    trials = results.trials["env"][means.columns].map(charts.plain)
    figure = go.Figure()
    for at, (name, values) in enumerate(means.iterrows()):
        figure.add_scatter(
            x=trials,
            y=values,
            name=charts.plain(name),
            mode="markers",
            marker={
                "color": charts.SERIES[at % len(charts.SERIES)],
                "size": 10 if at else 15,
                "symbol": "circle" if at else "diamond",
            },
            yhoverformat=f".{results.decimals}f",
        )
    figure.update_layout(
        xaxis_type="category", yaxis_title=charts.plain(results.title), hovermode="x unified"
    )
    charts.show(figure)
