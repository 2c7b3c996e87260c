"""A whole programme as one file: downloading it, and bringing one in."""

from datetime import date
from functools import partial
from io import BytesIO

import streamlit as st

from pages.components import downloads, session, text
from pages.components.once import once
from storage.queries.people import Role
from workflows.admin import archiving
from workflows.core.wording import file_stem
from workflows.core.workspace import Workspace, is_admin
from workflows.importing import archives


def render() -> None:
    workspace = session.find_workspace()
    text.heading(
        "Archive",
        "One file with a programme's lines, markers and every decision, to keep or to take elsewhere.",
        workspace.programme if workspace else None,
    )
    left, right = st.columns(2, gap="large")
    if workspace:
        with left.container(border=True):
            _export(workspace)
    if is_admin(session.user()):
        with (right if workspace else left).container(border=True):
            _import()


def _export(workspace: Workspace) -> None:
    def content() -> BytesIO:
        archiving.export_programme(workspace, file := BytesIO())
        return file

    text.subheading(f"Take {workspace.programme.name} with you")
    if not workspace.may_decide:
        text.paragraph("Only those who may decide in this programme can download all of it.")
        return
    text.paragraph("A zip of open formats. It is not encrypted, so keep it as you would the data itself.")
    downloads.button(
        "Download the archive",
        content,
        f"{file_stem(workspace.programme.label, date.today())}.zip",
        "application/zip",
        needs=Role.DECIDE,
        type="primary",
        icon=":material/download:",
        on_click="ignore",
        width="stretch",
    )


def _import() -> None:
    text.subheading("Bring a programme in")
    text.paragraph("It is added beside the programmes here, and replaces nothing.")
    file = st.file_uploader("Archive", type="zip")
    name = st.text_input("Name", placeholder="The name it had", max_chars=100)
    if st.button("Add the programme", disabled=file is None, width="stretch") and file:
        with text.mendable(), st.spinner("Checking and adding…"):
            add = partial(
                archives.import_programme, session.database(), session.user(), file, file.name, name
            )
            added = once((file.file_id, name), add)
            session.choose_programme(added.programme)
            text.tell_after_rerun(f"Added the programme {added.programme.name}.")
            session.go("home")
