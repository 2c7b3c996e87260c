"""The first page: the welcome while there is no data, then the programme's cohorts and selections."""

from dataclasses import replace
from typing import Literal

import streamlit as st

from pages.components import session, text
from pages.components.settings_form import expert_settings, main_settings
from storage.queries.selections import Selection, Verdict
from workflows.core.wording import counted
from workflows.core.workspace import Workspace, is_admin
from workflows.importing.inventory import list_imports
from workflows.selections import log, lookup
from workflows.selections.overview import CohortSummary, overview
from workflows.selections.state import State

_STEPS = {
    "1. Review": "One line at a time, each trait against the cohort. Press A to accept and X to reject.",
    "2. It learns": "Every decision is saved at once, and the lines you have not seen are ranked again.",
    "3. Export": "Take the final list to Excel or your database. Next year starts from what it has learnt.",
}


def render() -> None:
    workspace = session.find_workspace()
    cohorts = overview(workspace) if workspace else []
    if workspace is None or (not cohorts and is_admin(session.user())):
        _welcome(workspace)
        return
    deciding = workspace.may_decide
    with st.container(horizontal=True, vertical_alignment="center"):
        purpose = "Choose a cohort and start selecting." if deciding else "You may only view."
        text.heading(workspace.programme.name, purpose, workspace.programme)
        _programme_menu(workspace)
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
            with st.expander("Start another selection") if under_way else st.container(border=True):
                _start(workspace, cohorts, first=not under_way)
        elif not under_way:
            text.message("No selection is under way.")
    with right:
        _cohorts(cohorts)
        if deciding:
            session.link("upload", "Upload more lines, markers or decisions")


def _welcome(workspace: Workspace | None) -> None:
    with st.container(horizontal=True, horizontal_alignment="center"), st.container(width=880, key="welcome"):
        st.space("medium")
        text.heading(
            "Breeder's Eye",
            "See your best candidates first. Accept or reject each with one key, "
            "and the ranking learns what you look for.",
        )
        st.space("small")
        has_plots = workspace and any(each.kind == "plots" for each in list_imports(workspace))
        demo, own = st.columns(2, gap="medium")
        with demo.container(border=True, height="stretch"):
            text.subheading("Look around first")
            text.paragraph(
                "A simulated wheat programme with four decided years, and a fifth waiting for you. "
                "It never mixes with your own data."
            )
            st.space("stretch")
            _demo_button("secondary" if has_plots else "primary")
        with own.container(border=True, height="stretch"):
            (_from_plots if has_plots else _from_files)()
        st.space("small")
        for column, (title, how) in zip(st.columns(3, gap="medium"), _STEPS.items(), strict=True):
            with column:
                text.subheading(title)
                text.paragraph(how, quiet=True)
        if workspace and len(session.programmes()) > 1:
            _programme_menu(workspace)


def _from_files() -> None:
    text.subheading("Start with your lines")
    text.paragraph(
        "A CSV or Excel sheet with a row for each line and its GEBVs or other traits. "
        "Markers and past decisions help. With field plots, the app makes the GEBVs."
    )
    st.space("stretch")
    if st.button("Upload your own", icon=":material/upload:", width="stretch"):
        session.go("upload")


def _from_plots() -> None:
    text.subheading("Your plots are in")
    text.paragraph("Next, turn them into GEBVs. That makes a cohort to select from.")
    st.space("stretch")
    if st.button("Get GEBVs from the plots", type="primary", icon=":material/grass:", width="stretch"):
        session.go("predict")


def _demo_button(kind: Literal["primary", "secondary"]) -> None:
    if st.button("Try the demo", type=kind, icon=":material/play_arrow:", width="stretch"):
        from workflows.importing.demo import add_demo

        with st.spinner("Growing five simulated seasons…"):
            session.choose_programme(add_demo(session.database(), session.user()).programme)
        st.rerun()


def _programme_menu(workspace: Workspace) -> None:
    programmes = session.programmes()
    with st.popover("Programmes", icon=":material/folder_open:"):
        chosen = st.selectbox(
            "Programme",
            programmes,
            index=programmes.index(workspace.programme),
            format_func=lambda each: each.label,
        )
        if chosen != workspace.programme:
            session.choose_programme(chosen)
            st.rerun()
        if not is_admin(session.user()):
            return
        with st.form("new programme", border=False):
            name = st.text_input("New programme", placeholder="Such as Spring barley", max_chars=100)
            if st.form_submit_button("Create and upload", width="stretch") and name.strip():
                session.real_workspace(name)
                session.go("upload")
        if not any(each.simulated for each in programmes):
            _demo_button("secondary")


def _under_way(cohort: CohortSummary, state: State, action: str) -> None:
    accepted, target = state.counts[Verdict.ACCEPT], state.settings.target
    with st.container(border=True):
        text.subheading(f"{cohort.info.name} · {state.selection.name}")
        who = state.selection.breeder or "The programme"
        text.paragraph(
            f"{who} · round {state.rounds.number} · {accepted:,} of {target:,} accepted", quiet=True
        )
        st.progress(min(accepted / target, 1.0))
        if st.button(action, key=f"continue-{state.selection.id}", type="primary", width="stretch"):
            _open(state.selection, "review")


def _start(workspace: Workspace, cohorts: list[CohortSummary], *, first: bool) -> None:
    if first:
        text.subheading("Start a selection")
    choices = {cohort.info.id: cohort for cohort in reversed(cohorts) if cohort.info.candidates}
    waiting = next((place for place, cohort in enumerate(choices.values()) if cohort.accepted is None), 0)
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
    settings = main_settings(cohort, usual)
    with st.expander("More options"):
        left, right = st.columns(2)
        name = left.text_input("Name of this selection", placeholder="Such as Organic", max_chars=100)
        breeder = session.ask_breeder(right, workspace)
        settings |= expert_settings(workspace, usual, breeder)
    if st.button("Start selecting", type="primary", width="stretch"):
        with text.mendable():
            _open(log.start(workspace.acting_as(breeder), cohort, replace(usual, **settings), name), "review")


def _cohorts(cohorts: list[CohortSummary]) -> None:
    text.subheading("Cohorts")
    staged = any(cohort.info.stage for cohort in cohorts)
    text.table(
        ["Cohort", *["Stage"] * staged, "Lines", "Accepted", "Status"],
        [
            [
                each.info.name,
                *[each.info.stage or ""] * staged,
                each.info.candidates,
                each.accepted,
                each.status,
            ]
            for each in reversed(cohorts)
        ],
    )
    finished = {
        state.selection.id: (cohort, state.selection)
        for cohort in reversed(cohorts)
        for state in cohort.selections
        if state.finished
    }

    def label(key: int) -> str:
        cohort, selection = finished[key]
        return " · ".join(filter(None, (cohort.info.name, selection.name, selection.breeder)))

    if finished:
        chosen = st.selectbox(
            "Look at a finished selection",
            list(finished),
            index=None,
            format_func=label,
            placeholder="Choose one to export or reopen",
        )
        if chosen:
            _open(finished[chosen][1], "finish")


def _open(selection: Selection, page: str) -> None:
    session.choose_selection(selection)
    session.go(page)
