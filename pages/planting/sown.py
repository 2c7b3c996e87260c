"""A stored design: its map, its files, and its harvest."""

from collections.abc import Sequence

import streamlit as st

from pages.components import downloads, jobs, session, text
from pages.components.once import once
from pages.planting import designing, preview
from storage.formats.plots.headers import short_name
from storage.formats.words import some
from workflows.core.workspace import Workspace
from workflows.exporting.design_files import SHEETS, LabelOrder, design_files
from workflows.planting import harvest
from workflows.planting.design import TrialDesign
from workflows.planting.simulated import simulate_harvest
from workflows.planting.stored import harvests_of, latest_first, out_of_date
from workflows.selections.state import State

_ORDERS: dict[LabelOrder, str] = {"plot": "By plot, for sowing", "line": "By line, for packing seed"}


def show(workspace: Workspace, state: State, stored: Sequence[TrialDesign]) -> None:
    left, right = st.container(key="stacks").columns([2.4, 1], gap="large")
    with left:
        titles = {each.code: each for each in latest_first(workspace, stored)}
        design = stored[0]
        if len(stored) > 1:
            design = titles[
                st.selectbox("Trial", titles, format_func=lambda code: f"{titles[code].title} ({code})")
            ]
        if stale := out_of_date(workspace, state, stored):
            text.message(stale, "warning")
        preview.summary(design)
        preview.maps(workspace, design)
    files = [each.file_name for each in harvests_of(workspace, design)]
    with right:
        # Whichever is next in the season comes first.
        first, second = st.container(border=True), st.container(border=True)
        with second if files else first:
            _downloads(workspace, state, design, done=bool(files))
        with first if files else second, text.mendable():
            if files:
                _harvested(workspace, state, stored, files)
            else:
                _awaited(workspace, design)
        if workspace.may_decide:
            _change(state, design, has_data=bool(files))


def _downloads(workspace: Workspace, state: State, design: TrialDesign, *, done: bool) -> None:
    text.subheading("For the field")
    buttons = st.container(gap="xsmall")
    with st.expander("One site only, and the labels' paper"):
        site = st.selectbox("Files for", [each.site for each in design.fields], None, placeholder="All sites")
        paper = st.selectbox("Sheets", SHEETS, format_func=lambda each: SHEETS[each].title)
        order = st.selectbox("Order", _ORDERS, format_func=_ORDERS.__getitem__)
    with buttons:
        for number, file in enumerate(design_files(workspace, state, design, paper, order, site)):
            downloads.button(
                file.label,
                file.content,
                file.name,
                type="secondary" if number or done else "primary",
                help=file.purpose,
                icon=":material/download:",
                on_click="ignore",
                width="stretch",
            )


def _awaited(workspace: Workspace, design: TrialDesign) -> None:
    text.subheading("At harvest")
    text.paragraph(
        "Upload the field book, an export from the Field Book app, or any table of plot_id and traits."
    )
    if not workspace.may_decide:
        return
    if not workspace.programme.simulated:
        session.link("upload", "Upload the harvest")
    elif st.button("Simulate a harvest", icon=":material/grass:", width="stretch"):
        with st.spinner("Growing…"):
            once(("harvest", design.code), lambda: simulate_harvest(workspace, design))
        st.rerun()


def _harvested(workspace: Workspace, state: State, stored: Sequence[TrialDesign], files: list[str]) -> None:
    text.subheading("Harvest")
    traits = harvest.harvested_traits(workspace, stored)
    text.paragraph(f"From {some(files, 3)}: {some(map(short_name, traits), 8) or 'no trait that varies'}.")
    session.link("trials", "See the trial results")
    if not (traits and workspace.may_decide):
        return
    if cohorts := harvest.carried_to(workspace, state):
        text.paragraph(
            f"Filling gives cohort {some(each.name for each in cohorts)} the lines' values.", quiet=True
        )
    else:
        name = harvest.next_stage(workspace, state, stored).cohort
        finishes = "" if state.finished else "finishes this selection, "
        text.paragraph(
            f"Filling {finishes}carries the lines into cohort {name} and gives it their values.", quiet=True
        )
    job = f"harvest {state.selection.uid}"
    pressed = st.button(
        "Fill the next stage's cohort", type="primary", icon=":material/move_up:", width="stretch"
    )
    if pressed:
        with jobs.preparing(workspace, job, "Reading the plots"):
            _, work = once(job, lambda: harvest.filling_work(workspace, state, stored))
            jobs.start(workspace, job, work)
    if filled := jobs.follow(workspace, job, "Analysing", changes_data=True):
        jobs.forget(workspace, job)
        text.tell_after_rerun("\n".join(filled))
        session.go("home")


def _change(state: State, design: TrialDesign, *, has_data: bool) -> None:
    with st.container(horizontal=True):
        if not has_data and st.button("Change the design", icon=":material/edit:"):
            designing.begin(state, design, in_its_place=True)
        if st.button("Add a trial", icon=":material/add:"):
            designing.begin(state, design, in_its_place=False)
    fixed = " It has data, so it cannot be randomised again." * has_data
    text.paragraph(f"Design {design.code}, random seed {design.request.seed}.{fixed}", quiet=True)
