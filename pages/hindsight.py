"""Hindsight: how the accepted lines did a year later."""

import numpy as np
import plotly.graph_objects as go
import streamlit as st

from pages.components import analysing, charts, session, text
from storage.formats.words import some
from workflows.core.wording import fixed
from workflows.evaluation.hindsight import FEWEST_LINES, Hindsight, cohorts_tested_again, hindsight, next_year
from workflows.selections import lists
from workflows.trials.results import TrialResults


def render() -> None:
    workspace = session.workspace()
    subtitle = "How the lines that you accepted did a year later, and whether that was foreseen."
    text.heading("Hindsight", subtitle, workspace.programme)
    held = analysing.trials_or_stop(
        workspace, "With next year's, this page shows how your choices turned out."
    )
    left, right, _ = st.columns(3)
    with left:
        trait = analysing.choose_trait(held)
    cohorts = {each.name: each for each in cohorts_tested_again(workspace, trait)}
    if not cohorts:
        why = (
            "No accepted line has plots of this trait in the year after its cohort's yet. "
            "Come back when you have uploaded them. Both the cohort and the trials need a year."
        )
        session.dead_end(why, "upload", "Upload plots")
        return
    cohort = cohorts[right.selectbox("Accepted in cohort", list(cohorts), key="hindsight cohort")]
    results = analysing.results_or_stop(workspace, next_year(workspace, cohort, trait))
    analysing.open_questions(results)
    with st.spinner("Looking back"):
        found = hindsight(workspace, cohort, results)
    year = cohort.year + 1
    _headline(found, results, year)
    with st.container(key="stacks-hindsight"):
        left, right = st.columns(2, gap="large")
    with left:
        text.subheading("Did their values foresee it?")
        promised = found.lines["promised"].notna().any()
        column, title = ("promised", "Promised, against the checks") if promised else ("value", "Value then")
        _against(found, results, column, title, f"The values are {found.source}, as they stood then.")
    with right:
        text.subheading("Did the breeder index?")
        about = (
            "The index is what earlier cohorts alone had taught, and weighs all traits, not only this one."
        )
        _against(found, results, "index", "Breeder index (%)", about)
    _table(found, results, year)


def _headline(found: Hindsight, results: TrialResults, year: int) -> None:
    lines, places, direction = found.lines, results.decimals, results.trait.direction
    compared = lines.dropna(subset="realised")
    figures = {f"Tested in {year}": f"{len(lines):,} of {found.accepted:,}"}
    if found.checks:
        error = "" if np.isnan(found.standard_error) else f" ± {fixed(found.standard_error, places)}"
        if compared["promised"].notna().any():
            figures["Promised, against the checks"] = fixed(compared["promised"].mean(), places, signed=True)
        figures["Realised, against the checks"] = (
            fixed(compared["realised"].mean(), places, signed=True) + error
        )
        ahead = (compared["realised"] * (direction or 1) > 0).sum()
        figures[f"{'Better' if direction else 'Higher'} than the checks"] = f"{ahead:,} of {len(compared):,}"
    text.figures(figures)
    base = f"The checks are {some(found.checks, 8)}." if found.checks else "No check was grown beside them."
    error = " ± is the standard error between trials." * (not np.isnan(found.standard_error))
    text.paragraph(
        f"{results.title}, of the list {lists.titled(found.state.selection)}. {base}{error}", quiet=True
    )


def _against(found: Hindsight, results: TrialResults, column: str, title: str, about: str) -> None:
    lines = found.lines.dropna(subset=[column, found.outcome])
    if lines.empty:
        text.message("These lines had no such value when they were accepted.")
        return
    figure = go.Figure(
        charts.scatter_for(len(lines))(
            x=lines[column],
            y=lines[found.outcome],
            text=lines.index.map(charts.plain),
            mode="markers",
            marker={"color": charts.GREEN, "size": 8, "opacity": 0.8},
            hovertemplate="%{text}<extra></extra>",
            showlegend=False,
        )
    )
    if column == "promised":
        ends = [lines[column].min(), lines[column].max()]
        dotted = {"color": charts.GREY, "dash": "dot"}
        figure.add_scatter(x=ends, y=ends, name="As promised", mode="lines", line=dotted, showlegend=True)
    outcome = "Realised, against the checks" if found.checks else charts.plain(results.title)
    charts.show(figure.update_layout(xaxis_title=title, yaxis_title=outcome), 340, key=column)
    r, low, high = found.agreement(column)
    agreement = f"Correlation {fixed(r, 2)} (95% interval {fixed(low, 2)} to {fixed(high, 2)})."
    text.paragraph(f"A correlation needs {FEWEST_LINES} lines that differ." if np.isnan(r) else agreement)
    text.paragraph(about, quiet=True)


def _table(found: Hindsight, results: TrialResults, year: int) -> None:
    text.paragraph(
        "Only accepted lines are here, and they are more alike than the whole cohort, so both correlations "
        "are lower than they would be over all of it.",
        quiet=True,
    )
    places = results.decimals
    columns = {
        "n_plots": (f"Plots in {year}", 0),
        "mean": (f"Mean in {year}", places),
        "realised": ("Realised, against the checks", places),
        "promised": ("Promised", places),
        "value": ("Value then", places),
        "index": ("Breeder index (%)", 0),
    }
    known = found.lines[list(columns)].dropna(axis=1, how="all")
    rows = [
        [
            name,
            *(
                fixed(row[each], columns[each][1], signed=each in ("realised", "promised"))
                for each in known.columns
            ),
        ]
        for name, row in known.iterrows()
    ]
    text.table(["Line", *(columns[each][0] for each in known.columns)], rows, range(1, len(columns) + 1))
