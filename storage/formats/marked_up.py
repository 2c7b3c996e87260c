"""The product's own workbook, read back after a breeder has written in it."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from recommender.errors import UserError
from storage.formats import telling, words
from storage.formats.contents import Hints, Layout, LayoutError
from storage.formats.registry import clear_errors, sheets_of
from storage.formats.sheet import Sheet
from storage.formats.table import SheetTable, header_of, read_table

ACCEPTED, ALL_DECISIONS, LOG, SETTINGS = "Accepted", "All decisions", "Log", "Settings"
STAMP = "Export code (keep it)"
_STAMP = re.compile(r"([0-9a-f]{32})-(\d{1,9})-(\d{1,9})(?:-([0-9a-f]{12})-(\d{1,18}))?")
_HEADERS = {
    "line": words.LINE_HEADERS,
    "decision": words.DECISION_HEADERS,
    "destination": ("destination",),
    "reason": ("reason",),
    "note": ("note",),
    "tags": ("tags",),
}
_DESTINATIONS = {
    "advance": ("advance", "nextstage", "next"),
    "retest": ("retest", "testagain", "repeat"),
    "parent": ("parent", "parentonly", "keepasparent"),
}


class Stamp(NamedTuple):
    """What a workbook was made from, so that the breeder's edits can be told from the app's."""

    selection: str
    events: int
    """How long the selection's log was."""
    data_version: int
    digest: str = ""
    """Of that log. A workbook of release 0.1.0 has neither this nor the time."""
    imported_at: int = 0
    """When the trait values came."""

    def __str__(self) -> str:
        return "-".join(map(str, self))


class LoggedStep(NamedTuple):
    """A row of the sheet Log."""

    line: str
    action: str
    destination: str
    reason: str
    note: str
    tags: str
    status: str


class MarkedRow(NamedTuple):
    """A part is None where the sheet has no such column."""

    place: str
    line: str
    verdict: str | None
    """None too for a blank, "not reviewed" and "check"."""
    destination: str | None
    """None too for a blank."""
    reason: str | None
    note: str | None
    tags: str | None


@dataclass(frozen=True)
class MarkedUp:
    file: str
    stamp: Stamp | None
    sheets: dict[str | None, list[MarkedRow]]
    assumed: list[str]
    log: list[LoggedStep] | None = None


def refuse_exported(file: str, layout: Layout) -> None:
    """Imported as lines, a marked-up workbook would become a second cohort, or overwrite newer values."""
    if ALL_DECISIONS in layout.sheets and SETTINGS in layout.sheets:
        raise LayoutError(
            f'{file} was exported from a selection. To take in the decisions written in it, use "Bring back '
            'a workbook" in the Shortlist menu, or the command bring-back. To import it as lines all the '
            "same, choose its sheet.",
            replace(layout, sheet=None),
        )


def read_marked_up(path: Path, name: str | None = None) -> MarkedUp:
    """Every sheet with a column of lines and one of decisions. A CSV will do, but has no stamp."""
    file = name or path.name
    with clear_errors(file):
        sheets = sheets_of(path, file, Hints())
        stamp = next(filter(None, map(_stamp, sheets)), None)
        tables = [read_table(sheet, Hints()) for sheet in sheets if _holds_decisions(sheet)]
        log = next((_log(sheet) for sheet in sheets if stamp and sheet.name == LOG), None)
    if not tables:
        raise UserError(
            f'{file} has no sheet with rows under the columns "line" and "decision". Download the Excel '
            "workbook from the Export page, write in it, and bring that back."
        )
    assumed = [f"{table.sheet.label}: {sentence}" for table in tables for sentence in table.assumed]
    assumed += [f"{file}: {sentence}" for table in tables for sentence in telling.rows(table.account()[0])]
    return MarkedUp(file, stamp, {table.sheet.name: list(_rows(table)) for table in tables}, assumed, log)


def _stamp(sheet: Sheet) -> Stamp | None:
    for _, cells in sheet.rows() if sheet.name not in (ACCEPTED, ALL_DECISIONS, LOG) else ():
        if found := STAMP in cells and _STAMP.search(" ".join(cells)):
            return Stamp(found[1], int(found[2]), int(found[3]), found[4] or "", int(found[5] or 0))
    return None


def _log(sheet: Sheet) -> list[LoggedStep] | None:
    """In the order of its steps, however the sheet has been sorted."""
    header, *body = [cells for _, cells in sheet.rows()] or [[]]
    rows = [dict(zip(header, cells, strict=False)) for cells in body]
    if not {"step", "line", "action", "status"} <= set(header) or not all(
        row["step"].isdecimal() for row in rows if "step" in row
    ):
        return None
    rows.sort(key=lambda row: int(row.get("step", 0)))
    return [LoggedStep(*(row.get(name, "") for name in LoggedStep._fields)) for row in rows]


def _holds_decisions(sheet: Sheet) -> bool:
    return len(sheet.head) > 1 and all(_column(header_of(sheet), part) for part in ("line", "decision"))


def _column(headers: Collection[str], part: str) -> str | None:
    # Our own spelling first: an imported column may be called "Note" too.
    return part if part in headers else words.find(headers, _HEADERS[part])


def _rows(table: SheetTable) -> Iterator[MarkedRow]:
    names = {part: _column(table.columns, part) or "" for part in _HEADERS}
    lines, decisions = table.columns[names["line"]], table.columns[names["decision"]]
    verdicts = {cell: _verdict(table, names["decision"], cell) for cell in dict.fromkeys(decisions)}
    texts = [table.columns.get(names[part]) for part in ("reason", "note", "tags")]
    destinations = table.columns.get(names["destination"], [""] * len(lines))
    for at, (line, decision, cell) in enumerate(zip(lines, decisions, destinations, strict=True)):
        if not words.is_missing(cell) and not _destination(cell):
            raise UserError(
                f'{table.place(at, names["destination"])}: "{cell[:60]}" is not a destination. '
                "Write advance, retest or parent."
            )
        if line or verdicts[decision]:
            place = f"{table.sheet.label}, row {table.row_numbers[at]}"
            destination = _destination(decision) or _destination(cell)
            written = (cells[at] if cells else None for cells in texts)
            yield MarkedRow(place, line, verdicts[decision], destination, *written)


def _destination(cell: str) -> str | None:
    word = words.key(cell)
    return next((name for name, spellings in _DESTINATIONS.items() if word in spellings), None)


def _verdict(table: SheetTable, column: str, cell: str) -> str | None:
    if _destination(cell):
        return "accept"
    # An x ticks a line on paper, and is the key that rejects one in the app.
    problem = "could mean accept or reject"
    if cell.lower() != "x":
        try:
            return words.verdict(cell)
        except ValueError:
            problem = "is not a decision"
    place = table.place(table.columns[column].index(cell), column)
    raise UserError(f'{place}: "{cell[:60]}" {problem}. Write accept, reject or hold.')
