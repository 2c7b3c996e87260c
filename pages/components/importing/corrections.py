"""Where the breeder corrects how a file was read."""

from functools import partial
from html import escape
from typing import get_args

import streamlit as st

from pages.components import text
from pages.components.importing.controls import choice, entry
from pages.components.importing.files import Upload
from storage.formats.contents import Column, FileKind, Genotypes, Layout, LinesTable
from storage.formats.plots.headers import OF_LINES
from storage.formats.roles import SHARED_ROLES
from storage.queries.traits import Trait
from workflows.importing.report import Report

DIRECTIONS = {1: "Higher is better", -1: "Lower is better", 0: "No direction"}
_KINDS = {
    "lines": "Lines and their traits",
    "markers": "Markers",
    "plots": "Field plots",
    "map": "A marker map",
}
_ROLES: dict[tuple[str, int], str] = {
    ("line", 0): "Line name",
    **{("trait", direction): f"Trait: {words.lower()}" for direction, words in DIRECTIONS.items()},
    ("decision", 0): "Past decision",
    ("cohort", 0): "Cohort",
    ("stage", 0): "Stage",
    ("family", 0): "Family",
    ("female_parent", 0): "Female parent",
    ("male_parent", 0): "Male parent",
    ("check", 0): "Check mark",
    ("note", 0): "Note",
    ("trait_name", 0): "What was measured",
    ("value", 0): "The measurement",
    ("text", 0): "Text to show and filter on",
    ("ignore", 0): "Leave out",
}
_NAME_ROLES = {role: name for role, name in _ROLES.items() if role[0] in ("line", "check", "ignore")}
_PLOT_ROLES = {
    ("trait", 0): "Trait",
    ("env", 0): "Environment",
    **{(role, 0): role.capitalize() for role in ("year", "location", "trial", "set")},
    ("rep", 0): "Replicate",
    ("block", 0): "Block",
    ("row", 0): "Field row",
    ("col", 0): "Field column",
    ("plot", 0): "Plot number",
    ("name", 0): "Plot id",
    ("trait_name", 0): "What was measured",
    ("value", 0): "The measurement",
    ("time", 0): "When it was measured",
    ("sample", 0): "Which measure of a plot",
    ("stage", 0): "Stage",
    ("design", 0): "Design",
    ("outside_id", 0): "Id in another system",
    **{role: name for role, name in _ROLES.items() if role[0] in OF_LINES and role[0] != "trait"},
}
_COLUMNS_A_PAGE = 24
_WIDTH = 210


def reading(upload: Upload, report: Report | None) -> None:
    """The choices that concern the whole file."""
    hints, key = upload.options.hints, upload.key
    contents = upload.draft.contents if upload.draft else None
    with st.container(horizontal=True):
        if not upload.options.follows:
            kind = contents.kind if contents else upload.layout.kind if upload.layout else hints.kind
            kinds = {each: _KINDS[each] for each in get_args(FileKind)}
            choice(
                "This file holds",
                key,
                kinds,
                kind,
                lambda kind: upload.hint(kind=kind, roles={}),
                width=_WIDTH,
            )
        if upload.layout and len(upload.layout.sheets) > 1:
            sheets = {name: name for name in upload.layout.sheets}
            choice("Sheet", key, sheets, upload.layout.sheet, partial(_change_sheet, upload), width=_WIDTH)
        if isinstance(contents, LinesTable) and not upload.options.follows:
            _cohort(upload, contents, report)
        if isinstance(contents, Genotypes):
            _grid(upload, contents)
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


def columns(upload: Upload, layout: Layout, directions: dict[str, int]) -> None:
    """Each column with its first cells and its role. `directions` are the programme's, by column."""
    text.paragraph("What does each column hold? Correct any guess.", quiet=True)
    roles = _NAME_ROLES if upload.options.follows else _PLOT_ROLES if layout.kind == "plots" else _ROLES
    starts = range(0, len(layout.columns), _COLUMNS_A_PAGE)
    start = 0
    if len(starts) > 1:
        start = st.selectbox(
            "Columns",
            starts,
            format_func=lambda at: (
                f"{at + 1} to {min(at + _COLUMNS_A_PAGE, len(layout.columns))} of {len(layout.columns)}"
            ),
            key=f"{upload.key} {layout.sheet} columns",
            width=_WIDTH,
        )
    with st.container(horizontal=True):
        for at, column in list(enumerate(layout.columns[: len(layout.preview[0])]))[
            start : start + _COLUMNS_A_PAGE
        ]:
            cells = list(dict.fromkeys(row[at] for row in layout.preview if row[at]))[:4] or ["blank"]
            shown = "".join(f"<code>{escape(cell)}</code>" for cell in cells)
            direction = (directions | dict(upload.options.directions)).get(column.name, column.direction)
            with st.container(width=_WIDTH, gap="xsmall"):
                st.html(
                    f'<div class="be-column be-role-{column.role}"><b title="{escape(column.name)}">'
                    f"{escape(column.name)}</b><span>{shown}</span></div>"
                )
                choice(
                    f"Role of column {at + 1}",
                    f"{upload.key} {layout.sheet} {layout.kind}",
                    roles,
                    (column.role, direction if column.role == "trait" and roles is _ROLES else 0),
                    partial(_change_role, upload, layout, column),
                    label_visibility="collapsed",
                )


def trait_names(upload: Upload, report: Report, known: list[Trait]) -> None:
    """Offer the programme's other traits for each column that would be a new one."""
    names = [trait.name for trait in known]
    absent = [name for name in names if name not in report.traits.values()]
    new = [header for header, name in report.traits.items() if name not in names or name != header]
    if not new or not (absent or upload.options.traits):
        return
    with st.expander("Did a trait have another name in earlier files?", expanded=len(new) <= 6):
        for at, header in enumerate(new[:_COLUMNS_A_PAGE]):
            current = report.traits[header]
            offered = {header: "A new trait"} | {name: name for name in names if name in (*absent, current)}
            with st.container(horizontal=True, vertical_alignment="center"):
                st.text(header, width=_WIDTH)
                choice(
                    f"Earlier name of trait {at + 1}",
                    f"{upload.key} {header}",
                    offered,
                    current,
                    partial(_map_trait, upload, header),
                    label_visibility="collapsed",
                    width=_WIDTH,
                )


def _cohort(upload: Upload, table: LinesTable, report: Report | None) -> None:
    key, options = upload.key, upload.options
    if not any(table.cohorts):
        guess = report.cohorts[0] if report and report.cohorts else ""
        entry(
            "Cohort name",
            f"{key} {guess}",
            lambda name: upload.correct(cohort=name),
            value=options.cohort or guess,
            placeholder="Such as 2026",
            help="A new name makes a new cohort, and an existing one is updated. A year places it in time.",
            width=_WIDTH,
        )
    if not any(table.stages) and table.format != "pedigree":
        entry(
            "Stage (optional)",
            key,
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


def _grid(upload: Upload, genotypes: Genotypes) -> None:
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


def _change_sheet(upload: Upload, sheet: str | None) -> None:
    upload.correct(directions={}, traits={}, names={})
    upload.hint(sheets=(sheet,) if sheet else (), roles={})


def _change_role(upload: Upload, layout: Layout, column: Column, chosen: tuple[str, int]) -> None:
    role, direction = chosen
    options = upload.options
    directions = {name: way for name, way in options.directions.items() if name != column.name}
    if role == "trait" and layout.kind == "lines":
        upload.correct(directions=directions | {column.name: direction})
    else:
        upload.correct(
            directions=directions, traits={h: name for h, name in options.traits.items() if h != column.name}
        )
    if role != column.role:
        # Only one column can be the line's name, say, so the one that was gives way.
        spare = "text" if layout.kind == "lines" else "ignore"
        displaced = {
            each.name: spare for each in layout.columns if each.role == role and role not in SHARED_ROLES
        }
        upload.hint(roles={**options.hints.roles, **displaced, column.name: role})


def _map_trait(upload: Upload, header: str, name: str) -> None:
    upload.correct(traits={**upload.options.traits, header: name})
