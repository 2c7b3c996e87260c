"""The sheet itself, coloured by how it was read, and the corrections to its rows."""

from html import escape

import streamlit as st

from pages.components import text
from pages.components.importing.controls import entry
from pages.components.importing.files import Upload
from storage.formats.account import SheetAccount, numbered, rows_in
from storage.formats.contents import Layout, Question

_MOST_COLUMNS = 80
_LONGEST_CELL = 40
_KINDS = {"line": "line", "trait": "trait", "value": "trait", "decision": "decision", "ignore": "ignore"}
_LEGEND = {
    "line": "Line names",
    "trait": "Traits",
    "decision": "Decisions",
    "other": "Other facts",
    "ignore": "Left out",
    "asked": "In question",
}


def show(upload: Upload, layout: Layout, questions: list[Question]) -> None:
    as_read(layout, questions)
    _rows(upload, layout)


def as_read(layout: Layout, questions: list[Question]) -> None:
    read = [sheet for sheet in layout.account if sheet.cells and not sheet.why]
    tables = [_table(sheet, layout, questions) for sheet in read]
    for sheet, table in zip(read, tables, strict=True):
        if len(read) > 1:
            text.paragraph(f"Sheet {sheet.name}", quiet=True)
        st.html(f'<div class="be-sheet" tabindex="0">{table}</div>')
    keys = (
        f'<span class="be-as-{kind}">{name}</span>'
        for kind, name in _LEGEND.items()
        if f"be-as-{kind}" in "".join(tables)
    )
    st.html(f'<p class="be-legend">{"".join(keys)}</p>')


def _table(sheet: SheetAccount, layout: Layout, questions: list[Question]) -> str:
    roles = {column.name: column.role for column in layout.columns}
    asked_columns = {name for each in questions if not each.rows for name in each.columns}
    asked_rows = {row for each in questions if each.sheet in (None, sheet.name) for row in each.rows}
    width = min(max(len(row) for _, row in sheet.cells), _MOST_COLUMNS)
    names = [*sheet.columns, *[""] * width][:width]
    kinds = [
        "asked" if name in asked_columns else _KINDS.get(roles.get(name, "ignore"), "other") for name in names
    ]
    rows, previous = [], sheet.cells[0][0] - 1
    for number, cells in sheet.cells:
        if number > previous + 1 and (gap := sheet.span_of(previous + 1)) and gap.use == "data":
            skipped = f"rows {numbered(previous + 1, number - 1)}"
            rows.append(f'<tr><th></th><td class="be-gap" colspan="{width}">{skipped}</td></tr>')
        span, previous = sheet.span_of(number), number
        use = span.use if span else "left out"
        whole = "asked" if number in asked_rows else "ignore" if use == "left out" else None
        drawn = (
            f'<td class="be-as-{whole or kind}">{escape(cell[:_LONGEST_CELL])}</td>'
            for cell, kind in zip([*cells, *[""] * width], kinds, strict=False)
        )
        why = f'<td class="be-why">Left out as {escape(span.why)}</td>' if span and span.why else ""
        rows.append(f'<tr class="be-{use.replace(" ", "-")}"><th>{number}</th>{"".join(drawn)}{why}</tr>')
    return f"<table>{''.join(rows)}</table>"


def _rows(upload: Upload, layout: Layout) -> None:
    hints = upload.options.hints
    header = [span for sheet in layout.account[:1] for span in sheet.rows if span.use == "header"]

    def set_header(typed: str | None) -> None:
        if typed and not rows_in(typed):
            text.tell_after_rerun(f"Give the header's rows as 3 or as 3-4, not as {typed}.", "error")
        else:
            upload.start_over(header_rows=rows_in(typed or ""))

    def listed(typed: str | None) -> tuple[str, ...]:
        return tuple(filter(None, map(str.strip, (typed or "").replace(";", ",").split(","))))

    with st.container(horizontal=True):
        entry(
            "Header rows",
            upload.key,
            numbered(*hints.header_rows) if hints.header_rows else "",
            set_header,
            placeholder=numbered(header[0].first, header[-1].last) if header else "None",
            help="Such as 3, or 3-4 for a header of two rows; 0 if there is none.",
            width=130,
        )
        entry(
            "Also leave out rows",
            upload.key,
            ", ".join(hints.leave_out),
            lambda typed: upload.hint(leave_out=listed(typed)),
            placeholder="Such as 14, 20-22",
            help="By number or by the name in the row. With several sheets, as Late:14.",
            width=210,
        )
        entry(
            "Keep rows that were left out",
            upload.key,
            ", ".join(hints.keep),
            lambda typed: upload.hint(keep=listed(typed)),
            placeholder="Such as 31",
            width=210,
        )
