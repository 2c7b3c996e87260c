"""Genetic gain: how much each year's new lines have changed, apart from the seasons."""

from functools import partial

import plotly.graph_objects as go
import streamlit as st

from pages.components import analysing, charts, downloads, session, text
from recommender.errors import UserError
from workflows.core.wording import file_stem
from workflows.exporting import trial_gain
from workflows.trials.choosing import choice_of_years, years_of
from workflows.trials.gain import GainEstimate, genetic_gain
from workflows.trials.results import TrialResults


def render() -> None:
    workspace = session.workspace()
    subtitle = "How much each year's new lines have changed, apart from the seasons."
    text.heading("Genetic gain", subtitle, workspace.programme)
    held = analysing.trials_or_stop(workspace, "With trials of several years, this page shows your progress.")
    left, right = st.columns([1, 2], vertical_alignment="bottom")
    with left:
        trait = analysing.choose_trait(held)
    results = analysing.results_or_stop(workspace, choice_of_years(held, trait, years_of(held, trait)))
    analysing.open_questions(results)
    try:
        with st.spinner("Estimating the gain"):
            gain = genetic_gain(results)
    except UserError as error:
        session.dead_end(str(error), "upload", "Upload the plots of other years")
        return
    with right.container(horizontal=True, horizontal_alignment="right"):
        downloads.button(
            "Printable page",
            partial(trial_gain.gain_page, workspace, results),
            file_stem(workspace.programme.label, results.title, "gain") + ".html",
            "text/html",
            icon=":material/print:",
            on_click="ignore",
        )
    for note in gain.notes:
        text.message(note)
    with st.container(key="stacks-gain"):
        for column, estimate in zip(st.columns(len(gain.estimates)), gain.estimates, strict=True):
            with column.container(border=True, height="stretch"):
                _method(results, estimate)
    text.paragraph(" ".join([trial_gain.gain_basis(results), *results.data_notes]), quiet=True)


def _method(results: TrialResults, estimate: GainEstimate) -> None:
    text.subheading(estimate.description)
    text.figures(trial_gain.gain_figures(results, estimate))
    years = estimate.by_year
    figure = go.Figure()
    figure.add_scatter(
        x=years.index, y=years["fitted"], name="Trend", mode="lines", line_color=charts.GREY, hoverinfo="skip"
    )
    figure.add_scatter(
        x=years.index,
        y=years["value"],
        text=years["n_lines"],
        name="Mean of the new lines",
        mode="markers",
        marker={"color": charts.GREEN, "size": 12},
        hovertemplate=f"%{{x}}: %{{y:.{results.decimals}f}}, %{{text}} lines<extra></extra>",
    )
    figure.update_layout(
        xaxis={"title": "Year of first test", "tickformat": "d", "dtick": len(years) // 12 + 1},
        yaxis_title=charts.plain(results.title),
    )
    charts.show(figure, 340, key=estimate.method)
    text.paragraph(trial_gain.gain_verdict(results, estimate))
