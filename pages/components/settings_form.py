"""The settings that a selection is started with, and that can be changed later."""

from typing import Any

import streamlit as st

from recommender.models.registry import MODELS
from recommender.problem import Predictors
from storage.queries.cohorts import CohortInfo
from workflows.core.workspace import Workspace
from workflows.selections import log
from workflows.selections.settings import Settings

PREDICTORS = {
    Predictors.ALL: "Traits and markers",
    Predictors.TRAITS: "Traits only",
    Predictors.MARKERS: "Markers only",
}


def main_settings(cohort: CohortInfo, now: Settings) -> dict[str, Any]:
    """Fields of `Settings`, as the user has set them."""
    row = st.container(horizontal=True)
    target = row.number_input(
        "Lines to keep",
        min_value=1,
        max_value=max(cohort.candidates, now.target),
        value=now.target,
        help="Your target. You can go past it and trim later.",
        key=f"target-{cohort.id}-{now.target}",
        width=170,
    )
    model = row.selectbox(
        "Model",
        list(MODELS),
        index=list(MODELS).index(now.model),
        format_func=lambda name: MODELS[name].label,
        help="The recommended model learns from every decision. Most others learn once a round.",
    )
    return {"target": target, "model": model}


def expert_settings(workspace: Workspace, now: Settings, breeder: str | None) -> dict[str, Any]:
    left, right = st.columns(2)
    predictors = left.selectbox(
        "Learn from",
        list(PREDICTORS),
        index=list(Predictors).index(Predictors(now.predictors)),
        format_func=PREDICTORS.__getitem__,
    )
    round_size = right.number_input(
        "Decisions per round",
        min_value=1,
        value=now.round_size,
        placeholder="Automatic",
        help="Left empty, a round is as long as your target still lacks lines, and at least 10.",
    )
    finished = {each.breeder for each in log.list_selections(workspace) if each.finished_at}
    colleagues = sorted(name for name in {*finished, now.learn_from} if name and name != breeder)
    learn_from = None
    if colleagues:
        learn_from = st.selectbox(
            "Start from a colleague's history",
            colleagues,
            index=colleagues.index(now.learn_from) if now.learn_from in colleagues else None,
            placeholder="No, only my own and the programme's",
            help="Used for the cohorts in which you have no finished selection.",
        )
    all_stages = st.checkbox("Also learn from cohorts at other stages", value=now.all_stages)
    return {
        "predictors": predictors,
        "round_size": round_size,
        "learn_from": learn_from,
        "all_stages": all_stages,
    }
