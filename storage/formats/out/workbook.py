"""Tables as a formatted Excel workbook. Text is stored as text, so no name becomes a number or a formula."""

import io
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

import xlsxwriter

from recommender.errors import UserError
from storage.formats.out.tables import Table

_WIDEST = 48
_LONGEST = 32_767
_CUT = " [… cut to fit a cell; the CSV files hold all of it]"
_TINTS = {"accept": "#DCEFE3", "reject": "#F8E6DB", "hold": "#F7EFCF"}


@dataclass(frozen=True)
class Worksheet:
    table: Table
    decimals: Mapping[str, int] = field(default_factory=dict)
    """How many to show, by column. The cells keep every digit."""
    decision_column: str | None = None
    """A column that is tinted by verdict and offers the verdicts in a list."""
    choices: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """What other columns offer in a list."""
    typed_in: Collection[str] = ()
    """Columns whose empty cells take text as it is typed, so that 1/2 does not become a date."""
    beneath: Sequence[Sequence[object]] = ()
    """Rows that sum the table up. They stay where they are when it is sorted or filtered."""


def workbook_bytes(sheets: Mapping[str, Worksheet]) -> bytes:
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"in_memory": True}) as book:
        for name, sheet in sheets.items():
            _write(book, book.add_worksheet(name), sheet)
    return file.getvalue()


def fitted(text: str) -> str:
    """Text as a cell can hold it. What is cut says so."""
    units = text.encode("utf-16-le")
    return (
        text
        if len(units) <= 2 * _LONGEST
        else units[: 2 * (_LONGEST - len(_CUT))].decode("utf-16-le", "ignore") + _CUT
    )


def _write_text(page: Any, row: int, column: int, value: str, style: Any) -> None:
    value = fitted(value)
    # XlsxWriter takes text inside <r> tags for its own XML, unless it comes in pieces.
    if value.startswith("<r>"):
        page.write_rich_string(row, column, value[0], value[1], value[2:], style)
    else:
        page.write_string(row, column, value, style)


def _write_beneath(book: Any, page: Any, sheet: Worksheet) -> None:
    style = book.add_format({"bold": True, "bg_color": "#F1F0E8"})
    for row, cells in enumerate(sheet.beneath, start=len(sheet.table.rows) + 2):
        for column, value in enumerate(cells):
            if isinstance(value, str):
                _write_text(page, row, column, value, style)
            else:
                page.write(row, column, value if value == value else None, style)


def _write(book: Any, page: Any, sheet: Worksheet) -> None:
    header, rows = sheet.table
    # XlsxWriter would drop the rest without a word.
    if len(rows) + len(sheet.beneath) + 1 >= page.xls_rowmax or len(header) > page.xls_colmax:
        raise UserError(f'The sheet "{page.name}" is larger than Excel allows. Export it as CSV.')
    heading = book.add_format({"bold": True, "font_color": "white", "bg_color": "#1F7A4D"})
    text = book.add_format({"num_format": "@"})
    moment = book.add_format({"num_format": "yyyy-mm-dd hh:mm", "align": "left"})
    for column, name in enumerate(header):
        places = sheet.decimals.get(name)
        number = None if places is None else book.add_format({"num_format": f"{0:.{places}f}"})
        _write_text(page, 0, column, name, heading)
        width = max([len(name) + 2, *(len(str(cells[0])) for cells in sheet.beneath if column == 0)])
        for row, cells in enumerate(rows, start=1):
            value = cells[column]
            if isinstance(value, str) and value:
                _write_text(page, row, column, value, text)
                width = max(width, len(value))
            elif isinstance(value, datetime):
                page.write_datetime(row, column, value, moment)
                width = max(width, 16)
            elif isinstance(value, int | float) and value == value:
                page.write_number(row, column, value, number)
        page.set_column(column, column, min(width + 2, _WIDEST), text if name in sheet.typed_in else None)
    _write_beneath(book, page, sheet)
    page.freeze_panes(1, 1)
    page.autofilter(0, 0, len(rows), len(header) - 1)
    page.set_landscape()
    page.fit_to_pages(1, 0)
    page.repeat_rows(0)
    for name, choices in sheet.choices.items() if rows else ():
        offer = {"validate": "list", "source": list(choices), "show_error": False}
        page.data_validation(1, header.index(name), len(rows), header.index(name), offer)
    if sheet.decision_column and rows:
        column = header.index(sheet.decision_column)
        cells_of_column = (1, column, len(rows), column)
        page.data_validation(
            *cells_of_column, {"validate": "list", "source": list(_TINTS), "show_error": False}
        )
        for verdict, tint in _TINTS.items():
            when = {"type": "cell", "criteria": "==", "value": f'"{verdict}"'}
            page.conditional_format(*cells_of_column, when | {"format": book.add_format({"bg_color": tint})})
