"""The traits: how each is spread in each cohort, its good direction, and its other names."""

import numpy as np
import plotly.graph_objects as go
import streamlit as st

from pages.components import charts, session, text
from pages.components.importing.controls import DIRECTIONS, choice
from storage.formats.words import some
from storage.queries.traits import Basis, Trait
from workflows.catalogue.cohorts import list_cohorts, load_cohort
from workflows.catalogue.traits import list_traits
from workflows.core.workspace import Workspace
from workflows.importing.corrections import edit_traits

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
                lambda direction: edit_traits(workspace, directions={trait.name: direction}),
                disabled=not workspace.may_decide,
                help="The ranking starts from the directions, until it has decisions to learn from.",
            )
            _unit(workspace, trait)
        text.subheading("How is it spread in each cohort?")
        _spread(workspace, trait)
    with right:
        rows = [
            [each.name, each.unit, DIRECTIONS[each.direction], some(cohorts, 5) or "Only in plots"]
            for each, cohorts in traits.items()
        ]
        text.table(["Trait", "Unit", "Direction", "In cohorts"], rows)
        others = [
            each.name
            for each, cohorts in traits.items()
            if each != trait and not set(cohorts) & set(traits[trait])
        ]
        if others and workspace.may_decide:
            _merge(workspace, trait, others)


def _unit(workspace: Workspace, trait: Trait) -> None:
    key = f"unit {trait.id} {trait.unit}"
    st.text_input(
        "Unit",
        trait.unit or "",
        max_chars=20,
        key=key,
        placeholder="Such as t/ha",
        on_change=lambda: edit_traits(workspace, units={trait.name: st.session_state[key]}),
        disabled=not workspace.may_decide,
        width=130,
    )


def _spread(workspace: Workspace, trait: Trait) -> None:
    figure = go.Figure()
    for info in list_cohorts(workspace):
        cohort = load_cohort(workspace, info.id)
        at = next((at for at, each in enumerate(cohort.traits) if each.trait_id == trait.id), None)
        if at is None:
            continue
        values, basis = cohort.values[:, at], cohort.traits[at].basis
        known = np.sort(values[~cohort.is_check & np.isfinite(values)])
        # Evenly spaced ranks keep the shape and both extremes.
        known = known[np.linspace(0, len(known) - 1, min(len(known), _MOST_POINTS)).round().astype(int)]
        name = charts.plain(info.name if basis == Basis.UPLOADED else f"{info.name} ({basis})")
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
    if not figure.data:
        text.paragraph("No cohort has values of it yet.", quiet=True)
        return
    figure.update_xaxes(type="category").update_yaxes(title=charts.plain(trait.name))
    charts.show(figure, height=440)


def _merge(workspace: Workspace, trait: Trait, others: list[str]) -> None:
    with st.container(border=True):
        text.paragraph(
            f"Is {trait.name} another name for a trait of other years? Join them, and history carries over."
        )
        into = st.selectbox("It is the same as", others, index=None)
        if st.button("Join the two traits", disabled=into is None) and into:
            edit_traits(workspace, joins={trait.name: into})
            text.tell_after_rerun(f"{trait.name} is now {into}, in later files too.")
            st.rerun()
