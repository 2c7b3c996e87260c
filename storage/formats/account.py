"""The account of a file: every sheet, row and column as used, or as left out and why."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

RowUse = Literal["header", "data", "left out"]
NumberedRow = tuple[int, list[str]]


@dataclass(frozen=True)
class RowSpan:
    """Rows that were read alike, numbered as a spreadsheet shows them. Blank rows may lie among them."""

    first: int
    last: int
    use: RowUse
    why: str = ""
    """For rows left out: what they were taken for, such as "a summary"."""


@dataclass(frozen=True)
class SheetAccount:
    name: str | None
    """None for a text file."""
    why: str = ""
    """Why the sheet was left out; "" if it was read."""
    rows: Sequence[RowSpan] = ()
    """In order, and covering every row that holds anything."""
    columns: Sequence[str] = ()
    """The name of the `Column` at each position; "" where a column is wholly empty."""
    cells: Sequence[NumberedRow] = ()
    """As written: a short sheet whole, and of a long one both ends and the rows around what was left out."""

    def span_of(self, row: int) -> RowSpan | None:
        return next((span for span in self.rows if span.first <= row <= span.last), None)


def spans(uses: Iterable[tuple[int, RowUse, str]]) -> list[RowSpan]:
    """From each row's number, use and reason, in order."""
    found: list[RowSpan] = []
    first = last = 0
    current: tuple[RowUse, str] | None = None
    for number, use, why in uses:
        if (use, why) != current:
            found += [RowSpan(first, last, *current)] if current else []
            first, current = number, (use, why)
        last = number
    return [*found, RowSpan(first, last, *current)] if current else []


def numbered(first: int, last: int) -> str:
    return str(first) if first == last else f"{first}-{last}"


def rows_in(text: str) -> tuple[int, int] | None:
    """The first and last of rows typed as 3 or 3-4; None for anything else."""
    found = re.fullmatch(r"\s*([0-9]{1,7})\s*(?:[-–]\s*([0-9]{1,7})\s*)?", text)
    ends = [int(end) for end in found.groups() if end] if found else []
    return (min(ends), max(ends)) if ends else None


def ranges(rows: Iterable[int]) -> list[str]:
    """Row numbers with their runs shortened: 3, 7-9."""
    runs: list[list[int]] = []
    for row in sorted(rows):
        if runs and row <= runs[-1][1] + 1:
            runs[-1][1] = row
        else:
            runs.append([row, row])
    return [numbered(*run) for run in runs]
