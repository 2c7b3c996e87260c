"""Rows of a table of plots that are no plots of a line."""

import re
from collections import Counter

from storage.formats import words
from storage.formats.contents import Hints, Question, Reply
from storage.formats.table import SheetTable

_FILLER = re.compile(
    r"(?:fill(?:er)?|border|guard|buffer|blank|empty|fuller|rand|bordure|borde|bordadura|relleno)s?(?:plot|row)?\d*"
)
_PLACEHOLDER = re.compile(r"9{4,}")


def without_placeholders(table: SheetTable, hints: Hints) -> SheetTable:
    """Old programs learn how wide each column is from a row of nines."""
    nines: Counter[int] = Counter()
    for cells in table.columns.values():
        if codes := {cell for cell in set(cells) if cell[:4] == "9999" and _PLACEHOLDER.fullmatch(cell)}:
            nines.update(row for row, cell in enumerate(cells) if cell in codes)
    rows = [
        row
        for row, count in nines.items()
        if count == sum(cells[row][:1].isdigit() for cells in table.columns.values()) > 2
    ]
    return table.without(rows, "placeholders")


def without_strays(table: SheetTable, line: str, measured: list[str], hints: Hints) -> SheetTable:
    """The table less fillers, rows with no line, and the plants that Breedbase lists with their plots."""
    names = table.columns[line]
    counts = Counter(names)
    missing = set(filter(words.is_missing, counts))
    # NA is a name where it was measured, unless it stands more often than any other.
    valued = {
        name
        for row, name in enumerate(names)
        if name in missing and name.isalpha() and _has(table, row, measured)
    }
    commonest = max((count for name, count in counts.items() if name not in missing), default=0)
    for name in sorted(valued - {*hints.keep, *hints.known_lines}):
        if counts[name] > commonest:
            answers = [Reply("No line", Hints(leave_out=[name])), Reply("A line", Hints(keep=[name]))]
            table.questions.append(Question(f'Is "{name}" in "{line}" the name of a line?', answers, [line]))
            valued.remove(name)
    table = table.without(
        (row for row, name in enumerate(names) if name in missing - valued), "naming no line"
    )
    fillers = {name for name in counts if _FILLER.fullmatch(words.key(name))} - {*hints.keep}
    table = table.without(
        (row for row, name in enumerate(table.columns[line]) if name in fillers), "filler plots"
    )
    if level := words.find(table.columns, ["observationlevel"]):
        others = [row for row, cell in enumerate(table.columns[level]) if cell.lower() != "plot"]
        table = table.without(others, "plants or subplots") if len(others) < len(table.row_numbers) else table
    return table


def _has(table: SheetTable, row: int, measured: list[str]) -> bool:
    return not all(words.is_missing(table.columns[name][row]) for name in measured)
