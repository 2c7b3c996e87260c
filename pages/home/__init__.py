"""The first page: the welcome while there is no data, then where each cohort stands and its next step."""

from dataclasses import replace

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from pages.components import session, text
from pages.components.settings_form import ask_history, ask_target
from pages.home.managing import labelled, rename_or_delete
from pages.home.welcome import programme_menu, welcome
from storage.queries.selections import Selection, Verdict
from workflows.core.wording import counted
from workflows.core.workspace import Workspace, is_admin
from workflows.planting.season import CohortSeason, NextStep, seasons
from workflows.selections import adjusting, lists, log, lookup
from workflows.selections.overview import CohortSummary
from workflows.selections.state import State

_PAGE_OF = {
    NextStep.RESULTS: "upload",
    NextStep.MEETING: "meeting",
    NextStep.DESIGN: "planting",
    NextStep.CROSSES: "crosses",
    NextStep.HARVEST: "planting",
    NextStep.CARRY_ON: "planting",
}


def render() -> None:
    workspace = session.find_workspace()
    every = seasons(workspace) if workspace else []
    cohorts = [each.cohort for each in every]
    if workspace is None or (not cohorts and is_admin(session.user())):
        welcome(workspace)
        return
    deciding = workspace.may_decide
    with st.container(horizontal=True, vertical_alignment="center"):
        purpose = "Where each cohort stands, and what comes next." if deciding else "You may only view."
        text.heading(workspace.programme.name, purpose, workspace.programme)
        programme_menu(workspace)
    if not cohorts:
        text.message("There is no data yet.")
        if deciding:
            session.link("upload", "Upload your lines")
        return
    left, right = st.columns([2, 3], gap="large")
    with left:
        under_way = [
            (cohort, state) for cohort in cohorts for state in cohort.selections if not state.finished
        ]
        under_way.sort(key=lambda each: each[1].selection.breeder == workspace.user)
        for cohort, state in reversed(under_way):
            _under_way(cohort, state, "Continue" if deciding else "Look")
        if deciding:
            upper, lower = st.container(), st.container()
            waiting = any(NextStep.SELECT in each.next_steps and not each.cohort.selections for each in every)
            starting, onward = (upper, lower) if waiting and not under_way else (lower, upper)
            with starting, st.expander("Start another selection") if under_way else st.container(border=True):
                _start(workspace, cohorts, first=not under_way)
            for each in reversed(every):
                if set(each.next_steps) & set(_PAGE_OF):
                    _onward(onward, each)
        elif not under_way:
            text.message("No selection is under way.")
    with right:
        _cohorts(every)
        if deciding:
            rename_or_delete(workspace, cohorts)
            session.link("upload", "Upload more lines, markers or decisions")


def _under_way(cohort: CohortSummary, state: State, action: str) -> None:
    accepted, target = state.counts[Verdict.ACCEPT], state.settings.target
    with st.container(border=True):
        text.subheading(f"{cohort.info.name} · {state.selection.name}")
        who = state.selection.breeder or "The programme"
        text.paragraph(f"{who} · {accepted:,} of {target:,} accepted", quiet=True)
        st.progress(min(accepted / target, 1.0))
        if replaced := lists.replaced_by_meeting(cohort.selections, state.selection):
            text.paragraph(replaced, quiet=True)
        key = f"continue-{state.selection.id}"
        if st.button(action, key=key, type="secondary" if replaced else "primary", width="stretch"):
            _open(state.selection, "meeting" if state.joins else "review")


def _onward(place: DeltaGenerator, season: CohortSeason) -> None:
    cohort = season.cohort
    with place.container(border=True):
        text.subheading(f"Cohort {cohort.info.name}")
        kept = f" · {cohort.accepted:,} accepted" if cohort.accepted else ""
        text.paragraph(season.reached + kept, quiet=True)
        with st.container(horizontal=True):
            for step in season.next_steps:
                if st.button(step.value, key=f"{step.name}-{cohort.info.id}", width="stretch"):
                    if cohort.selections:
                        session.choose_selection((cohort.final or cohort.selections[-1]).selection)
                    session.keep(cohort=cohort.info.name)
                    session.go(_PAGE_OF[step])


def _start(workspace: Workspace, cohorts: list[CohortSummary], *, first: bool) -> None:
    if first:
        text.subheading("Start a selection")
    choices = {cohort.info.id: cohort for cohort in reversed(cohorts) if cohort.info.candidates}
    waiting = next((place for place, cohort in enumerate(choices.values()) if not cohort.decided), 0)
    chosen = st.selectbox(
        "Cohort",
        list(choices),
        index=waiting,
        format_func=lambda key: f"{choices[key].info.name} ({counted(choices[key].info.candidates, 'line')})",
    )
    if chosen is None:
        return
    cohort = choices[chosen].info
    usual = lookup.usual_settings(workspace, cohort)
    settings = ask_target(cohort, usual)
    with st.expander("More options"):
        left, right = st.columns(2)
        name = left.text_input("Name of this selection", placeholder="Such as Organic", max_chars=100)
        breeder = workspace.user if workspace.signed_in else _ask_breeder(right, workspace)
        settings |= ask_history(workspace, usual, breeder)
    # The second click of a double click comes in a run of its own, which must not start another.
    started: list[Selection] = st.session_state.setdefault("just started", [])
    if not st.button("Start selecting", type="primary", width="stretch"):
        started.clear()
        return
    with text.mendable():
        if not started:
            adjusting.check_target(cohort, settings["target"])
            started.append(log.start(workspace.acting_as(breeder), cohort, replace(usual, **settings), name))
        _open(started[0], "review")


def _ask_breeder(place: DeltaGenerator, workspace: Workspace) -> str:
    """A text field, since a name typed into a list of choices is lost without Enter."""
    typed = place.text_input(
        "Breeder",
        workspace.user,
        max_chars=100,
        help="Type a colleague's name for theirs. Each breeder's model learns from their own selections.",
    )
    return lookup.breeder_named(workspace, typed)


def _cohorts(every: list[CohortSeason]) -> None:
    text.subheading("Cohorts")
    cohorts = [each.cohort for each in every]
    staged = any(cohort.info.stage for cohort in cohorts)
    with st.container(key="cohorts"):
        text.table(
            ["Cohort", *["Stage"] * staged, "Lines", "Accepted", "Status", "Next step", "List"],
            [
                [
                    cohort.info.name,
                    *[cohort.info.stage or ""] * staged,
                    cohort.info.candidates,
                    cohort.accepted,
                    season.reached,
                    next(iter(season.next_steps), ""),
                    cohort.final and lists.titled(cohort.final.selection),
                ]
                for cohort, season in zip(reversed(cohorts), reversed(every), strict=True)
            ],
        )
    finished = labelled(cohorts, lambda state: state.finished)
    if finished:
        chosen = st.selectbox(
            "Look at a finished selection",
            list(finished),
            index=None,
            format_func=lambda key: finished[key][0],
            placeholder="Choose one to export or reopen",
        )
        if chosen:
            st.session_state["list to export"] = chosen
            _open(finished[chosen][1].selection, "finish")


def _open(selection: Selection, page: str) -> None:
    session.choose_selection(selection)
    session.go(page)
