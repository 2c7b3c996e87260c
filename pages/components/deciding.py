"""Deciding many lines at once: a dialog that lists exactly which, and a button to undo the step."""

from collections.abc import Callable, Sequence
from functools import partial
from uuid import uuid4

import streamlit as st

from pages.components import text
from pages.components.selection_bar import OpenSelection
from recommender.arrays import Floats
from storage.queries.cohort_data import CohortData
from storage.queries.selections import Decision, Destination, Verdict
from workflows.catalogue.cohorts import load_cohort
from workflows.core.wording import counted
from workflows.selections import log
from workflows.selections.merit import MERIT_REASONS, OTHER_REASONS
from workflows.selections.state import DESTINATIONS, USUAL_TAGS, State
from workflows.shortlist import exploring, together

_ACTIONS: dict[str, Verdict | None] = {
    "Accept": Verdict.ACCEPT,
    "Hold": Verdict.HOLD,
    "Reject": Verdict.REJECT,
    "Tag or note": None,
}
_DONE = {Verdict.ACCEPT: "Accepted", Verdict.HOLD: "Held", Verdict.REJECT: "Rejected", None: "Marked"}


def decide_many(
    opened: OpenSelection,
    rows: Sequence[int],
    index: Floats | None = None,
    on_done: Callable[[], None] = lambda: None,
) -> None:
    # Fields of its own at each opening, or a tick left from the last time would count for other lines.
    _dialog(opened, opened.cohort.entry_ids[list(rows)].tolist(), index, on_done, uuid4().hex)


@st.dialog("Decide together", width="large")
def _dialog(
    opened: OpenSelection, entries: list[int], index: Floats | None, on_done: Callable[[], None], form: str
) -> None:
    with text.mendable():
        workspace, selection = opened.workspace, opened.selection
        cohort, state = load_cohort(workspace, selection.cohort_id), log.load(workspace, selection.id)
        rows = [cohort.row_of[entry] for entry in entries if entry in cohort.row_of]
        left, right = st.container(key="stacks-dialog").columns([2, 3], gap="large")
        with left:
            action = st.segmented_control("What to do", list(_ACTIONS), width="stretch", key=f"{form}-action")
            verdict = _ACTIONS.get(action or "")
            # One place for what depends on the verdict, so that the fields below it are not drawn anew.
            with st.container():
                destination, reason = _destination_or_reason(verdict, form)
            remarks = together.Remarks(reason, *_note_and_tags(state, form))
            with st.container():
                step = _step(cohort, state, rows, verdict, destination, form)
        with right:
            _lines(step, len(rows))
        # The key names the lines and where each stands, so a click never lands on a list that has changed.
        standing = [(row, state.of(cohort.entry_ids[row]).verdict) for row in step.rows]
        key, label = f"{form}-{hash((action, destination, *standing))}", counted(len(step.rows), "line")
        pressed = st.button(
            f"{action or 'Decide'} {label}",
            type="primary",
            disabled=not (action and step.rows),
            width="stretch",
            key=key,
        )
        _tell_if_changed(form, key, state)
        if pressed:
            same_rows = cohort.entry_ids.tolist() == opened.cohort.entry_ids.tolist()
            taken = together.take(workspace, step, remarks, index if same_rows else None)
            on_done()
            text.tell_after_rerun(
                f"{_DONE[verdict]} {counted(len(taken.marks), 'line')}, as one step to undo."
            )
            st.rerun()


def undo_button(opened: OpenSelection) -> None:
    step = together.last_step(opened.workspace, opened.state)
    if step and opened.may_change:
        what = _described(step.marks)
        if st.button(f"Undo: {what}", icon=":material/undo:", key=f"undo-{step.uid}"):
            log.undo(opened.workspace, opened.selection, step.uid)
            text.tell_after_rerun(f"Undone: {what}.")
            st.rerun()


def _destination_or_reason(verdict: Verdict | None, form: str) -> tuple[str, str | None]:
    if verdict == Verdict.ACCEPT:
        return st.selectbox(
            "Goes to", list(DESTINATIONS), format_func=DESTINATIONS.__getitem__, key=f"{form}-destination"
        ), None
    reason = st.selectbox(
        "Reason",
        [*MERIT_REASONS, *OTHER_REASONS],
        index=None,
        placeholder="Optional",
        disabled=verdict is None,
        key=f"{form}-reason",
    )
    if verdict == Verdict.REJECT:
        learns = "learns nothing from" if reason in OTHER_REASONS else "learns from"
        text.paragraph(f"The model {learns} these rejections.", quiet=True)
    return Destination.ADVANCE, reason


def _note_and_tags(state: State, form: str) -> tuple[str, list[str]]:
    used = sorted({tag for standing in state.standings.values() for tag in standing.tags})
    known, new = st.columns(2)
    tags = known.multiselect(
        "Add tags", list(dict.fromkeys([*USUAL_TAGS, *used])), placeholder="Optional", key=f"{form}-tags"
    )
    # A field of its own, since a new option typed into a list is lost without Enter.
    tags.append(new.text_input("Or a new tag", placeholder="Optional", key=f"{form}-tag"))
    return st.text_input("Add a note", placeholder="Optional", key=f"{form}-note"), tags


def _step(
    cohort: CohortData, state: State, rows: list[int], verdict: Verdict | None, destination: str, form: str
) -> together.JointStep:
    """A tick holds for the number that it was given for."""
    plan = partial(together.plan, cohort, state, rows, verdict, destination)
    others = plan().otherwise
    overrule = bool(others) and st.checkbox(
        f"Also change the {counted(others, 'line')} already decided otherwise",
        key=f"{form}-overrule-{verdict}-{others}",
    )
    outside = len(plan(overrule=overrule).breaking)
    past_limits = bool(outside) and st.checkbox(
        f"Also accept the {counted(outside, 'line')} that your limits set aside",
        key=f"{form}-limits-{outside}",
    )
    return plan(overrule=overrule, past_limits=past_limits)


def _tell_if_changed(form: str, key: str, state: State) -> None:
    """Or a click on a list that a colleague has just changed would do nothing without a word."""
    was, position = st.session_state.get(f"{form} drawn", (key, state.position))
    st.session_state[f"{form} drawn"] = key, state.position
    if was != key and position != state.position:
        text.message("Some of these lines have just been decided. Check the list, then confirm.", "warning")


def _described(marks: Sequence[Decision]) -> str:
    verdicts = {mark.verdict for mark in marks}
    done = _DONE[Verdict(only)] if len(verdicts) == 1 and (only := verdicts.pop()) else "Changed"
    return f"{done.lower()} {counted(len(marks), 'line')}"


def _lines(step: together.JointStep, offered: int) -> None:
    cohort, rows, statuses = step.cohort, step.rows, exploring.statuses(step.cohort, step.state)
    already = f" ({step.already:,} already decided so)" if step.already else ""
    others = f" Left as they are: {counted(offered - len(rows), 'line')}{already}." * (offered > len(rows))
    text.paragraph(f"This changes exactly these lines.{others}")
    lines = {
        "Line": [cohort.names[row] for row in rows],
        "Now": [str(statuses[row]) for row in rows],
        "Family": [cohort.families[row] or "" for row in rows],
        "Breaks": [step.breaking.get(row, "") for row in rows],
    }
    st.dataframe({name: cells for name, cells in lines.items() if any(cells)}, height=300, hide_index=True)
