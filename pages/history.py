"""Past decisions without a decision column: the lines that came back in the next trial were selected."""

from collections.abc import Callable

import streamlit as st

from pages.components import session, text
from pages.components.importing import cards
from pages.components.importing.files import Tray, empty_tray, tray
from recommender.errors import UserError
from storage.queries.cohorts import CohortInfo
from workflows.catalogue.cohorts import load_cohort
from workflows.core.workspace import Workspace
from workflows.importing import run, writing
from workflows.importing.report import Report
from workflows.selections.overview import overview


def render() -> None:
    st.html(cards.STYLE)
    workspace = session.deciding_workspace()
    text.heading(
        "History from a trial list",
        "Lines that came back in the next stage's trial count as accepted, and the rest as rejected.",
        workspace.programme,
    )
    summaries = {each.info.id: each for each in overview(workspace)}
    if not summaries:
        session.dead_end("First upload the earlier cohort's lines.", "upload", "Upload your lines")
        return
    left, middle, right = st.columns(3)
    chosen = left.selectbox(
        "Cohort to give its decisions",
        summaries,
        index=next((at for at, each in enumerate(summaries.values()) if not each.decided), 0),
        format_func=lambda key: f"{summaries[key].info.name} ({summaries[key].status.lower()})",
    )
    cohort = summaries[chosen].info
    later = [key for key, each in summaries.items() if key != chosen and each.info.year >= cohort.year]
    source = middle.selectbox(
        "Its next trial",
        [0, *later],
        format_func=lambda key: f"Cohort {summaries[key].info.name}" if key else "A file that I upload",
    )
    data = load_cohort(workspace, cohort.id)
    checks = right.multiselect(
        "Checks not yet marked as such",
        [name for name, is_check in zip(data.names, data.is_check, strict=True) if not is_check],
        placeholder="None",
        help="Checks come back every year without being selected.",
    )
    if source:
        cards.sections(
            writing.decide_from_cohort(workspace, cohort.name, source, checks, keep=False).sections
        )
        _confirm(cohort, lambda: writing.decide_from_cohort(workspace, cohort.name, source, checks))
    else:
        _from_file(workspace, cohort, checks)


def _from_file(workspace: Workspace, cohort: CohortInfo, checks: list[str]) -> None:
    files = tray("history")
    file = st.file_uploader(
        "Any table with a column of names: a trial list, a field book or plots", key=files.key
    )
    files.take([file] if file else [])
    for upload in files.uploads:
        upload.correct(follows=cohort.name, checks=checks)
        files.read(workspace)
        outcome = files.preview(workspace)
        if isinstance(outcome, UserError):
            text.message(str(outcome), "error")
            outcome = []
        if outcome and outcome[0].stored:
            _confirm(cohort, lambda: _store(workspace, files))
        cards.card(upload, outcome[0] if outcome else None, workspace)


def _store(workspace: Workspace, files: Tray) -> Report:
    if not files.take_likely_answers(workspace):
        text.tell_after_rerun("Nothing is saved yet: those answers raise a further point.", "info")
        st.rerun()
    return run.store(workspace, files.drafts)[0]


def _confirm(cohort: CohortInfo, store: Callable[[], Report]) -> None:
    if st.button("Save as past decisions", type="primary", icon=":material/check:"):
        report = store()
        learn = [] if report.warnings else [f"Cohorts after {cohort.name} now learn from it."]
        text.tell_after_rerun(" ".join([report.matched[-1], *learn, *report.warnings]))
        empty_tray("history")
        st.rerun()
