"""Asking whether a trial is in another unit, and changing the answer."""

import numpy as np
import streamlit as st

from pages.components import fields, text
from pages.trials import changing
from recommender.arrays import Floats
from recommender.errors import UserError
from workflows.core.workspace import Workspace
from workflows.selections.adjusting import typed_number
from workflows.trials.results import TrialResults
from workflows.trials.screening import TrialChanges


def ask(workspace: Workspace, results: TrialResults) -> None:
    for question in results.questions:
        trial, name = question.trial_id, question.trial
        with st.container(border=True):
            text.message(f"{question.text} Until you answer, those values are not used.", "warning")
            with st.container(horizontal=True, vertical_alignment="center"):
                for factor, words in question.conversions.items():
                    changes = TrialChanges(units={trial: factor})
                    label = f"Multiply by {factor:g}" + f" ({words})" * bool(words)
                    changing.button(workspace, results, label, changes, _converted(name, factor))
                with st.popover("Another factor", key=f"another factor {trial}"):
                    _own_factor(workspace, results, trial, "asked")
                as_it_is = TrialChanges(units={trial: 1})
                changing.button(workspace, results, "It is right as it is", as_it_is, _converted(name, 1))
                leaving, left = TrialChanges(leave_out=[trial]), f"{name} is left out of {results.title}."
                changing.button(workspace, results, "Leave the trial out", leaving, left, place="asked")


def change(workspace: Workspace, results: TrialResults, trial: int) -> None:
    with st.popover("Unit", key=f"unit of {trial}"):
        _own_factor(workspace, results, trial, "trial")
        done = f"{results.trials['env'][trial]} has its values as they were imported."
        changing.button(workspace, results, "Take back what I said", TrialChanges(units={trial: None}), done)


def _own_factor(workspace: Workspace, results: TrialResults, trial: int, place: str) -> None:
    key = f"factor {place} {results.choice.trait} {trial}"
    typed = fields.number("Multiply the imported values by", key, placeholder="67.25")
    if st.button("Convert", key=f"convert {key}", disabled=not workspace.may_decide):
        with text.mendable():
            if (factor := typed_number(typed, _likely_factor(results, trial))) is None:
                raise UserError("Type a factor, such as 67.25.")
            done = _converted(results.trials["env"][trial], factor)
            changing.apply(workspace, results, TrialChanges(units={trial: factor}), done)


def _likely_factor(results: TrialResults, trial: int) -> Floats:
    """It tells whether 1,000 is a thousand."""
    plots = results.plots
    own = plots["trial_id"] == trial
    imported = (plots["value"] / plots["unit_factor"])[own].abs().median()
    return np.array([plots["value"][~own].abs().median() / (imported or 1)])


def _converted(name: str, factor: float) -> str:
    how = "are used as they are" if factor == 1 else f"are multiplied by {factor:g}"
    return f"The values of {name} {how}. To take that back, choose the trial under Trials, and then Unit."
