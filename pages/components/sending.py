"""Sending the accepted lines or crosses to a breeding database, or downloading them for Breedbase."""

from dataclasses import replace
from functools import partial

import streamlit as st

from pages.components import downloads, servers, text
from pages.components.selection_bar import OpenSelection
from workflows.core.wording import counted, file_stem
from workflows.exporting import breedbase, pushing
from workflows.selections import cross_log, verdicts

_JOB = "push"
_LINES, _CROSSES = "Accepted lines", "Accepted crosses"
_MOST_SHOWN = 500


def show(opened: OpenSelection) -> None:
    """Nothing, while nothing has been accepted."""
    workspace, cohort = opened.workspace, opened.cohort
    kinds = [_LINES] * bool(len(verdicts.accepted_rows(cohort, opened.state)))
    kinds += [_CROSSES] * bool(cross_log.cohort_crosses(workspace, cohort.info.id))
    if not kinds:
        return
    with st.container(border=True):
        text.subheading("Breeding database")
        kind = st.radio("What goes", kinds, horizontal=True) if len(kinds) > 1 else kinds[0]
        if workspace.may_decide and st.toggle("Send to a server", key="send to a server"):
            if said := servers.follow(
                _JOB, "Sending was cancelled, perhaps too late. Sending again is safe."
            ):
                text.message(said, "success")
            if not servers.is_running(_JOB):
                with text.mendable():
                    _send(opened, kind)
        with st.expander("Download a sheet to upload to Breedbase"):
            _sheet(opened, kind)


def _send(opened: OpenSelection, kind: str) -> None:
    workspace, address = opened.workspace, servers.choose_address("push server")
    if address is None:
        return
    if not address:
        # Where it goes, and under which of the server's spellings, is shown before anything can be sent.
        with st.form("add server", border=False):
            typed = st.text_input("Address", placeholder="https://breedbase.example.org/brapi/v2")
            if st.form_submit_button("Add this server"):
                servers.add(typed)
                st.rerun()
        return
    plan: pushing.ListToSend | pushing.CrossesToSend
    if kind == _LINES:
        plan = pushing.list_to_send(workspace, opened.state, address)
        what, header = counted(len(plan.lines), "line"), ["Line", "Name on the server"]
        rows = [[line, there.name] for line, there in plan.lines.items()]
    else:
        plan = pushing.crosses_to_send(workspace, opened.cohort.info.id, address)
        what, header = counted(len(plan.crosses), "cross", "crosses"), ["Cross", "Female", "Male"]
        rows = [[each.name, each.female.name, each.male.name] for each in plan.crosses]
    with st.container(height=240 if len(rows) > 5 else "content", border=False):
        text.table(header, rows[:_MOST_SHOWN])
    more = f" The first {_MOST_SHOWN} are shown." * (len(rows) > _MOST_SHOWN)
    text.paragraph(f"{what} will go to {address}, without traits or notes.{more}", quiet=True)
    if isinstance(plan, pushing.ListToSend) and plan.earlier and plan.earlier.outside_id:
        text.paragraph(f"This list is there already, as of {plan.earlier.made_at:%d %b %Y}.")
    # A click on a list that has changed since it was drawn finds no button.
    key = f"send {address} {hash(repr(rows))} {plan.name}"
    with st.form(key, border=False):
        name = st.text_input(
            "Name of the list" if kind == _LINES else "Name of the crossing project",
            plan.name,
            key=f"{key} name",
            max_chars=200,
        )
        typed_in = servers.sign_in_fields("push", address)
        pressed = st.form_submit_button(
            f"Send {what}", type="primary", icon=":material/upload:", width="stretch", key=f"{key} button"
        )
    if servers.signed_in(address):
        st.button("Disconnect", type="tertiary", on_click=servers.sign_out, args=[address])
    if pressed and kind == _LINES:
        listed = pushing.list_to_send(workspace, opened.state, address, name)
        servers.start(_JOB, typed_in.access(), partial(pushing.send_list, workspace, plan=listed))
    elif pressed and isinstance(plan, pushing.CrossesToSend):
        planned = replace(plan, name=name.strip() or plan.name)
        servers.start(_JOB, typed_in.access(), partial(pushing.send_crosses, workspace, plan=planned))


def _sheet(opened: OpenSelection, kind: str) -> None:
    workspace, cohort = opened.workspace, opened.cohort.info
    stem = file_stem(workspace.programme.label, cohort.name)
    if kind == _CROSSES:
        content = partial(breedbase.crosses_sheet, workspace, cohort.id)
        downloads.button(
            "Sheet of crosses", content, f"{stem}-crosses.xlsx", icon=":material/download:", on_click="ignore"
        )
        return
    text.paragraph(
        "For lines that Breedbase has already, paste the name list into a new list there.", quiet=True
    )
    species = st.text_input(
        "Species", placeholder="Triticum aestivum", help="As Breedbase spells it.", key="species"
    )
    downloads.button(
        "Sheet of accessions",
        partial(breedbase.accessions_sheet, workspace, opened.state, species),
        f"{stem}-accessions.xlsx",
        icon=":material/download:",
        on_click="ignore",
        disabled=not species.strip(),
    )
