"""Population structure: the lines on the markers' principal components."""

from collections import Counter, defaultdict

import plotly.graph_objects as go
import streamlit as st

from pages.components import charts, session, text
from workflows.core.workspace import Workspace
from workflows.evaluation.population import Point, population_structure

_QUESTIONS = {
    "Cohort": "Do the cohorts share their genetics? Where they overlap, what markers say carries over.",
    "Family": "Do families hold together? A line far from its sibs may be mislabelled.",
    "Decision": "Do the accepted lines come from one corner, or from all over?",
}
_COLOURS = 8
_OTHERS = "Others"


def show(workspace: Workspace) -> None:
    with st.spinner("Finding the principal components…"):
        structure = population_structure(workspace)
    shares, scores = structure.components.shares, structure.components.scores
    if len(shares) < 2 or not structure.points:
        session.dead_end("This needs the markers of lines in a cohort.", "upload", "Upload markers")
        return
    with st.container(horizontal=True, vertical_alignment="bottom"):
        cohorts = list(dict.fromkeys(point.cohort for point in structure.points))
        usual = "Cohort" if len(cohorts) > 1 else "Family"
        by = st.segmented_control("Colour by", _QUESTIONS, default=usual, required=True)
        shown = st.selectbox("Cohort", cohorts, index=None, placeholder="All cohorts", width=220)
        across = st.selectbox(
            "Components",
            range(0, len(shares) - 1, 2),
            format_func=lambda at: f"{at + 1} and {at + 2}",
            width=140,
        )
    text.paragraph(_QUESTIONS[by])
    figure = go.Figure()
    for name, points in _groups([p for p in structure.points if shown in (None, p.cohort)], by).items():
        colour = charts.DECISION_COLOURS[name] if by == "Decision" else None if name else charts.GREY
        rows = [point.row for point in points]
        figure.add_trace(
            charts.scatter_for(len(structure.points))(
                x=scores[rows, across],
                y=scores[rows, across + 1],
                text=[charts.plain(" · ".join(filter(None, point[1:]))) for point in points],
                hoverinfo="text",
                mode="markers",
                marker={"size": 6, "opacity": 0.75 if name else 0.3, "color": colour},
                name=charts.plain(name or _OTHERS),
            )
        )
    figure.update_xaxes(
        title=f"Component {across + 1} ({shares[across]:.1%} of marker variance)", zeroline=False
    )
    figure.update_yaxes(title=f"Component {across + 2} ({shares[across + 1]:.1%})", zeroline=False)
    charts.show(figure, height=540)


def _groups(points: list[Point], by: str) -> dict[str, list[Point]]:
    """In drawing order. Groups beyond the colours that can be told apart come first, under ""."""
    labels: list[str] = [getattr(point, by.lower()) or "" for point in points]
    if by == "Cohort":
        named = list(dict.fromkeys(labels))[-_COLOURS:]
    else:
        named = [label for label, _ in Counter(filter(None, labels)).most_common(_COLOURS)]
    groups = defaultdict(list)
    for label, point in zip(labels, points, strict=True):
        groups[label if label in named else ""].append(point)
    return {label: groups[label] for label in ("", *named) if label in groups}
