"""Which model ranks the open selection."""

import streamlit as st

from pages.components import fields, session, text
from pages.components.selection_bar import OpenSelection, say_why_locked, selection_name
from pages.components.settings_form import PREDICTORS
from recommender.models.registry import MODELS
from recommender.problem import Predictors
from workflows.catalogue.cohorts import load_cohort
from workflows.core.workspace import Workspace
from workflows.selections import adjusting, log


def methods(workspace: Workspace) -> None:
    _, selection = session.selection()
    cohort, state = load_cohort(workspace, selection.cohort_id), log.load(workspace, selection.id)
    opened, now = OpenSelection(workspace, cohort, state), state.settings
    text.subheading(selection_name(workspace, cohort, selection))
    text.paragraph(
        "The recommended model learns from every decision. Most others learn once a round. "
        "Your decisions stay as they are, whichever you choose.",
        quiet=True,
    )
    say_why_locked(opened)
    key, locked = f"methods-{selection.uid}", not opened.may_change
    with st.form(key):
        first, second, third = st.columns(3)
        fields.show_saved(f"{key}-model", now.model)
        model = first.selectbox(
            "Model",
            list(MODELS),
            format_func=lambda name: MODELS[name].label,
            key=f"{key}-model",
            disabled=locked,
        )
        fields.show_saved(f"{key}-predictors", Predictors(now.predictors))
        predictors = second.selectbox(
            "Learn from",
            list(PREDICTORS),
            format_func=PREDICTORS.__getitem__,
            key=f"{key}-predictors",
            disabled=locked,
        )
        with third:
            round_size = fields.count(
                "Decisions per round",
                f"{key}-round",
                now.round_size,
                placeholder="Automatic",
                help="Left empty, a round is as long as your target still lacks lines, and at least 10.",
                disabled=locked,
            )
        saved = st.form_submit_button("Save", type="primary", disabled=locked)
    if saved:
        with text.mendable():
            typed = {"model": model, "predictors": predictors, "round_size": round_size}
            adjusting.save_form(workspace, selection, now, typed)
            text.tell_after_rerun(f"Saved. This selection is ranked by: {MODELS[model].label}.")
            st.rerun()
