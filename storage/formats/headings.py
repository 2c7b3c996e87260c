"""Headers of several rows: headings over groups of columns, sub-headings, years and units."""

import re
from collections import Counter
from itertools import pairwise, zip_longest
from typing import Literal

from storage.formats import numbers, words
from storage.formats.directions import names_a_trait

_JUDGED_COLUMNS = 200
_UNIT = re.compile(
    r"[(\[].*[)\]]|[%°].{0,8}|[^\W\d_]{1,6}(?:/\w{1,6}[²³]?)+|\d+ ?(?:-|–|to) ?\d+"
    r"|[cm]?[ml]|[km]?g|t|d|s|in|ft|bu|lbs?|ppm|days?|score|scale|count",
    re.IGNORECASE,
)
_WITH_UNIT = re.compile(r"(.+?) *[(\[](.+)[)\]]")


def is_year(cell: str) -> bool:
    return re.fullmatch(r"(?:19|20)\d\d", cell) is not None


def numeric_columns(rows: list[list[str]]) -> dict[int, bool]:
    """Whether each column holds numbers, going by the rows below any sub-headings. Empty ones are absent."""
    body = [row[:_JUDGED_COLUMNS] for row in rows[min(3, len(rows) // 2) :][:20]]
    columns = ([c for c in cells if not words.is_missing(c)] for cells in zip_longest(*body, fillvalue=""))
    return {
        at: 2 * sum(map(numbers.is_number, cells)) > len(cells) for at, cells in enumerate(columns) if cells
    }


def continues(
    above: list[list[str]], row: list[str], numeric: dict[int, bool]
) -> Literal["yes", "no", "perhaps"]:
    """Whether a row belongs to the header above it: it names no line, and has no measurements."""
    top = [next(filter(None, reversed(cells)), "") for cells in zip_longest(*above, row[:0], fillvalue="")]
    top += [""] * _JUDGED_COLUMNS
    cells = row + [""] * _JUDGED_COLUMNS
    names = [at for at in numeric if not numeric[at] or words.key(top[at]) in words.LINE_HEADERS]
    names = names or list(numeric)[:1]
    over_numbers = [cells[at] for at in numeric if at not in names and not words.is_missing(cells[at])]
    if not over_numbers:
        return "no"
    named = [at for at in names if not words.is_missing(cells[at]) and cells[at] != top[at]]
    overwritten = [at for at in named if top[at] and not _UNIT.fullmatch(cells[at])]
    if not any(map(numbers.is_number, over_numbers)):
        if not overwritten or (len(over_numbers) > 1 and all(map(_UNIT.fullmatch, over_numbers))):
            return "yes"
        # A line may be "dead" in every column.
        return "perhaps" if len(set(over_numbers)) > 1 else "no"
    values = list(filter(numbers.is_number, over_numbers))
    if overwritten or not all(map(str.isdigit, values)):
        return "no"
    if all(map(is_year, values)) and not named:
        return "yes"
    spanned = sum(
        bool(cells[at]) and at not in names and top[at] in ("", top[at - 1]) for at in numeric if at
    )
    return "yes" if 4 * spanned >= len(over_numbers) and (not named or _counts_on(values)) else "no"


def _counts_on(values: list[str]) -> bool:
    """Like 2023, 2024, 2023, 2024 or 1, 2, 3."""
    steps = [int(b) - int(a) for a, b in pairwise(values)]
    return 1 in steps and all(step == 1 or b == values[0] for step, b in zip(steps, values[1:], strict=True))


def groups(row: list[str], header: list[list[str]]) -> bool:
    """Whether the row above a header has headings without which its columns' names say too little."""
    if not any(row[1:]) or len(row) > _JUDGED_COLUMNS or row[0].startswith(("*", "#")):
        return False
    alone, together = (list(filter(None, joined(rows)[0])) for rows in (header, [row, *header]))
    if len(set(alone)) < len(alone) or any(map(is_year, alone)):
        return len(set(together)) == len(together) and (not row[0] or row.count("") > 0 or row[0] == alone[0])
    beneath = [name for heading, name in zip(row, header[0], strict=False) if names_a_trait(heading)]
    return not row[0] and bool(beneath) and not any(map(names_a_trait, beneath))


def joined(rows: list[list[str]]) -> tuple[list[str], list[str]]:
    """Each column's name and unit. A heading holds for blank cells to its right that have sub-headings."""
    if len(rows) == 1:
        return rows[0], []
    columns = [list(cells) for cells in zip_longest(*rows, fillvalue="")]
    for left, cells in pairwise(columns):
        for level in range(len(rows) - 1):
            if cells[level]:
                break
            if any(cells[level + 1 :]) and any(set(left[level + 1 :]) - {"", left[level]}):
                cells[level] = left[level]
    last = [cell for cell in rows[-1] if cell and cell not in rows[-2]]
    row_of_units = 2 * sum(_UNIT.fullmatch(cell) is not None for cell in last) > len(last)
    names, units = [], []
    for cells in columns:
        top, *lower = [cell for cell in dict.fromkeys(cells) if not words.is_missing(cell)] or [""]
        is_unit = lower and (_UNIT.fullmatch(lower[-1]) or (row_of_units and lower[-1] == cells[-1]))
        units.append(lower.pop().strip("()[]") if is_unit else "")
        if lower and not units[-1] and (bracketed := _WITH_UNIT.fullmatch(top)):
            top, units[-1] = bracketed[1], bracketed[2]
        # "Line" says all, whatever stands above it.
        names.append(
            lower[-1]
            if lower and words.key(lower[-1]) in words.LINE_HEADERS[:20]
            else " ".join([top, *lower])
        )
    counts = Counter(names)
    told_apart = [f"{n} {unit}".strip() if counts[n] > 1 else n for n, unit in zip(names, units, strict=True)]
    return told_apart, units
