"""The meeting: selections side by side, disagreements first, settled into the programme's list."""

from functools import partial

import streamlit as st

from pages.components import fields, session, text
from pages.components.ballot import ballot
from pages.components.deciding import decide_many, undo_button
from pages.components.selection_bar import OpenSelection, export_button, open_selection, say_why_locked
from pages.components.settings_form import settings_button
from recommender.errors import UserError
from storage.queries.selections import Selection
from workflows.review.ballot import Ballot, side_name
from workflows.selections import log, verdicts
from workflows.selections.state import State
from workflows.shortlist.meeting import Meeting, begin, compare, held_for, meetings, usual_sides, usual_target


def render() -> None:
    # A second click stops the run that has begun a meeting before that run can open it.
    begun: list[Selection] = st.session_state.setdefault("meeting begun", [])
    if begun:
        session.choose_selection(begun[0])
        begun.clear()
    opened = open_selection("Meeting", "Set selections side by side and settle them into one list.")
    if under_way := held_for(opened.workspace, opened.state):
        _settle(opened, under_way)
        return
    workspace, cohort = opened.workspace, opened.cohort.info
    held = meetings(workspace, cohort.id)
    for meeting in reversed(held):
        with st.container(border=True, horizontal=True, vertical_alignment="center"):
            text.paragraph(f"{meeting.name} is {'finished' if meeting.finished_at else 'under way'}.")
            if st.button("Open the meeting", type="primary", key=f"meeting-{meeting.id}"):
                _open(meeting)
    known = log.list_selections(workspace, cohort.id)
    if len(known) < 2:
        why = "A meeting needs two selections of this cohort: a colleague's, or one for another segment."
        session.dead_end(why, "home", "Start another selection")
    elif not held or st.toggle("Hold another meeting, starting from what the last one settled"):
        _prepare(opened, known, begun)


def _prepare(opened: OpenSelection, known: list[Selection], begun: list[Selection]) -> None:
    choice, size, start = st.columns([5, 1.6, 1.6], vertical_alignment="bottom")
    labels = {each.id: side_name(each) for each in known}
    usual = [each.id for each in usual_sides(opened.workspace, opened.cohort.info)]
    chosen = choice.multiselect("Selections", list(labels), usual, format_func=labels.__getitem__)
    sides = [each for each in known if each.id in chosen]
    if len(sides) < 2:
        text.message("Choose two or more selections.")
        return
    meeting = compare(opened.workspace, sides)
    if opened.workspace.may_decide:
        with size:
            typed = fields.number("Lines to keep", "meeting target", usual_target(meeting))
        if start.button("Start settling", type="primary", width="stretch"):
            with text.mendable():
                begun.append(begin(opened.workspace, meeting, _target(typed), opened.state.settings))
                st.rerun()
    ballot(opened.workspace, opened.selection, _content(meeting), lambda _: "", deciding=False)


def _target(typed: str) -> int | None:
    if typed.strip() and not (typed.strip().isdecimal() and 0 < int(typed) < 10**9):
        raise UserError(
            "Lines to keep must be a whole number from 1, or empty for the selections' own target."
        )
    return int(typed) if typed.strip() else None


def _settle(opened: OpenSelection, meeting: Meeting) -> None:
    say_why_locked(opened)
    ballot(opened.workspace, opened.selection, _content(meeting), partial(_progress, meeting))
    with st.container(horizontal=True):
        export_button(opened)
        for title, rows in meeting.unsettled(opened.state).items():
            if rows and opened.may_change and st.button(f"Settle the rest of “{title}”…"):
                decide_many(opened, rows)
        undo_button(opened)
        if opened.may_change:
            settings_button(opened.workspace, opened.selection)


def _content(meeting: Meeting) -> Ballot:
    return Ballot(meeting.cohort, list(meeting.groups.values()), sides=meeting.sides)


def _progress(meeting: Meeting, state: State) -> str:
    left = sum(map(len, meeting.unsettled(state).values()))
    return f"{verdicts.progress(meeting.cohort, state)} · {f'{left:,} to settle' if left else 'all settled'}"


def _open(meeting: Selection) -> None:
    session.choose_selection(meeting)
    st.rerun()
