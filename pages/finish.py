"""The final list: downloading it, finishing the selection, and carrying it into the next stage."""

from functools import partial

import streamlit as st

from pages.components import downloads, sending, session, text
from pages.components.selection_bar import OpenSelection
from storage.queries.selections import Destination, Selection
from workflows.catalogue.cohorts import list_cohorts, load_cohort
from workflows.core.wording import counted
from workflows.core.workspace import Workspace
from workflows.exporting.files import EXPORTS
from workflows.planting.carrying import carry_and_fill
from workflows.selections import lists, log, scales, verdicts
from workflows.selections.state import State
from workflows.shortlist import chosen, finishing, stages

_MOST_SHOWN = 500


def render() -> None:
    workspace, selection = session.selection()
    cohort = load_cohort(workspace, selection.cohort_id)
    with st.container(horizontal=True, vertical_alignment="center"):
        heading = st.container()
        opened = OpenSelection(workspace, cohort, _choose_list(workspace, selection))
    with heading:
        said = f"Cohort {cohort.info.name}. {lists.described(workspace, opened.state)}"
        text.heading("Finish and export", said, workspace.programme)
    left, right = st.columns([3, 2], gap="large")
    with left:
        _doubts(opened)
        _accepted(opened)
    with right:
        with st.container(border=True):
            _downloads(opened)
        if opened.workspace.may_decide:
            with st.container(border=True), text.mendable():
                (_finished if opened.state.finished else _finish)(opened)
        sending.show(opened)


def _choose_list(workspace: Workspace, selection: Selection) -> State:
    """After a meeting its list, unless the breeder asks for another. The tab's own selection stays."""
    states = {each.selection.id: each for each in lists.selections_of(workspace, selection.cohort_id)}
    final = lists.list_among(list(states.values()), workspace.user)
    asked = st.session_state.pop("list to export", None)
    key = f"list-{selection.id}-{list(states)}"
    if asked in states or key not in st.session_state:
        st.session_state[key] = (
            asked if asked in states else (final.selection if final and final.joins else selection).id
        )
    if len(states) == 1:
        return states[selection.id]
    return states[
        st.selectbox(
            "List",
            list(states),
            format_func=lambda each: lists.titled(states[each].selection),
            key=key,
            width=280,
        )
    ]


def _open(opened: OpenSelection, page: str) -> None:
    session.choose_selection(opened.selection)
    session.go(page)


def _way_to(opened: OpenSelection, page: str, label: str) -> None:
    """Unlike a link, it takes along the list on show."""
    if st.button(label, type="tertiary", icon=":material/arrow_forward:"):
        _open(opened, page)


def _accepted(opened: OpenSelection) -> None:
    text.figures(verdicts.tally(opened.cohort, opened.state))
    header, rows = chosen.lines_as_text(opened.cohort, opened.state)
    if not rows:
        text.message("No line has been accepted yet.")
        _way_to(opened, "review", "Review the candidates")
        return
    if destinations := finishing.destinations(opened.cohort, opened.state):
        text.paragraph(destinations)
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
        with place:
            downloads.button(
                export.label,
                partial(export.content, opened.workspace, opened.selection),
                export.file_name(opened.workspace, opened.selection),
                type="secondary" if number else "primary",
                help=export.purpose,
                icon=":material/download:",
                on_click="ignore",
                width="stretch",
            )
    _way_to(opened, "planting", "Design the next trial")
    if opened.workspace.may_decide:
        _way_to(opened, "bring_back", "Bring back a marked-up workbook")


def _finish(opened: OpenSelection) -> None:
    text.subheading("Finish")
    text.paragraph("Finishing makes your accepts and rejects history for later cohorts. You can reopen it.")
    workspace, cohort = opened.workspace, opened.cohort
    if (left := len(finishing.left_to_files(workspace, cohort, opened.state))) and st.button(
        f"Keep the imported decisions on the other {counted(left, 'line')}", width="stretch"
    ):
        taken = finishing.take_over_imported(workspace, cohort, opened.selection)
        text.tell_after_rerun(f"Took over {counted(taken, 'imported decision')}.")
        st.rerun()
    _way_to(opened, "second_look", "Take a second look first")
    if not _carry(opened, "Finish and carry") and st.button(
        "Finish this selection", icon=":material/check:", width="stretch", key=f"finish-{opened.selection.id}"
    ):
        log.finish(opened.workspace, opened.selection)
        text.tell_after_rerun("Finished. Later cohorts now learn from this selection.")
        st.rerun()


def _doubts(opened: OpenSelection) -> None:
    if doubts := list(finishing.doubts(opened.workspace, opened.cohort, opened.state)):
        text.message("\n".join(doubts), "warning")


def _finished(opened: OpenSelection) -> None:
    text.subheading("Finished")
    text.paragraph("Later cohorts learn from these decisions.")
    _carry(opened, "Carry")
    if st.button("Reopen to change", icon=":material/lock_open:", width="stretch"):
        log.reopen(opened.workspace, opened.selection)
        _open(opened, "meeting" if opened.state.joins else "review")


def _carry(opened: OpenSelection, verb: str) -> bool:
    """Returns whether the breeder has asked for the form."""
    onward, again, _ = (
        len(verdicts.accepted_rows(opened.cohort, opened.state, each)) for each in Destination
    )
    count = onward + again
    key = f"carry-{opened.selection.id}-{opened.state.position}"
    # With nothing left to carry, carrying again is still how the earlier lines are taken out.
    offered = count or stages.out_of_date(opened.workspace, opened.cohort, opened.state)
    if not (offered and st.toggle("Carry the accepted lines into the next stage", key=key)):
        return False
    usual = stages.suggest(opened.workspace, opened.cohort.info)
    with st.form("carry", border=False):
        to = usual
        if onward:
            left, right = st.columns(2)
            to = stages.NextStage(
                left.text_input(
                    "Cohort", usual.cohort, max_chars=100, help="A new name, or a later cohort's."
                ),
                right.text_input(
                    "Stage", usual.stage, max_chars=100, help="A cohort that exists keeps its own."
                ),
            )
        if again:
            name = stages.retest_cohort(list_cohorts(opened.workspace), opened.cohort.info)
            text.paragraph(f"To be tested again at this stage, in cohort {name}: {counted(again, 'line')}.")
        checks = bool(opened.cohort.is_check.any()) and st.checkbox("With the checks", value=True)
        if st.form_submit_button(f"{verb} {counted(count, 'line')}", type="primary", width="stretch"):
            text.tell_after_rerun(carry_and_fill(opened.workspace, opened.selection, to, with_checks=checks))
            st.rerun()
    return True
