"""The chosen set as it grows: its traits against the cohort and checks, and its families."""

from typing import Any

import plotly.graph_objects as go
import streamlit as st

from pages.components import charts, session, text
from pages.components.selection_bar import open_selection
from workflows.ranking import diversity
from workflows.selections import scales, verdicts
from workflows.shortlist import chosen
from workflows.shortlist.chosen import Family, Gain

_MERIT = {1: charts.GREEN, -1: charts.ORANGE, 0: charts.GREY}
_SHAPES = ("diamond", "circle", "square", "triangle-up", "star", "cross")


def render() -> None:
    opened = open_selection("Chosen set", "How your accepted lines compare with the cohort.")
    cohort, state = opened.cohort, opened.state
    if not len(verdicts.accepted_rows(cohort, state)):
        session.dead_end("No line has been accepted yet.", "review", "Review the candidates")
        return
    breadth, families = diversity.breadth_of(opened.workspace, cohort, state), chosen.families(cohort, state)
    figures = {"Accepted": verdicts.tally(cohort, state)["Accepted"]}
    if families:
        figures["Families"] = f"{len(families):,}"
        figures["Effective families"] = f"{breadth.families:.1f}"
    if breadth.relationship is not None:
        figures["Mean relationship (cohort 0, full sibs 0.5)"] = f"{breadth.relationship:z.2f}"
    text.figures(figures)
    if breadth.warning:
        text.message(f"{breadth.warning} A cap per family, under Limits, keeps it broad.", "warning")
    below = st.container(key="stacks")
    left, right = below.columns([3, 2], gap="large") if families else (below, None)
    with left:
        text.subheading("What does the set gain?")
        if gains := chosen.gains(cohort, state):
            _gains(gains, scales.bars_title(cohort, state.settings))
        else:
            text.paragraph("The accepted lines have no trait values yet.", quiet=True)
    if right:
        with right:
            text.subheading("Which families is it from?")
            _families(families)
            text.paragraph(
                f"The set is as diverse as {breadth.families:.1f} equally large families. As many lines "
                f"drawn at random would be as diverse as {breadth.families_by_chance:.1f}.",
                quiet=True,
            )
    if gains:
        if sentence := scales.base_sentence(cohort, state.settings):
            text.paragraph(sentence, quiet=True)
        header, rows = chosen.means_table(cohort, state)
        text.table(header, rows, numeric=range(1, len(header)))


def _gains(gains: list[Gain], title: str) -> None:
    names = [charts.plain(chosen.with_arrow(gain.shown.trait)) for gain in gains]
    figure = go.Figure(layout={"bargap": 0.35, "dragmode": False})
    figure.add_bar(
        x=[gain.chosen for gain in gains],
        y=names,
        orientation="h",
        marker_color=[_MERIT[gain.merit] for gain in gains],
        showlegend=False,
        hovertemplate="%{x:+.2f}<extra>Chosen set</extra>",
    )

    def mark(name: str, scores: list[float | None], marker: dict[str, Any], **look: object) -> None:
        hover = f"%{{x:+.2f}}<extra>{charts.plain(name)}</extra>"
        marker |= {"size": 10, "line": {"width": 1, "color": "white"}}
        figure.add_scatter(
            x=scores,
            y=names,
            name=charts.plain(name),
            mode="markers",
            marker=marker,
            hovertemplate=hover,
            **look,
        )

    checks = list(dict.fromkeys(name for gain in gains for name in gain.checks))
    # With more checks than shapes, they share one, and each is named under the pointer.
    many = len(checks) > len(_SHAPES)
    for at, check in enumerate(checks):
        shared = {"legendgroup": "checks", "showlegend": not at} if many else {}
        marker = {"symbol": _SHAPES[0 if many else at], "color": charts.BLUE}
        mark(check, [gain.checks.get(check) for gain in gains], marker, **shared)
    figure.update_traces(name="Checks", selector={"legendgroup": "checks"})
    if any(gain.shown.base for gain in gains):
        mark("Cohort's mean", [gain.cohort for gain in gains], {"symbol": "x", "color": charts.GOLD})
    figure.update_yaxes(type="category", autorange="reversed")
    figure.update_xaxes(title=charts.plain(title), zeroline=True, showgrid=True)
    charts.show(figure, 140 + 34 * len(gains))


def _families(families: list[Family]) -> None:
    shown, rest = families[: chosen.MOST_FAMILIES], families[chosen.MOST_FAMILIES :]
    figure = go.Figure(
        go.Bar(
            x=[family.accepted for family in shown],
            y=[charts.plain(family.name) for family in shown],
            text=[f"{family.accepted:,} of {family.candidates:,}" for family in shown],
            textposition="outside",
            cliponaxis=False,
            orientation="h",
            marker_color=charts.GREEN,
            hoverinfo="skip",
        ),
        {"dragmode": False},
    )
    figure.update_yaxes(type="category", autorange="reversed")
    figure.update_xaxes(visible=False, range=[0, 1.25 * shown[0].accepted])
    charts.show(figure, 60 + 25 * len(shown))
    if rest:
        lines = sum(family.accepted for family in rest)
        text.paragraph(f"Families not shown: {len(rest):,}, with {lines:,} accepted in all.", quiet=True)
