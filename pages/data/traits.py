"""The traits: how each is spread in each cohort, its good direction, and its other names."""

import numpy as np
import plotly.graph_objects as go
import streamlit as st

from pages.components import charts, session, text
from pages.components.importing.controls import choice
from pages.components.importing.corrections import DIRECTIONS
from storage.formats.words import some
from storage.queries.cohorts import Trait
from workflows.catalogue.cohorts import list_cohorts, load_cohort
from workflows.core.workspace import Workspace
from workflows.importing.inventory import list_traits, merge_traits, set_directions

_MOST_POINTS = 2000


def show(workspace: Workspace) -> None:
    traits = list_traits(workspace)
    if not traits:
        session.dead_end("No trait has been imported yet.", "upload", "Upload your lines")
        return
    by_name = {trait.name: trait for trait in traits}
    left, right = st.columns([3, 2], gap="large")
    with left:
        with st.container(horizontal=True):
            trait = by_name[st.selectbox("Trait", by_name)]
            choice(
                "Good direction",
                f"trait {trait.id}",
                DIRECTIONS,
                trait.direction,
                lambda direction: set_directions(workspace, {trait.name: direction}),
                disabled=not workspace.may_decide,
                help="The ranking starts from the directions, until it has decisions to learn from.",
            )
        text.subheading("How is it spread in each cohort?")
        _spread(workspace, trait)
    with right:
        rows = [[each.name, DIRECTIONS[each.direction], some(cohorts, 5)] for each, cohorts in traits.items()]
        text.table(["Trait", "Direction", "In cohorts"], rows)
        others = [
            each.name
            for each, cohorts in traits.items()
            if each != trait and not set(cohorts) & set(traits[trait])
        ]
        if others and workspace.may_decide:
            _merge(workspace, trait, others)


def _spread(workspace: Workspace, trait: Trait) -> None:
    figure = go.Figure()
    for info in list_cohorts(workspace):
        cohort = load_cohort(workspace, info.id)
        if trait not in cohort.traits:
            continue
        values = cohort.values[:, cohort.traits.index(trait)]
        known = np.sort(values[~cohort.is_check & np.isfinite(values)])
        # Evenly spaced ranks keep the shape and both extremes.
        known = known[np.linspace(0, len(known) - 1, min(len(known), _MOST_POINTS)).round().astype(int)]
        name = charts.plain(info.name)
        figure.add_violin(
            x=[name] * len(known), y=known, name=name, line_color=charts.GREEN, box_visible=True,
            spanmode="hard", points=False, hoverinfo="y", showlegend=False,
        )  # fmt: skip
        checks = np.flatnonzero(cohort.is_check)
        figure.add_scatter(
            x=[name] * len(checks),
            y=values[checks],
            hovertext=[charts.plain(cohort.names[row]) for row in checks],
            hoverinfo="text+y",
            mode="markers",
            marker={"color": charts.BLUE, "symbol": "diamond", "size": 9},
            name="Checks",
            legendgroup="checks",
            showlegend=bool(len(checks)) and not any(trace.showlegend for trace in figure.data),
        )
    figure.update_xaxes(type="category").update_yaxes(title=charts.plain(trait.name))
    charts.show(figure, height=440)


def _merge(workspace: Workspace, trait: Trait, others: list[str]) -> None:
    with st.container(border=True):
        text.paragraph(
            f"Is {trait.name} another name for a trait of other years? Join them, and history carries over."
        )
        into = st.selectbox("It is the same as", others, index=None)
        if st.button("Join the two traits", disabled=into is None) and into:
            merge_traits(workspace, trait.name, into)
            text.tell_after_rerun(f"{trait.name} is now {into}, in later files too.")
            st.rerun()
