"""Excel and OpenDocument workbooks, as sheets of text."""

import csv
import datetime
import io
import re
import zipfile
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache, partial
from itertools import accumulate
from pathlib import Path
from typing import IO
from xml.etree.ElementTree import Element, ParseError, iterparse

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    MergedCellsNotSupported,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from recommender.errors import UserError
from storage.formats import limits, text
from storage.formats.appearance import Appearance, column_number, read_appearance
from storage.formats.sheet import Sheet

_FILLED_CELL = re.compile(rb'c r="([A-Z]{1,3})(\d{1,9})"[^>/]*>')
_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"


def is_workbook(path: Path) -> bool:
    start = text.signature(path)
    if not start.startswith(b"PK\x03\x04"):
        return start.startswith(b"\xd0\xcf\x11\xe0")
    with zipfile.ZipFile(path) as archive:
        return any(name.startswith("xl/") or name == "content.xml" for name in archive.namelist())


def read_sheets(path: Path, file: str) -> list[Sheet]:
    """The sheets that hold anything, hidden ones last."""
    limits.check(path.stat().st_size, limits.WORKBOOK_BYTES, "bytes", file)
    try:
        if zipfile.is_zipfile(path):
            _check_size(path, file)
        with path.open("rb") as stream:
            book = CalamineWorkbook.from_filelike(stream)
        tabs = [tab for tab in book.sheets_metadata if tab.typ == SheetTypeEnum.WorkSheet]
        tabs.sort(key=lambda tab: tab.visible != SheetVisibleEnum.Visible)
        grids = [grid for tab in tabs if (grid := _load(book, tab.name)).start is not None]
    except BaseException as error:
        # Rust reports some damage as a panic, which is no `Exception` and cannot be imported.
        damage = isinstance(error, CalamineError | ParseError) or type(error).__name__ == "PanicException"
        if not damage:
            raise
        raise UserError(
            f"{file} cannot be opened as a workbook: it is damaged, locked with a password, or another kind "
            "of document. Open it in Excel and save a copy as .xlsx or .csv."
        ) from None
    names = [grid.name for grid in grids]
    hidden = {tab.name for tab in tabs if tab.visible != SheetVisibleEnum.Visible}

    def sheet(grid: CalamineSheet) -> Sheet:
        look = cache(partial(read_appearance, path, grid.name))
        lines = partial(_lines, grid, look)
        return Sheet(file, lines, "\t", grid.name, names, hidden=grid.name in hidden, appearance=look)

    return list(map(sheet, grids))


def _load(book: CalamineWorkbook, name: str) -> CalamineSheet:
    try:
        return book.get_sheet_by_name(name, load_merged_cells=True)
    except MergedCellsNotSupported:
        return book.get_sheet_by_name(name, load_merged_cells=False)


def _check_size(path: Path, file: str) -> None:
    """Refuse before loading, since a sheet is loaded as the full rectangle up to its farthest cell."""
    with zipfile.ZipFile(path) as archive:
        inside = text.members(archive, file)
        size = sum(member.file_size for member in inside)
        text.check_unpacked(size, path.stat().st_size, limits.WORKBOOK_BYTES, file)
        what = "cells on one sheet, counted up to its farthest filled cell"
        for member in inside:
            if "worksheets/" in member.filename or member.filename == "content.xml":
                extents = _open_document_extents if member.filename == "content.xml" else _excel_extents
                with archive.open(member) as stream:
                    for cells in extents(stream):
                        limits.check(cells, limits.TABLE_CELLS, what, file)


def _excel_extents(stream: IO[bytes]) -> Iterator[int]:
    height = width = 0
    while chunk := stream.read(text.CHUNK):
        if cells := _FILLED_CELL.findall(chunk):
            height = max(height, int(cells[-1][1]))
            width = max(width, *map(column_number, {letters.decode() for letters, _ in cells}))
        yield height * width


def _open_document_extents(stream: IO[bytes]) -> Iterator[int]:
    """Cells have no addresses here, but a row or a cell may stand for a run of equal ones."""
    height = width = 0
    for _, element in iterparse(stream):
        if element.tag == _TABLE + "table":
            height = width = 0
        elif element.tag == _TABLE + "table-row":
            height += _repeats(element, "rows")
            ends = accumulate(_repeats(cell, "columns") for cell in element)
            if filled := [end for end, cell in zip(ends, element, strict=True) if len(cell)]:
                width = max(width, filled[-1])
                yield height * width
            element.clear()


def _repeats(element: Element, what: str) -> int:
    count = element.get(f"{_TABLE}number-{what}-repeated", "")[:12]
    return int(count) if count.isdecimal() else 1


def _lines(grid: CalamineSheet, look: Callable[[], Appearance]) -> Iterator[bytes]:
    # A family or a year is often one merged cell beside all its lines.
    merged: list[tuple[int, int, int]] = []
    with suppress(MergedCellsNotSupported):
        merged += [(top, bottom, left) for (top, left), (bottom, _) in grid.merged_cell_ranges or ()]
    continued: dict[int, list[int]] = {}
    first_column, last_row = (grid.start or (0, 0))[1], (grid.end or (0, 0))[0]
    for top, bottom, left in merged:
        for number in range(top + 1, min(bottom, last_row) + 1):
            continued.setdefault(number, []).append(left - first_column)
    buffer = io.StringIO()
    writer = csv.writer(buffer, delimiter="\t")
    above: list[str] = []
    appearance = look()
    for number, row in enumerate(grid.iter_rows()):
        cells = list(map(_as_text, row))
        appearance.typed.update(cell for cell in row if isinstance(cell, str) and "." in cell[-4:-3])
        for column, shown in appearance.cells.get(number, {}).items():
            if 0 <= column - first_column < len(cells):
                cells[column - first_column] = shown
        for column in continued.get(number, ()):
            if 0 <= column < len(above):
                cells[column] = above[column]
        writer.writerow(above := cells)
        # A cell can hold NUL, which PostgreSQL cannot.
        line = buffer.getvalue().replace("\0", "")
        yield (line if line.isascii() else text.tidied(line)).encode()
        buffer.seek(0)
        buffer.truncate()


def _as_text(value: object) -> str:
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, datetime.datetime):
        return str(value).removesuffix(" 00:00:00")
    return str(value)
