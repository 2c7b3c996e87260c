"""The settings that a selection is started with, and the dialog that changes them later."""

from typing import Any
from uuid import uuid4

import streamlit as st

from pages.components import fields, text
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


def ask_target(cohort: CohortInfo, now: Settings, form: str = "start") -> dict[str, Any]:
    """Like the other parts of the form, it gives fields of `Settings` as the user has set them."""
    target = st.number_input(
        "Lines to keep",
        value=now.target,
        help=f"Your target, of {cohort.candidates:,}. You can go past it and trim later.",
        key=f"{form}-target-{cohort.id}-{now.target}",
        width=160,
    )
    return {"target": target}


def ask_history(
    workspace: Workspace, now: Settings, breeder: str | None, form: str = "start"
) -> dict[str, Any]:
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
    return {"learn_from": learn_from, "all_stages": all_stages}


def settings_button(workspace: Workspace, selection: Selection) -> None:
    if st.button("Settings", icon=":material/tune:"):
        # Fields of its own at each opening, or what was typed and never saved would show as if it had been.
        _dialog(workspace, selection, log.load(workspace, selection.id).settings, uuid4().hex)


@st.dialog("Settings", width="medium")
def _dialog(workspace: Workspace, selection: Selection, now: Settings, form: str) -> None:
    with text.mendable():
        cohort = load_cohort(workspace, selection.cohort_id)
        typed = ask_target(cohort.info, now, form) | _display_settings(cohort, now, form)
        text.subheading("Learning")
        typed |= ask_history(workspace, now, selection.breeder, form)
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
