"""Trial results: a trait's trials, the lines' means over them, and the plots behind those."""

from functools import partial
from importlib import import_module

import streamlit as st

from pages.components import analysing, downloads, session, text
from pages.trials import units
from workflows.catalogue.trials import TrialData
from workflows.core.wording import file_stem
from workflows.core.workspace import Workspace
from workflows.exporting.trial_tables import trial_workbook
from workflows.trials.choosing import TrialChoice, choice_of_years, years_of

# The title, and the module in `pages.trials`.
_VIEWS = {
    "Lines": "means",
    "Trials": "overview",
    "Suspect plots": "plots",
    "Head to head": "head_to_head",
    "Stability": "stability",
    "A line's record": "line",
}


def render() -> None:
    workspace = session.workspace()
    text.heading("Trial results", programme=workspace.programme)
    offer = "With some, this page shows how each line did against the checks, and how good each trial was."
    held = analysing.trials_or_stop(workspace, offer)
    left, right = st.columns([3, 2], vertical_alignment="bottom")
    with left:
        choice = _choice(workspace, held)
    results = analysing.results_or_stop(workspace, choice)
    with right.container(horizontal=True, horizontal_alignment="right", vertical_alignment="center"):
        downloads.button(
            "Excel workbook",
            partial(trial_workbook, workspace, results),
            file_stem(workspace.programme.label, results.title, "trials") + ".xlsx",
            icon=":material/download:",
            on_click="ignore",
        )
        session.link("predict", "From trials to a selection", **_carried_on(held, choice))
    units.ask(workspace, results)
    for tab, module in zip(
        st.tabs(list(_VIEWS), key="trials view", on_change="rerun"), _VIEWS.values(), strict=True
    ):
        if tab.open:
            with tab, text.mendable():
                import_module(f"pages.trials.{module}").show(workspace, results)


def _carried_on(held: TrialData, choice: TrialChoice) -> dict[str, list[str]]:
    """The latest year's trials, or all, need no carrying: that page offers their lines by itself."""
    years = years_of(held, choice.trait)
    usual = [choice_of_years(held, choice.trait, each).trial_ids for each in (years, years[-1:])]
    trials = [] if choice.trial_ids in usual else list(map(str, choice.trial_ids))
    return {"trait": [choice.trait], "trial": trials, "spatial": [] if choice.spatial else ["off"]}


def _choice(workspace: Workspace, held: TrialData) -> TrialChoice:
    first, second, third = st.columns([2, 3, 1.2], vertical_alignment="bottom")
    with first:
        trait = analysing.choose_trait(held)
    known = years_of(held, trait)
    years = second.multiselect(
        "Years",
        known,
        known[-1:],
        format_func=lambda year: str(year or "No year"),
        placeholder="All years",
        key=f"trial years {workspace.programme.id} {known}",
    )
    with third.popover("More", width="stretch"):
        names = {each.id: each.name for each in held.trials.values()}
        offered = choice_of_years(held, trait, years or known).trial_ids
        only = st.multiselect(
            "Only these trials",
            sorted(offered, key=names.__getitem__),
            format_func=names.__getitem__,
            placeholder="All of those years",
            key=f"only trials {offered}",
        )
        spatial = st.toggle("Correct for field position", True, help="Needs each plot's row and column.")
    return TrialChoice(trait, tuple(sorted(only)) or offered, spatial)
