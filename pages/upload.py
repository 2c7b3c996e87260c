"""Uploading files: a preview to correct, one button to import, and the next step."""

import streamlit as st

from pages.components import downloads, session, text
from pages.components.importing import cards, steps
from pages.components.importing.files import Tray, Upload, empty_tray, tray
from recommender.errors import UserError
from workflows.core.wording import counted
from workflows.core.workspace import Workspace
from workflows.importing.lines.template import template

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
    real, into = steps.destination()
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
    elif not steps.imported(real, "imported"):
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
        if ready:
            text.paragraph(steps.advice(files, reports), quiet=True)
        elif len(files.drafts) < len(files.uploads):
            text.paragraph("Mend or take out the file that has a message below.", quiet=True)
        elif reports:
            text.paragraph("The programme already holds all of this.", quiet=True)
    if isinstance(outcome, UserError):
        text.message(str(outcome), "error")
    if pressed and workspace and ready:
        steps.store(workspace, files, "imported", lambda: empty_tray("upload"))
    each_report = iter(reports)
    for upload in files.uploads:
        cards.card(upload, next(each_report, None) if upload.draft else None, workspace)
