"""One uploaded file on screen: how it was read, and what importing it would do."""

from collections.abc import Mapping, Sequence
from html import escape
from pathlib import Path

import streamlit as st

from pages.components import text
from pages.components.importing import asking, columns, corrections, names, sheet
from pages.components.importing.files import Upload
from recommender.errors import UserError
from storage.formats.contents import Genotypes
from workflows.catalogue.cohorts import list_cohorts
from workflows.catalogue.traits import list_traits
from workflows.core.wording import counted
from workflows.core.workspace import Workspace
from workflows.importing.report import Report

STYLE = Path(__file__).with_name("style.css")


def sections(titled: Mapping[str, Sequence[str]]) -> None:
    """An import's report. The page must have drawn `STYLE`."""
    rows = (
        f'<dt class="be-{escape(title.lower())}">{escape(title)}</dt>'
        f"<dd>{''.join(f'<p>{escape(each)}</p>' for each in sentences)}</dd>"
        for title, sentences in titled.items()
    )
    st.html(f'<dl class="be-report">{"".join(rows)}</dl>')


def first_look(upload: Upload) -> None:
    """How a file was read, to look over while the rest is under way."""
    if draft := upload.draft:
        with st.container(border=True):
            text.subheading(upload.name)
            if draft.layout:
                sheet.as_read(draft.layout, [])
            elif isinstance(genotypes := draft.contents, Genotypes):
                size = counted(len(genotypes.lines), "sample"), counted(len(genotypes.markers), "marker")
                text.paragraph(f"{' by '.join(size)} ({genotypes.format}).")


def card(upload: Upload, report: Report | None, workspace: Workspace | None) -> None:
    with st.container(border=True):
        text.subheading(upload.name)
        if isinstance(upload.outcome, UserError):
            text.message(str(upload.outcome), "error")
        asking.show(upload, report)
        corrections.reading(upload, report, list_cohorts(workspace) if workspace else [])
        if layout := upload.layout:
            sheet.show(upload, layout, upload.questions(report))
            columns.roles(upload, layout, report.directions if report else {})
        if report:
            findings(upload, report, workspace)


def findings(upload: Upload, report: Report, workspace: Workspace | None) -> None:
    """The report, with the corrections to traits and names that it calls for."""

    def settle(line_of: Mapping[str, str]) -> None:
        upload.correct(names={**upload.options.names, **line_of})

    if upload.layout and report.traits and workspace:
        columns.traits(upload, upload.layout, report, list(list_traits(workspace)))
    sections(report.sections)
    if report.unmatched and report.unclaimed:
        with st.expander(f"Settle {counted(len(report.unmatched), 'name')} that did not match"):
            names.unmatched(upload.key, report.unmatched, report.unclaimed, settle)
    if report.spellings:
        with st.expander(f"See {counted(len(report.spellings), 'name')} matched despite the spelling"):
            names.respelt(upload.key, report.spellings, settle)
