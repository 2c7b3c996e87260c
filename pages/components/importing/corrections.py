"""The corrections that concern a whole file: what it holds, which sheets, and where it goes."""

from collections.abc import Sequence

import streamlit as st

from pages.components.importing.controls import choice, entry
from pages.components.importing.files import Upload
from storage.formats.contents import Genotypes, Layout, LinesTable
from storage.formats.text import CODE_PAGES
from storage.queries.cohorts import CohortInfo
from workflows.catalogue.cohorts import cohort_named
from workflows.importing.lines.placing import new_cohort_name
from workflows.importing.report import Report

_KINDS = {
    "lines": "Lines and their traits",
    "markers": "Markers",
    "plots": "Field plots",
    "map": "A marker map",
}
_NEW = " "
"""No cohort has this name."""
_WIDTH = 210


def reading(upload: Upload, report: Report | None, cohorts: Sequence[CohortInfo]) -> None:
    hints, key, layout = upload.hints, upload.key, upload.layout
    contents = upload.draft.contents if upload.draft else None
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if not upload.options.follows:
            kind = contents.kind if contents else layout.kind if layout else hints.kind
            choice(
                "This file holds", key, _KINDS, kind, lambda kind: upload.start_over(kind=kind), width=_WIDTH
            )
        if layout and len(layout.sheets) > 1:
            _sheets(upload, layout)
        if isinstance(contents, LinesTable) and not upload.options.follows:
            _cohort(upload, contents, report, cohorts)
        if isinstance(contents, Genotypes):
            grid(upload, contents)
        if layout and layout.encoding:
            encodings = {layout.encoding: layout.encoding} | CODE_PAGES
            choice(
                "Its letters are",
                key,
                encodings,
                layout.encoding,
                lambda encoding: upload.start_over(encoding=encoding),
                help="The file is not Unicode. Choose what makes its names look right.",
                width=_WIDTH,
            )
        if hints.decimal or (contents is None and "decimal" in str(upload.outcome)):
            marks = {".": "Point: 1.5", ",": "Comma: 1,5"}
            choice(
                "Decimal mark",
                key,
                marks,
                hints.decimal,
                lambda mark: upload.hint(decimal=mark),
                width=_WIDTH,
            )
        if (
            upload.draft
            and upload.draft.recalled
            and st.button("Forget the earlier answers", key=f"{key} afresh")
        ):
            upload.correct(afresh=True)
            upload.start_over()
            st.rerun()


def _sheets(upload: Upload, layout: Layout) -> None:
    read = [sheet.name for sheet in layout.account if sheet.name and not sheet.why]
    key = f"{upload.key} sheets {read}"
    st.multiselect(
        "Sheets",
        layout.sheets,
        [name for name in read if name in layout.sheets],
        key=key,
        on_change=lambda: upload.start_over(sheets=tuple(st.session_state[key]), header_rows=None),
        help="Several sheets with the same columns are read as one table.",
        width=2 * _WIDTH,
    )


def _destination(upload: Upload, report: Report | None, cohorts: Sequence[CohortInfo]) -> None:
    known = [cohort.name for cohort in reversed(cohorts)]
    wanted = upload.hints.cohort or (report.cohorts[0] if report and report.cohorts else None)
    existing = cohort_named(cohorts, wanted) if wanted else None
    offered = {None: "Find it from the lines"} | {_NEW: "A new cohort"} | {name: name for name in known}

    def go_to(name: str | None) -> None:
        upload.hint(cohort=new_cohort_name(upload.name, cohorts) if name == _NEW else name)

    if cohorts:
        current = existing.name if existing else wanted and _NEW
        choice("Goes into", upload.key, offered, current, go_to, width=_WIDTH)
    if not existing and (wanted or not cohorts):
        entry(
            "Cohort name",
            upload.key,
            wanted or "",
            go_to,
            placeholder="Such as 2026",
            help="A year in the name places the cohort in time.",
            width=_WIDTH,
        )


def _cohort(upload: Upload, table: LinesTable, report: Report | None, cohorts: Sequence[CohortInfo]) -> None:
    key = upload.key
    if not all(table.cohorts):
        _destination(upload, report, cohorts)
    if not any(table.stages) and (report is None or report.cohorts):
        entry(
            "Stage (optional)",
            key,
            upload.options.stage or "",
            lambda stage: upload.correct(stage=stage),
            placeholder="Such as PYT",
            help="A cohort learns from earlier cohorts at the same stage.",
            width=_WIDTH,
        )
    rows = list(zip(table.cohorts, table.decisions, table.checks, strict=True))
    begun = {cohort for cohort, decision, _ in rows if decision == "accept"}
    if table.blanks_rejected or any(
        cohort in begun and not (decision or check) for cohort, decision, check in rows
    ):
        blanks = {True: "Rejected", False: "Not decided yet"}
        now = bool(table.blanks_rejected)
        choice(
            "A blank decision is",
            key,
            blanks,
            now,
            lambda rejected: upload.hint(blank_is_rejected=rejected),
            help="A cohort in which no line is accepted stays waiting either way.",
            width=_WIDTH,
        )


def grid(upload: Upload, genotypes: Genotypes) -> None:
    if genotypes.lines_in:
        ways = {"rows": "Rows", "columns": "Columns"}
        choice(
            "Lines are in",
            upload.key,
            ways,
            genotypes.lines_in,
            lambda way: upload.hint(lines_in=way),
            width=_WIDTH,
        )
    if genotypes.counted is None and genotypes.het_share is not None:
        levels = {level: str(level) for level in sorted({2, 3, 4, 6, 8, genotypes.ploidy})}
        choice(
            "Ploidy",
            upload.key,
            levels,
            # A grid in DArT's coding is read as plain doses once a ploidy is chosen.
            upload.options.hints.ploidy if genotypes.format == "DArT one-row" else genotypes.ploidy,
            lambda level: upload.hint(ploidy=level),
            width=_WIDTH,
        )
