"""Which column of a table names the lines."""

import re
from collections import Counter

from storage.formats import numbers, words
from storage.formats.contents import Hints, Reply
from storage.formats.directions import names_a_trait
from storage.formats.table import SheetTable

_PARENT_HEADERS = words.FEMALE_HEADERS + words.MALE_HEADERS


def by_header(table: SheetTable, free: list[str]) -> str | None:
    named = [name for name in free if words.key(name) in words.LINE_HEADERS and any(table.columns[name])]
    best = words.find(named, words.LINE_HEADERS)
    if best is None or words.key(best) == "line" or not table.is_numeric(best):
        return best
    # Entry numbers often stand beside the names.
    if words.key(best) in ("entry", "id") and _known_column(table, free):
        return None
    spelt = [name for name in named if not table.is_numeric(name)]
    if spelt or not numbers.count_up(table.columns[best]):
        return words.find(spelt, words.LINE_HEADERS) or best
    return None


def _known_column(table: SheetTable, free: list[str]) -> str | None:
    """The column of text that has the most lines of the programme, and few other cells."""
    found = {}
    for name in free[:8] if table.hints.known_lines else ():
        cells = set(table.columns[name]) - {""}
        known = sum(cell in table.hints.known_lines and not cell.isdigit() for cell in cells)
        # Parents are known lines too, but they repeat.
        if 2 * known > len(cells) > len(table.row_numbers) / 2 and words.key(name) not in _PARENT_HEADERS:
            found[name] = known
    return max(found, key=found.__getitem__, default=None)


def by_cells(table: SheetTable, free: list[str]) -> str | None:
    """The column that can best name lines: text if there is any, else whole numbers that are no rank."""
    if known := _known_column(table, free):
        return known
    rows = len(table.row_numbers)
    filled = [
        name for name in free[:8] if 2 * table.columns[name].count("") < rows and not words.names_a_rank(name)
    ]
    distinct = {name: set(table.columns[name]) - {""} for name in filled}
    texts = [name for name in filled if not table.is_numeric(name) and not _holds_dates(table, name)]
    varied = [name for name in filled if 2 * len(distinct[name]) > rows or len(free) == 1]
    whole = [n for n in varied[:2] if all(map(str.isdigit, table.columns[n])) and not names_a_trait(n)]
    whole.sort(key=lambda name: numbers.count_up(table.columns[name]))
    texts.sort(key=lambda name: -len(distinct[name]))
    # Unique numbers beside many repeating names are plot numbers.
    spelt = [name for name in texts if name in varied or len(distinct[name]) >= max(5, rows / 40)]
    if spelt:
        rivals = [name for name in spelt if len(distinct[name]) >= 0.9 * len(distinct[spelt[0]])]
        rivals.sort(key=free.index)
        if spelt[0] not in varied:
            rivals += [name for name in whole[:1] if words.key(name) != "plot"]
        if len(rivals) > 1 and rivals[0] != "Column 1":
            examples = [f'"{name}" ({words.some(table.columns[name][:2])})' for name in rivals]
            answers = [Reply(name, Hints(roles={name: "line"})) for name in rivals]
            table.ask(f"Which column names the lines: {' or '.join(examples)}?", answers, rivals[0])
        return rivals[0]
    # Unique numbers beside entry numbers that all recur equally often are plot numbers too.
    entries = [name for name in filled if name not in whole and _recur_evenly(table.columns[name])]
    if whole and entries and not names_a_trait(entries[-1]):
        answers = [
            Reply(f"{entries[-1]}: the rows are plots", Hints(kind="plots", roles={entries[-1]: "line"})),
            Reply(whole[0], Hints(kind="lines", roles={whole[0]: "line"})),
        ]
        table.ask(f'Which column names the lines: "{entries[-1]}" or "{whole[0]}"?', answers, whole[0])
    return next(iter(whole + [name for name in varied[:1] if name == "Column 1"]), None)


def _recur_evenly(cells: list[str]) -> bool:
    counts = Counter(cells)
    return len(counts) >= 5 and len(set(counts.values())) == 1 and len(counts) < len(cells)


def _holds_dates(table: SheetTable, name: str) -> bool:
    return all(
        re.match(r"\d{4}-\d\d-\d\d|\d\d?[./]\d\d?[./]\d\d|$", cell) for cell in table.columns[name][:20]
    )
