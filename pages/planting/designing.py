"""Making or changing a design: the settings beside what they give, and the button that stores it."""

from collections.abc import Sequence
from dataclasses import replace
from uuid import uuid4

import streamlit as st

from pages.components import text
from pages.components.once import once
from pages.planting import form, preview
from recommender.errors import UserError
from workflows.catalogue.cohorts import load_cohort
from workflows.core.workspace import Workspace
from workflows.planting import storing
from workflows.planting.design import TrialDesign
from workflows.planting.replacing import replacement
from workflows.planting.request import DesignRequest
from workflows.selections.state import State


class _Form:
    """What a tab's form started from."""

    def __init__(self, saved: DesignRequest, replaces: str | None, *, beside_stored: bool) -> None:
        self.key, self.saved, self.replaces, self.beside_stored = uuid4().hex, saved, replaces, beside_stored
        self.shown: TrialDesign | None = None


def _slot(state: State) -> str:
    return f"design form {state.selection.uid}"


def begin(state: State, like: TrialDesign, *, in_its_place: bool) -> None:
    saved = (
        like.request if in_its_place else DesignRequest((), stock=like.request.stock, seed=storing.new_seed())
    )
    st.session_state[_slot(state)] = _Form(saved, like.code if in_its_place else None, beside_stored=True)
    st.rerun()


def is_open(state: State, stored: Sequence[TrialDesign]) -> bool:
    """A form closes when a colleague has meanwhile stored a design that it knows nothing of."""
    opened: _Form | None = st.session_state.get(_slot(state))
    if opened and not (opened.beside_stored and opened.replaces in (None, *(each.code for each in stored))):
        del st.session_state[_slot(state)]
    return _slot(state) in st.session_state


def show(workspace: Workspace, state: State, stored: Sequence[TrialDesign]) -> None:
    if _slot(state) not in st.session_state:
        usual = DesignRequest(storing.usual_fields(workspace), seed=storing.new_seed())
        st.session_state[_slot(state)] = _Form(usual, None, beside_stored=False)
    opened: _Form = st.session_state[_slot(state)]
    replaces = next((each for each in stored if each.code == opened.replaces), None)
    left, right = st.container(key="stacks").columns([1, 2.4], gap="large")
    with left, st.container(border=True):
        read = form.ask(opened.key, load_cohort(workspace, state.selection.cohort_id), opened.saved)
    with right:
        design, problem = None, "Name the sites, and a design is proposed."
        try:
            if (request := read()).fields:
                with st.spinner("Randomising…"):
                    design = storing.draft(workspace, state, request, replaces)
        except UserError as error:
            text.message(str(error), "error")
            problem = ""
        seen, opened.shown = opened.shown, design
        if design:
            preview.summary(design)
            if replaces and (warning := replacement(replaces, design)):
                text.message(warning, "warning")
        elif problem:
            text.message(problem)
        if _buttons(state, opened, "Replace the design" if replaces else "Store this design") and design:
            with text.mendable():
                if not (seen and seen.code == design.code):
                    raise UserError(
                        "The design has changed since you saw it. Look it over, and store it then."
                    )
                text.tell_after_rerun(
                    once(design.code, lambda: storing.save(workspace, state, design, replaces))
                )
                _close(state)
        if design:
            preview.maps(workspace, design)


def _buttons(state: State, opened: _Form, storing_label: str) -> bool:
    """Returns whether the design is to be stored."""
    with st.container(horizontal=True):
        # While there is no design, the button only hands over what has been typed.
        label = storing_label if opened.shown else "Show the design"
        pressed = st.button(label, type="primary", icon=":material/check:")
        if opened.shown and st.button("Randomise again", icon=":material/shuffle:"):
            opened.saved = replace(opened.saved, seed=storing.new_seed())
            st.rerun()
        if opened.beside_stored and st.button("Cancel"):
            _close(state)
    return pressed


def _close(state: State) -> None:
    del st.session_state[_slot(state)]
    st.rerun()
