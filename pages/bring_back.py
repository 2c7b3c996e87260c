"""Bringing back a workbook that was marked up offline: conflicts first, then one button."""

from pathlib import Path
from tempfile import TemporaryDirectory

import streamlit as st
from streamlit.typing import UploadedFile

from pages.components import session, text
from pages.components.deciding import undo_button
from pages.components.selection_bar import open_selection, say_why_locked
from storage.formats.marked_up import MarkedUp, read_marked_up
from workflows.core.wording import counted
from workflows.exporting import returning
from workflows.exporting.returning import Change, WorkbookReturn
from workflows.exporting.stamps import OtherSelection

_MOST_SHOWN = 2000


def render() -> None:
    opened = open_selection("Bring back a workbook", "Nothing is stored until you say so.")
    say_why_locked(opened)
    if not opened.workspace.may_decide:
        return
    turn = st.session_state.get("workbooks brought back", 0)
    file = st.file_uploader("Your workbook", key=f"workbook-{turn}", label_visibility="collapsed")
    if file is None:
        text.paragraph(
            "Download the Excel workbook from the Export page. In its decision column write accept, reject "
            "or hold; change destinations, reasons, notes and tags if you wish. "
            "Sorting and filtering do no harm."
        )
        session.link("finish", "Go to Export")
        undo_button(opened)
        return
    try:
        plan = returning.plan(opened.workspace, opened.selection, _read(file))
    except OtherSelection as other:
        text.message(str(other), "warning")
        if st.button("Bring it to that selection", type="primary"):
            session.choose_selection(other.selection)
            st.rerun()
        return
    overrule = _preview(plan)
    if not plan.changes:
        undo_button(opened)
    count = len(plan.changes) - len(plan.conflicts) + len(overrule)
    # The key names the state that was previewed, so a click on an older preview does nothing.
    if (
        opened.may_change
        and plan.changes
        and st.button(
            f"Import {counted(count, 'change')}",
            type="primary",
            disabled=not count,
            key=f"import-{file.file_id}-{plan.state.position}",
        )
    ):
        text.tell_after_rerun(returning.apply(opened.workspace, plan, overrule))
        st.session_state["workbooks brought back"] = turn + 1
        st.rerun()


def _read(file: UploadedFile) -> MarkedUp:
    known: tuple[str, MarkedUp] | None = st.session_state.get("workbook read")
    if known is None or known[0] != file.file_id:
        with TemporaryDirectory() as folder, st.spinner("Reading…"):
            path = Path(folder) / "workbook"
            path.write_bytes(file.getbuffer())
            known = st.session_state["workbook read"] = file.file_id, read_marked_up(path, file.name)
    return known[1]


def _preview(plan: WorkbookReturn) -> list[str]:
    """Returns the lines in conflict for which the workbook is to stand."""
    overrule: list[str] = []
    if plan.conflicts:
        text.subheading(counted(len(plan.conflicts), "conflict"))
        text.paragraph(
            "The workbook was marked without sight of what the app now holds for these.", quiet=True
        )
        _changes(plan.conflicts)
        overrule = st.multiselect(
            "Take the workbook's side for",
            [change.line for change in plan.conflicts],
            placeholder="None: what is in the app stands",
            select_all=True,
        )
    for notice in plan.notices:
        text.message(notice, "warning")
    if others := plan.changes[len(plan.conflicts) :]:
        text.subheading(counted(len(others), "change"))
        _changes(others)
    if not plan.changes:
        text.message("The workbook's decisions, reasons, notes and tags hold nothing new.")
    return overrule


def _changes(changes: list[Change]) -> None:
    text.table(*returning.changes_table(changes[:_MOST_SHOWN]))
    if len(changes) > _MOST_SHOWN:
        text.paragraph(f"And {len(changes) - _MOST_SHOWN:,} more.", quiet=True)
