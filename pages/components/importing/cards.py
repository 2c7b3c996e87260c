"""One uploaded file on screen: how it was read, and what importing it would do."""

from collections.abc import Mapping, Sequence
from html import escape
from pathlib import Path

import streamlit as st

from pages.components import text
from pages.components.importing import corrections, names
from pages.components.importing.files import Upload
from recommender.errors import UserError
from storage.queries.traits import Trait
from workflows.core.wording import counted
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


def card(upload: Upload, report: Report | None, traits: list[Trait]) -> None:
    def settle(line_of: Mapping[str, str]) -> None:
        upload.correct(names={**upload.options.names, **line_of})

    with st.container(border=True):
        text.subheading(upload.name)
        if isinstance(upload.outcome, UserError):
            text.message(str(upload.outcome), "error")
        corrections.reading(upload, report)
        if upload.layout:
            direction_of = {trait.name: trait.direction for trait in traits}
            taken_for = report.traits.items() if report else ()
            known = {header: direction_of[name] for header, name in taken_for if name in direction_of}
            corrections.columns(upload, upload.layout, known)
        if report is None:
            return
        corrections.trait_names(upload, report, traits)
        sections(report.sections)
        if report.unmatched and report.unclaimed:
            with st.expander(f"Settle {counted(len(report.unmatched), 'name')} that did not match"):
                names.unmatched(upload.key, report.unmatched, report.unclaimed, settle)
        if report.spellings:
            with st.expander(f"See {counted(len(report.spellings), 'name')} matched despite the spelling"):
                names.respelt(upload.key, report.spellings, settle)
