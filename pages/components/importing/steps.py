"""The steps that an upload and a pull share: where the data goes, storing it, and what comes next."""

from collections.abc import Callable, Sequence
from typing import Literal

import streamlit as st

from pages.components import session, text
from pages.components.importing import cards
from pages.components.importing.files import Tray
from storage.formats.words import some
from workflows.core.workspace import Workspace
from workflows.importing import run
from workflows.importing.report import Report
from workflows.selections.overview import overview


def destination() -> tuple[Workspace | None, str]:
    """The tab's programme unless it is simulated, and words on it. For a viewer the page ends here."""
    found = session.find_workspace()
    if found is None or found.programme.simulated:
        return None, ""
    session.deciding_workspace()
    return found, f"Into programme {found.programme.name}. "


def advice(files: Tray, reports: Sequence[Report]) -> str:
    if any(upload.questions(report) for upload, report in zip(files.uploads, reports, strict=True)):
        return "There is a question below. Importing takes the answer that is shown."
    return "Look over the preview below first."


def store(workspace: Workspace, files: Tray, name: str, empty: Callable[[], object]) -> None:
    """The reports are kept under `name`, for `imported`."""
    with text.mendable(), st.spinner("Importing…"):
        if files.take_likely_answers(workspace):
            reports = run.store(workspace, files.drafts)
            st.session_state[name] = {workspace.programme.id: reports}
            empty()
            if harvested := [each for report in reports for each in report.harvest_of]:
                from workflows.planting.harvest import fill_waiting

                if filled := fill_waiting(workspace, harvested):
                    text.tell_after_rerun("\n".join(filled), "info")
        else:
            text.tell_after_rerun("Nothing is imported yet: those answers raise a further point.", "info")
        st.rerun()


def imported(workspace: Workspace | None, name: str) -> bool:
    """Shows what has just been imported into this programme, if anything has."""
    reports: list[Report] = st.session_state.get(name, {}).get(workspace and workspace.programme.id, [])
    if reports:
        _next_steps(reports)
    return bool(reports)


def _next_steps(reports: list[Report]) -> None:
    text.message(f"Imported {some(report.file for report in reports if report.stored)}.", "success")
    cohorts = overview(session.workspace())
    undecided = [cohort.info.name for cohort in cohorts if not cohort.decided]
    has_plots = any(report.kind == "plots" for report in reports)
    designed = [each.info.name for each in cohorts if any(each.info.id in r.harvest_of for r in reports)]
    with st.container(horizontal=True, vertical_alignment="center"):
        if designed and st.button("On to the next stage", type="primary", icon=":material/grass:"):
            session.keep(cohort=designed[0])
            session.go("planting")
        if (
            has_plots
            and not designed
            and st.button("Make a cohort from the plots", type="primary", icon=":material/grass:")
        ):
            session.go("predict")
        kind: Literal["primary", "secondary"] = "secondary" if has_plots else "primary"
        if cohorts and st.button("Go to selecting", type=kind, icon=":material/arrow_forward:"):
            session.go("home")
        session.link("data", "Look at the data")
        if len(undecided) > 1:
            session.link("history", "Give earlier cohorts their decisions")
    if not cohorts and not has_plots:
        text.paragraph("There is no cohort to select from yet. Upload a table of lines or of plots next.")
    for report in reports:
        text.subheading(report.file)
        cards.sections(report.sections)
