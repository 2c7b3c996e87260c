"""Uploading files: a preview to correct, one button to import, and the next step."""

from typing import Literal

import streamlit as st

from pages.components import downloads, session, text
from pages.components.importing import cards
from pages.components.importing.files import Tray, Upload, empty_tray, tray
from recommender.errors import UserError
from storage.formats.words import some
from workflows.core.wording import counted
from workflows.core.workspace import Workspace
from workflows.importing import run
from workflows.importing.lines.template import template
from workflows.importing.report import Report
from workflows.selections.overview import overview

_WELCOME = {
    "Lines": "CSV or Excel, with a row for each line and its GEBVs or other traits. Columns for cohort, "
    "family, checks and past decisions are optional.",
    "Plots": "A row for each plot, from your own sheet, Field Book, Breedbase or BMS. For a trial designed "
    "here, the plot ids and the traits are enough.",
    "Markers": "As the lab sent them: DArT, HapMap, VCF, PLINK, KASP, Flapjack or a numeric matrix, zipped "
    "or not. Panels may differ between years.",
    "Past decisions": "The ranking learns from what you kept in earlier years. With no column for that, "
    "the next stage's trial list will do.",
}


def render() -> None:
    st.html(cards.STYLE)
    found = session.find_workspace()
    real = found if found and not found.programme.simulated else None
    if real:
        session.deciding_workspace()
    into = f"Into programme {real.programme.name}. " if real else ""
    text.heading("Upload", f"{into}Drop in your files as they are. Nothing is stored until you say so.")
    files = tray("upload")
    files.take(
        st.file_uploader(
            "Your files", accept_multiple_files=True, key=files.key, label_visibility="collapsed"
        )
        or []
    )
    if files.uploads:
        st.session_state.pop("imported", None)
        _preview(files, real)
    elif real and (reports := st.session_state.get("imported", {}).get(real.programme.id)):
        _imported(reports)
    else:
        _welcome()


def _welcome() -> None:
    for place, (title, words) in zip(st.columns(len(_WELCOME)), _WELCOME.items(), strict=True):
        with place.container(border=True, height="stretch"):
            text.subheading(title)
            text.paragraph(words)
            if title == "Lines":
                downloads.button(
                    "Download a template",
                    template,
                    "lines-template.csv",
                    "text/csv",
                    icon=":material/download:",
                )
            elif title == "Past decisions":
                session.link("history", "Use a trial list")


def _preview(files: Tray, real: Workspace | None) -> None:
    waiting, meanwhile = st.empty(), st.empty()
    first_looks = meanwhile.container() if files.is_new_and_large else None

    def show(upload: Upload) -> None:
        if first_looks is not None:
            with first_looks:
                cards.first_look(upload)

    with waiting, st.spinner("Reading…"):
        files.read(real, show)
    workspace = session.real_workspace() if files.drafts else None
    with waiting, st.spinner("Checking…"):
        outcome = files.preview(workspace) if workspace else []
    meanwhile.empty()
    reports = [] if isinstance(outcome, UserError) else outcome
    with st.container(horizontal=True, vertical_alignment="center"):
        ready = len(reports) == len(files.uploads) and any(report.stored for report in reports)
        pressed = st.button(
            f"Import {counted(len(files.uploads), 'file')}",
            type="primary",
            disabled=not ready,
            icon=":material/check:",
        )
        if ready and any(
            upload.questions(report) for upload, report in zip(files.uploads, reports, strict=True)
        ):
            text.paragraph("There is a question below. Importing takes the answer that is shown.", quiet=True)
        elif ready:
            text.paragraph("Look over the preview below first.", quiet=True)
        elif len(files.drafts) < len(files.uploads):
            text.paragraph("Mend or take out the file that has a message below.", quiet=True)
        elif reports:
            text.paragraph("The programme already holds all of this.", quiet=True)
    if isinstance(outcome, UserError):
        text.message(str(outcome), "error")
    if pressed and workspace and ready:
        with text.mendable(), st.spinner("Importing…"):
            if files.take_likely_answers(workspace):
                st.session_state["imported"] = {workspace.programme.id: run.store(workspace, files.drafts)}
                empty_tray("upload")
            else:
                text.tell_after_rerun("Nothing is imported yet: those answers raise a further point.", "info")
            st.rerun()
    each_report = iter(reports)
    for upload in files.uploads:
        cards.card(upload, next(each_report, None) if upload.draft else None, workspace)


def _imported(reports: list[Report]) -> None:
    text.message(f"Imported {some(report.file for report in reports if report.stored)}.", "success")
    cohorts = overview(session.workspace())
    undecided = [cohort.info.name for cohort in cohorts if not cohort.decided]
    has_plots = any(report.kind == "plots" for report in reports)
    designed = [each.info.name for each in cohorts if each.info.id in (r.harvest_of for r in reports)]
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
