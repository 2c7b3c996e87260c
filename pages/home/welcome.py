"""The welcome while there is no data, and the menu of programmes."""

from typing import Literal

import streamlit as st

from pages.components import session, text
from workflows.core.workspace import Workspace, is_admin
from workflows.importing.inventory import list_imports

_STEPS = {
    "1. Review": "One line at a time, each trait against the cohort. Press A to accept and X to reject.",
    "2. It learns": "Every decision is saved at once, and the lines you have not seen are ranked again.",
    "3. Carry on": "Export the list, design its next trial and plan the crosses. Next year builds on it all.",
}


def welcome(workspace: Workspace | None) -> None:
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
            programme_menu(workspace)


def _from_files() -> None:
    text.subheading("Start with your lines")
    text.paragraph(
        "A CSV or Excel sheet with a row for each line and its GEBVs or other traits. "
        "Markers and past decisions help. With field plots, the app works the values out."
    )
    st.space("stretch")
    if st.button("Upload your own", icon=":material/upload:", width="stretch"):
        session.go("upload")


def _from_plots() -> None:
    text.subheading("Your plots are in")
    text.paragraph("Next, turn them into genetic values. That makes a cohort to select from.")
    st.space("stretch")
    if st.button("Make a cohort from the plots", type="primary", icon=":material/grass:", width="stretch"):
        session.go("predict")


def _demo_button(kind: Literal["primary", "secondary"]) -> None:
    if st.button("Try the demo", type=kind, icon=":material/play_arrow:", width="stretch"):
        from workflows.importing.demo import add_demo

        with st.spinner("Growing five simulated seasons…"):
            session.choose_programme(add_demo(session.database(), session.user()).programme)
        st.rerun()


def programme_menu(workspace: Workspace) -> None:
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
