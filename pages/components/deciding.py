"""Deciding many lines at once: a dialog that lists exactly which, and a button to undo the step."""

from collections.abc import Sequence

import streamlit as st

from pages.components import text
from pages.components.selection_bar import OpenSelection
from recommender.arrays import Floats
from recommender.errors import UserError
from storage.queries.selections import Decision, Verdict
from workflows.core.wording import counted
from workflows.selections import log, verdicts
from workflows.selections.merit import MERIT_REASONS, OTHER_REASONS
from workflows.selections.state import USUAL_TAGS, State
from workflows.shortlist.exploring import marks_for_many

_ACTIONS: dict[str, Verdict | None] = {
    "Accept": Verdict.ACCEPT,
    "Hold": Verdict.HOLD,
    "Reject": Verdict.REJECT,
    "Tag or note": None,
}
_DONE = {Verdict.ACCEPT: "Accepted", Verdict.HOLD: "Held", Verdict.REJECT: "Rejected", None: "Marked"}


@st.dialog("Decide together", width="large")
def decide_many(opened: OpenSelection, rows: Sequence[int], index: Floats | None = None) -> None:
    cohort, state = opened.cohort, log.load(opened.workspace, opened.selection.id)
    form, listing = st.container(key="stacks-dialog").columns([2, 3], gap="large")
    with form:
        action = st.segmented_control("What to do", list(_ACTIONS), width="stretch")
        verdict = _ACTIONS.get(action or "")
        reason = st.selectbox(
            "Reason",
            [*MERIT_REASONS, *OTHER_REASONS],
            index=None,
            placeholder="Optional",
            disabled=verdict is None,
        )
        if verdict == Verdict.REJECT:
            learns = "learns nothing from" if reason in OTHER_REASONS else "learns from"
            text.paragraph(f"The model {learns} these rejections.", quiet=True)
        used = sorted({tag for standing in state.standings.values() for tag in standing.tags})
        tags = st.multiselect(
            "Add tags",
            list(dict.fromkeys([*USUAL_TAGS, *used])),
            accept_new_options=True,
            placeholder="Optional",
        )
        note = st.text_input("Add a note", placeholder="Optional", max_chars=1000).strip()
        others = sum(state.of(cohort.entry_ids[row]).verdict not in (None, verdict) for row in rows)
        overrule = bool(verdict and others) and st.checkbox(
            f"Also change the {counted(others, 'line')} already decided otherwise"
        )
    marks = marks_for_many(
        cohort, state, rows, verdict, reason=reason, note=note, tags=tags, overrule=overrule, index=index
    )
    with listing:
        listed = [cohort.row_of[mark.entry_id] for mark in marks] if marks or verdict else rows
        _lines(opened, state, listed, len(rows) - len(listed))
    # The key names the step, so a click never lands on one that has changed since it was drawn. It leaves out
    # the note, which arrives with the click if it has just been typed.
    if form.button(
        f"{action or 'Decide'} {counted(len(listed), 'line')}",
        type="primary",
        disabled=not (action and listed),
        width="stretch",
        key=f"decide-{hash((action, overrule, state.position, *rows))}",
    ):
        with form, text.mendable():
            if not marks:
                raise UserError("Add a tag or a note that these lines do not have yet.")
            log.mark(opened.workspace, opened.selection, marks)
            text.tell_after_rerun(f"{_DONE[verdict]} {counted(len(marks), 'line')}, as one step to undo.")
            st.rerun()


def undo_button(opened: OpenSelection) -> None:
    """For the breeder's last step, if it was one on many lines or was not taken at the desk."""
    step = next((each.event for each in opened.state.steps[-1:] if not each.event.detail), None)
    if step and step.made_by == opened.workspace.user and opened.may_change:
        what = _described(step.marks)
        if st.button(f"Undo: {what}", icon=":material/undo:", key=f"undo-{step.uid}"):
            log.undo(opened.workspace, opened.selection, step.uid)
            text.tell_after_rerun(f"Undone: {what}.")
            st.rerun()


def _described(marks: Sequence[Decision]) -> str:
    verdicts = {mark.verdict for mark in marks}
    done = _DONE[Verdict(only)] if len(verdicts) == 1 and (only := verdicts.pop()) else "Changed"
    return f"{done.lower()} {counted(len(marks), 'line')}"


def _lines(opened: OpenSelection, state: State, rows: Sequence[int], left_out: int) -> None:
    cohort, decided = opened.cohort, verdicts.decisions(opened.cohort, state)
    others = f" The other {left_out:,} stay as they are." if left_out else ""
    text.paragraph(f"This changes exactly these lines.{others}")
    lines = {
        "Line": [cohort.names[row] for row in rows],
        "Family": [cohort.families[row] or "" for row in rows],
        "Now": [str(decided[row]) for row in rows],
    }
    st.dataframe(lines, height=350, hide_index=True)
