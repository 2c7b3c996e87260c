"""The settings that a selection is started with, and the dialog that changes them later."""

from typing import Any
from uuid import uuid4

import streamlit as st

from pages.components import fields, text
from recommender.models.registry import MODELS
from recommender.problem import Predictors
from storage.queries.cohort_data import CohortData
from storage.queries.cohorts import CohortInfo
from storage.queries.selections import Selection
from workflows.catalogue.cohorts import load_cohort
from workflows.core.workspace import Workspace
from workflows.selections import adjusting, log, scales
from workflows.selections.settings import CHECKS_MEAN, Settings

PREDICTORS = {
    Predictors.ALL: "Traits and markers",
    Predictors.TRAITS: "Traits only",
    Predictors.MARKERS: "Markers only",
}


def main_settings(cohort: CohortInfo, now: Settings, form: str = "start") -> dict[str, Any]:
    """Fields of `Settings`, as the user has set them."""
    row = st.container(horizontal=True)
    target = row.number_input(
        "Lines to keep",
        value=now.target,
        help=f"Your target, of {cohort.candidates:,}. You can go past it and trim later.",
        key=f"{form}-target-{cohort.id}-{now.target}",
        width=130,
    )
    model = row.selectbox(
        "Model",
        list(MODELS),
        index=list(MODELS).index(now.model),
        format_func=lambda name: MODELS[name].label,
        help="The recommended model learns from every decision. Most others learn once a round.",
        key=f"{form}-model",
    )
    return {"target": target, "model": model}


def expert_settings(
    workspace: Workspace, now: Settings, breeder: str | None, form: str = "start"
) -> dict[str, Any]:
    left, right = st.columns(2)
    predictors = left.selectbox(
        "Learn from",
        list(PREDICTORS),
        index=list(Predictors).index(Predictors(now.predictors)),
        format_func=PREDICTORS.__getitem__,
        key=f"{form}-predictors",
    )
    with right:
        round_size = fields.count(
            "Decisions per round",
            f"{form}-round",
            now.round_size,
            placeholder="Automatic",
            help="Left empty, a round is as long as your target still lacks lines, and at least 10.",
        )
    finished = {each.breeder for each in log.list_selections(workspace) if each.finished_at}
    colleagues = sorted(name for name in {*finished, now.learn_from} if name and name != breeder)
    learn_from = None
    if colleagues:
        learn_from = fields.choice(
            "Start from a colleague's history",
            f"{form}-colleague",
            colleagues,
            now.learn_from,
            placeholder="No, only my own and the programme's",
            help="Used for the cohorts in which you have no finished selection.",
        )
    all_stages = st.checkbox("Also learn from cohorts at other stages", now.all_stages, f"{form}-stages")
    return {
        "predictors": predictors,
        "round_size": round_size,
        "learn_from": learn_from,
        "all_stages": all_stages,
    }


def settings_button(workspace: Workspace, selection: Selection) -> None:
    if st.button("Settings", icon=":material/tune:"):
        # Fields of its own at each opening, or what was typed and never saved would show as if it had been.
        _dialog(workspace, selection, log.load(workspace, selection.id).settings, uuid4().hex)


@st.dialog("Settings", width="medium")
def _dialog(workspace: Workspace, selection: Selection, now: Settings, form: str) -> None:
    with text.mendable():
        cohort = load_cohort(workspace, selection.cohort_id)
        typed = main_settings(cohort.info, now, form) | _display_settings(cohort, now, form)
        text.subheading("Learning")
        typed |= expert_settings(workspace, now, selection.breeder, form)
        if st.button("Save", type="primary", width="stretch"):
            adjusting.save_form(workspace, selection, now, typed)
            st.session_state["visit"] = st.session_state.get("visit", 0) + 1
            st.rerun()


def _display_settings(cohort: CohortData, now: Settings, form: str) -> dict[str, Any]:
    text.subheading("Traits on show")
    names = [each.trait.name for each in scales.in_order(cohort, now)]
    left, right = st.columns(2)
    with left:
        first = fields.choices(
            "Show first, in this order",
            f"{form}-first",
            names,
            now.trait_order,
            placeholder="Yield, then as in your file",
            select_all=False,
        )
    with right:
        hidden = fields.choices(
            "Hide",
            f"{form}-hidden",
            [name for name in names if name not in first],
            now.hidden_traits,
            placeholder="None",
            help="A hidden trait still counts for the model and the limits, and is in exported files.",
        )
    base = now.against_check
    if base or scales.bases(cohort):
        base = fields.choice(
            "Show traits against a check",
            f"{form}-base",
            scales.bases(cohort),
            base,
            format_func=lambda name: text.capital(name) if name == CHECKS_MEAN else name,
            placeholder="No, as values",
            help="As a percentage, or as a difference for values that lie around zero. It holds for bars, "
            "numbers, filters, new limits and the report.",
        )
    hidden = [name for name in hidden if name not in first]
    return {"trait_order": tuple(first), "hidden_traits": tuple(hidden), "against_check": base}
