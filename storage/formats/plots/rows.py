"""Rows of a table of plots that are no plots of a line."""

import re
from collections import Counter, defaultdict
from itertools import islice

import pandas as pd

from storage.formats import numbers, words
from storage.formats.contents import Hints, Reply
from storage.formats.table import SheetTable

FILLER = re.compile(r"(?:fill(?:er)?|fuller|relleno)s?(?:plot|row)?\d*")
BORDER = re.compile(r"(?:border|guard|buffer|blank|empty|rand|bordure|borde|bordadura)s?(?:plot|row)?\d*")
"""Guard is also a variety of wheat, and Border one of oats."""
_MOST_LEVELS = 50


def without_means(table: SheetTable, within: list[str], measured: list[str]) -> SheetTable:
    """The table less a last replicate or site that is, for every line, the mean of the others."""
    cells = max(
        (table.columns[name] for name in measured[:12]), key=lambda cells: len(set(cells[:200])), default=[]
    )
    for name in (name for name in table.columns if cells and name not in (within[0], *measured)):
        *levels, last = dict.fromkeys(table.columns[name])
        if not 1 < len(levels) < _MOST_LEVELS or numbers.is_number(last):
            continue
        keys, step = [each for each in within if each != name], min(map(numbers.step, cells[:50]))
        lines = table.columns[within[0]]
        # A few lines rule most tables out at once.
        valued = zip(lines, table.columns[name], cells, strict=True)
        few = set(islice((line for line, at, cell in valued if at == last and numbers.is_number(cell)), 20))
        sample = [row for row, line in enumerate(lines) if line in few]
        off, _ = _from_means(table.only(sample), [cells[row] for row in sample], name, last, keys)
        if off.empty or off.max() > step:
            continue
        off, spread = _from_means(table, cells, name, last, keys)
        own = [cell == last for cell in table.columns[name]]
        if len(off) > 4 and off.max() <= step < spread / 3:
            rows = [row for row, is_own in enumerate(own) if is_own and not table.is_kept(row)]
            table = table.without(rows, "means of other rows")
            return without_means(table, within, measured) if rows else table
    return table


def _from_means(
    table: SheetTable, cells: list[str], name: str, level: str, keys: list[str]
) -> tuple["pd.Series[float]", float]:
    """How far each value at that level is from the mean of its like at the others; and their spread."""
    values = pd.Series(cells).map({cell: numbers.rough(cell) for cell in set(cells)}).astype(float)
    own = pd.Series(table.columns[name]) == level
    others = values.mask(own).groupby([pd.Series(table.columns[each]) for each in keys])
    return (values - others.transform("mean"))[own].dropna().abs(), float(others.std().mean())


def without_strays(table: SheetTable, line: str, measured: list[str]) -> SheetTable:
    """The table less fillers, rows with no line, and the plants that Breedbase lists with their plots."""
    counts = Counter(table.columns[line])
    suspects = {
        name: "naming no line" if words.is_missing(name) else "filler plots"
        for name in counts
        if words.is_missing(name) or any(kind.fullmatch(words.key(name)) for kind in (FILLER, BORDER))
    }
    rows_of = defaultdict(list)
    for row, name in enumerate(table.columns[line]) if suspects else ():
        if name in suspects and not (name and table.is_kept(row)):
            rows_of[name].append(row)
    commonest = max((count for name, count in counts.items() if name not in suspects), default=0)
    gone: dict[int, str] = {}
    for name, rows in rows_of.items():
        valued = any(not words.is_missing(table.columns[each][row]) for each in measured for row in rows)
        if any(map(str.isalpha, name)) and not FILLER.fullmatch(words.key(name)):
            # NA is a name too where it was measured, unless it stands more often than any other.
            is_name = valued and words.is_missing(name) and len(rows) <= commonest
            if is_name or name in table.hints.known_lines:
                continue
            if valued or not measured:
                leaving = table.named(rows) if words.is_missing(name) else [name]
                answers = [
                    Reply("No, leave it out", Hints(leave_out=leaving)),
                    Reply("Yes", Hints(keep=[name])),
                ]
                table.ask(f'Is "{name}" in column "{line}" the name of a line?', answers, line, rows)
        gone |= dict.fromkeys(rows, suspects[name])
    if level := words.find(table.columns, ["observationlevel"]):
        others = [row for row, cell in enumerate(table.columns[level]) if cell.lower() != "plot"]
        gone |= dict.fromkeys(others, "plants or subplots") if len(others) < len(table.row_numbers) else {}
    for why in set(gone.values()):
        table.without((row for row in gone if gone[row] == why), why)
    return table.only([row for row in range(len(table.row_numbers)) if row not in gone]) if gone else table
