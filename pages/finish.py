"""The final list: downloading it, finishing the selection, and carrying it into the next stage."""

from collections.abc import Iterator
from functools import partial

import streamlit as st

from pages.components import session, text
from pages.components.selection_bar import OpenSelection, open_selection
from storage.queries.selections import Verdict
from workflows.core.wording import counted
from workflows.exporting.files import EXPORTS
from workflows.selections import log, scales, verdicts
from workflows.shortlist import chosen, meeting, stages

_MOST_SHOWN = 500


def render() -> None:
    opened = open_selection("Finish and export", "Download your list at any time.")
    left, right = st.columns([3, 2], gap="large")
    with left:
        _accepted(opened)
    with right:
        with st.container(border=True):
            _downloads(opened)
        if opened.workspace.may_decide:
            with st.container(border=True), text.mendable():
                (_finished if opened.state.finished else _finish)(opened)


def _accepted(opened: OpenSelection) -> None:
    text.figures(verdicts.tally(opened.cohort, opened.state))
    header, rows = chosen.lines_as_text(opened.cohort, opened.state)
    if not rows:
        session.dead_end("No line has been accepted yet.", "review", "Review the candidates")
        return
    st.html("<style>.be-table td { white-space: nowrap; }</style>")
    shown = scales.on_show(opened.cohort, opened.state.settings)
    text.table(header, rows[:_MOST_SHOWN], numeric=range(1, len(shown) + 1))
    if sentence := scales.base_sentence(opened.cohort, opened.state.settings):
        text.paragraph(f"{sentence} The workbook and CSV files hold values.", quiet=True)
    if len(rows) > _MOST_SHOWN:
        text.paragraph(f"The first {_MOST_SHOWN} by name. Every download has all {len(rows):,}.", quiet=True)


def _downloads(opened: OpenSelection) -> None:
    text.subheading("Download")
    with st.container(gap="xsmall", key="stacks"):
        places = [
            st.container(),
            *(column for _ in range(len(EXPORTS) // 2) for column in st.columns(2, gap="xsmall")),
        ]
    for number, (place, export) in enumerate(zip(places, EXPORTS.values(), strict=False)):
        place.download_button(
            export.label,
            partial(export.content, opened.workspace, opened.selection),
            export.file_name(opened.workspace, opened.selection),
            type="secondary" if number else "primary",
            help=export.purpose,
            icon=":material/download:",
            on_click="ignore",
            width="stretch",
        )
    if opened.workspace.may_decide:
        session.link("bring_back", "Bring back a marked-up workbook")


def _finish(opened: OpenSelection) -> None:
    text.subheading("Finish")
    text.paragraph("Finishing makes your accepts and rejects history for later cohorts. You can reopen it.")
    if doubts := list(_doubts(opened)):
        text.message("\n".join(doubts), "warning")
    session.link("second_look", "Take a second look first")
    if not _carry(opened, "Finish and carry") and st.button(
        "Finish this selection", icon=":material/check:", width="stretch"
    ):
        log.finish(opened.workspace, opened.selection)
        text.tell_after_rerun("Finished. Later cohorts now learn from this selection.")
        st.rerun()


def _doubts(opened: OpenSelection) -> Iterator[str]:
    workspace, state = opened.workspace, opened.state
    if held := state.counts[Verdict.HOLD]:
        yield f"Still on hold, and so not in the final list: {counted(held, 'line')}."
    if (over := len(verdicts.accepted_rows(opened.cohort, state)) - state.settings.target) > 0:
        yield f"Your list is {counted(over, 'line')} over its target."
    if len(sides := meeting.joined(workspace, state)) > 1 and (
        left := sum(map(len, meeting.compare(workspace, sides).unsettled(state).values()))
    ):
        yield f"The meeting has yet to settle {counted(left, 'line')}."


def _finished(opened: OpenSelection) -> None:
    text.subheading("Finished")
    text.paragraph("Later cohorts learn from these decisions.")
    _carry(opened, "Carry")
    if st.button("Reopen to change", icon=":material/lock_open:", width="stretch"):
        log.reopen(opened.workspace, opened.selection)
        session.go("review")


def _carry(opened: OpenSelection, verb: str) -> bool:
    """Returns whether the breeder has asked for the form."""
    count = len(verdicts.accepted_rows(opened.cohort, opened.state))
    key = f"carry-{opened.selection.id}-{opened.state.position}"
    if not (count and st.toggle("Carry the accepted lines into the next stage", key=key)):
        return False
    usual = stages.suggest(opened.workspace, opened.cohort.info)
    with st.form("carry", border=False):
        left, right = st.columns(2)
        to = stages.NextStage(
            left.text_input("Cohort", usual.cohort, max_chars=100, help="A new name, or a later cohort's."),
            right.text_input("Stage", usual.stage, max_chars=100, help="Cohorts learn from their own stage."),
        )
        checks = bool(opened.cohort.is_check.any()) and st.checkbox("With the checks", value=True)
        if st.form_submit_button(f"{verb} {counted(count, 'line')}", type="primary", width="stretch"):
            text.tell_after_rerun(stages.carry(opened.workspace, opened.selection, to, with_checks=checks))
            st.rerun()
    return True
