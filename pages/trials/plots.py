"""Suspect plots beside their fitted values, and keeping or leaving out any plot."""

from typing import Any

import pandas as pd
import streamlit as st

from pages.components import text
from pages.trials import changing
from workflows.core.wording import counted, fixed
from workflows.core.workspace import Workspace
from workflows.trials.results import PlotStatus, TrialResults
from workflows.trials.screening import TrialChanges

_PAGE = 12
_WIDTHS = [4, 1, 1, 2, 2.2]
_STANDING = {
    PlotStatus.SOUND: "Used",
    PlotStatus.SUSPECT: "Suspect, but used",
    PlotStatus.HELD_OUT: "Several times off, not used",
    PlotStatus.KEPT: "Kept",
    PlotStatus.LEFT_OUT: "Left out",
    PlotStatus.UNIT_IN_QUESTION: "Unit in question",
}


def show(workspace: Workspace, results: TrialResults) -> None:
    plots = results.plots
    in_use = plots["trial_id"].map(results.trials["used"])
    doubted = plots[in_use & plots["status"].isin([PlotStatus.SUSPECT, PlotStatus.HELD_OUT])]
    if doubted.empty:
        text.message("No suspect plot is waiting in these trials.", "success")
    else:
        text.paragraph(
            f"{counted(len(doubted), 'plot')} far from what the line and the field lead one to expect, the "
            "furthest first. Leave one out only if you think that something went wrong with it. "
            "Breeding values do without them until you keep them."
        )
        _list(workspace, results, doubted.sort_values("residual", key=abs, ascending=False), "suspect")
    settled = plots[plots["status"].isin([PlotStatus.KEPT, PlotStatus.LEFT_OUT])]
    if len(settled):
        text.subheading("Plots that you have settled")
        _list(workspace, results, settled, "settled")
    text.subheading("Any other plot")
    names = sorted(plots["line"].unique())
    if line := st.selectbox("Plots of line", names, None, key="plots of", width=320):
        _list(workspace, results, plots[plots["line"] == line], "line")


def _list(workspace: Workspace, results: TrialResults, plots: pd.DataFrame, place: str) -> None:
    start = 0
    if len(plots) > _PAGE:
        start = st.selectbox(
            "Plots shown",
            range(0, len(plots), _PAGE),
            format_func=lambda at: f"From number {at + 1}",
            key=f"page of {place}",
            width=200,
        )
    with st.container(border=True, gap="xsmall", key=f"plots-{place}"):
        for column, title in zip(st.columns(_WIDTHS), ("Plot", "Measured", "Fitted"), strict=False):
            column.caption(title)
        for plot_id, plot in plots.iloc[start : start + _PAGE].to_dict("index").items():
            _row(workspace, results, int(str(plot_id)), plot, place)


def _row(workspace: Workspace, results: TrialResults, plot_id: int, plot: Any, place: str) -> None:
    name, status = _described(plot), plot["status"]
    *columns, buttons = st.columns(_WIDTHS, vertical_alignment="center")
    cells = name, *(fixed(plot[each], results.decimals) for each in ("value", "fitted")), _STANDING[status]
    for column, cell in zip(columns, cells, strict=True):
        with column:
            text.paragraph(cell)
    in_force = status in (PlotStatus.KEPT, PlotStatus.SOUND, PlotStatus.UNIT_IN_QUESTION)
    with buttons.container(horizontal=True):
        for label, changes, done, disabled in (
            ("Keep", TrialChanges(keep_plots=[plot_id]), "Kept", in_force),
            ("Leave out", TrialChanges(leave_out_plots=[plot_id]), "Left out", status == PlotStatus.LEFT_OUT),
        ):
            told = f"{done} for {results.title}: {name}."
            changing.button(workspace, results, label, changes, told, place=place, disabled=disabled)


def _described(plot: Any) -> str:
    known = {name: value for name, value in plot.items() if pd.notna(value) and value != ""}
    where = [f"{word} {known[name]}" for name, word in (("rep", "rep"), ("plot", "plot")) if name in known]
    where += [
        f"{word} {known[name]:g}" for name, word in (("row", "row"), ("col", "column")) if name in known
    ]
    return ", ".join([f"{plot['line']} in {plot['env']}", *(where or filter(None, [known.get("name")]))])
