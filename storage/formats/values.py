"""A column's cells as numbers, with a question wherever they could be read in two ways."""

from collections import Counter
from itertools import repeat
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from recommender.arrays import Floats
from storage.formats import numbers, words
from storage.formats.contents import Hints, Reply

if TYPE_CHECKING:
    from storage.formats.table import SheetTable

MISSING = "missing"
_CODES = (*numbers.MISSING_CODES, 999999, 99999, 9999, 999)


def read_numbers(table: "SheetTable", column: str) -> Floats:
    cells = table.columns[column]
    distinct = dict.fromkeys(cells)
    values = {cell: float(cell) for cell in distinct if numbers.is_plain(cell)}
    written = [cell for cell in distinct if cell not in values and not words.is_missing(cell)]
    either = [cell for cell in values if numbers.is_either(cell) and _may_group(table, cell)]
    readings = {cell: numbers.readings(cell) for cell in (*written, *either)}
    if odd := _odd_cells(written, values, readings):
        _ask_about_words(table, column, odd)
    values |= {cell: next(iter(found.values())) for cell, found in readings.items() if found}
    if unclear := [cell for cell, found in readings.items() if len(set(found.values())) > 1]:
        mark = _decimal_mark(table, column, unclear, values)
        values |= {cell: readings[cell][mark] for cell in unclear}
    values |= dict.fromkeys(odd, np.nan)
    found = np.fromiter(map(values.get, cells, repeat(np.nan)), float, len(cells))
    for code in _CODES:
        if code in found and _is_code(table, column, found, code):
            found[found == code] = np.nan
    return found


def size_ratio(table: "SheetTable", by: str, column: str) -> float:
    """How many times larger a column's values are at one level of `by` than at another."""
    cells = table.columns[column]
    size = {cell: abs(numbers.rough(cell)) for cell in set(cells)}
    medians = pd.Series(map(size.get, cells)).groupby(table.columns[by]).median()
    return float(medians.max() / max(medians.min(), 1e-12))


def _may_group(table: "SheetTable", cell: str) -> bool:
    """Whether the point in 1.234 could group thousands. In a workbook's number it cannot."""
    return table.sheet.name is None or any(cell in part.sheet.appearance().typed for part in table.parts)


def _odd_cells(
    written: list[str], plain: dict[str, float], readings: dict[str, dict[str, float]]
) -> list[str]:
    """Words, and numbers that are not in the unit of the others."""
    odd = [cell for cell in written if not readings[cell]]
    unit_of = {cell: numbers.unit(cell) for cell in written if readings[cell] and not cell[-1].isdigit()}
    units = Counter(filter(None, unit_of.values()))
    if not units or numbers.are_letters(units):
        return odd
    usual, count = units.most_common(1)[0]
    if usual == "%":
        # 12% beside 0.12 is one value on two scales.
        odd += [cell for cell, value in plain.items() if 0 < value < 1]
    elif len(plain) > count:
        usual = ""
    return odd + [cell for cell, unit in unit_of.items() if unit not in (usual, "")]


def _ask_about_words(table: "SheetTable", column: str, odd: list[str]) -> None:
    if f"{column}:*" in table.hints.cells:
        table.assumed.append(f'In "{column}", these were read as missing: {words.some(odd)}.')
        return
    rows = [table.columns[column].index(cell) for cell in odd[:5]]
    places = ", ".join(f'"{cell[:40]}" in {table.row(row)}' for cell, row in zip(odd, rows, strict=False))
    table.ask(
        f'Column "{column}" has cells that are not numbers like the rest: {places}'
        f"{f' and {len(odd) - 5:,} more' if len(odd) > 5 else ''}. How should they be read?",
        [
            Reply("As missing values", Hints(cells={f"{column}:*": MISSING})),
            Reply("Keep the whole column as text", Hints(roles={column: "text"})),
        ],
        column,
        rows,
    )


def _decimal_mark(table: "SheetTable", column: str, unclear: list[str], values: dict[str, float]) -> str:
    """For numbers such as 1,234, by the best evidence there is."""
    if table.hints.decimal:
        return table.hints.decimal
    example = unclear[0]
    used, other = ",." if "," in example else ".,"
    own = numbers.shown_marks(set(table.columns[column]))
    # Semicolons go with decimal commas, and other separators with points.
    usual = "," if table.sheet.separator == ";" else "."
    marks = (
        own
        or ({used} if table.sheet.separator == "," and used == "." else table.shown_marks)
        or {usual} & {used}
    )
    clear = [abs(values[cell]) for cell in values.keys() - set(unclear) if values[cell]]
    # Beside 900 and 950, 6.107 is hardly six.
    large = bool(clear) and min(clear) >= 100 and not own
    readings = numbers.readings(example)
    if marks == {other}:
        table.assumed.append(f'In "{column}", {example} was read as {readings[other]:g}.')
    if marks == {other} or (marks == {used} and not large):
        return next(iter(marks))
    order = (other, used) if large or used != usual else (used, other)
    row = table.columns[column].index(example)
    table.ask(
        f'In column "{column}", {table.row(row)}, is "{example}" {readings["."]:g} or {readings[","]:g}?',
        [Reply(f"{readings[mark]:g}", Hints(decimal="." if mark == "." else ",")) for mark in order],
        column,
        [row],
    )
    return order[0]


def _is_code(table: "SheetTable", column: str, found: Floats, code: int) -> bool:
    """Whether -9 or 9999 stands for a missing value, going by how far it lies from the other values."""
    rest = found[~np.isnan(found) & (found != code)]
    row = int(np.argmax(found == code))
    key = f"{column}:{table.columns[column][row]}"
    if not len(rest) or key in table.hints.cells:
        return False
    low, high = rest.min(), rest.max()
    gap, spread = max(low - code, code - high), high - low
    if code < 0 and (gap > 5 * spread or (low >= 0 and code < -9) or (low > 9 and gap > spread)):
        table.assumed.append(f'In "{column}", {code} was read as a missing value.')
        return True
    if (gap <= spread and low < 0) if code < 0 else code < 3 * high:
        return False
    table.ask(
        f'In column "{column}", {table.row(row)}, is {code} a value? Others run from {low:g} to {high:g}.',
        [
            Reply("No, it stands for a missing one", Hints(cells={key: MISSING})),
            Reply("Yes", Hints(cells={key: str(code)})),
        ],
        column,
        [row],
    )
    return True
