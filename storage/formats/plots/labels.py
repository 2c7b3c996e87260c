"""The cells of a table of plots that name things, each thing in one spelling."""

from collections import defaultdict
from dataclasses import replace

import numpy as np

from recommender.arrays import Floats
from recommender.errors import UserError
from storage.formats import names, words
from storage.formats.contents import Hints, Reply
from storage.formats.plots.columns import OF_TRIAL, PlotColumns, whole
from storage.formats.table import ABOVE

_TYPED_OFTEN = ("env", "location", "trial", "family", "trait_name")


def fill_gaps(columns: PlotColumns) -> None:
    """A sheet may name a site or a year only in its first row."""
    table = columns.table
    for name in columns.of("env") or columns.of("location", "year"):
        if "" not in columns.levels(name):
            continue
        cells, what = table.texts(name), columns.roles[name].replace("env", "environment")
        rows = [row for row, cell in enumerate(cells) if not cell]
        if not rows[0]:
            raise UserError(f"{table.place(0, name)} is blank. Give every plot its {what}.")
        written = {f"{name}:{table.columns[name][row]}": ABOVE for row in rows}
        answers = [
            Reply("That of the row above", Hints(cells=written)),
            Reply("Leave those rows out", Hints(leave_out=table.named(rows))),
        ]
        # A row that may be a heading is asked about already.
        asked = {number for question in table.questions for number in question.rows}
        more = f" and {len(rows) - 1:,} more" * (len(rows) > 1)
        if not asked.issuperset(table.row_numbers[row] for row in rows):
            text = f'Column "{name}" is blank in {table.row(rows[0])}{more}. What is the {what}?'
            table.ask(text, answers, name, rows)
        above = ""
        columns.put(name, [above := cell or above for cell in cells], columns.roles[name])


def read_labels(columns: PlotColumns, among: list[str]) -> list[str]:
    """The cells of the first of these columns, or blanks if there is none."""
    if not among:
        return [""] * len(columns)
    cells = whole(columns.table.texts(among[0]))
    return names.one_label(columns.table, cells) if columns.roles[among[0]] in _TYPED_OFTEN else cells


def read_lines(columns: PlotColumns, families: list[str]) -> tuple[list[str], list[bool]]:
    """Each row's line, and whether its name, its family or a mark makes it a check."""
    (line,) = columns.of("line")
    written = columns.table.columns[line]
    bare = {name: found for name in set(written) if (found := names.as_check(name))}
    flags = words.checks(read_labels(columns, columns.of("check")), written)
    of_checks = set(filter(is_check_family, set(families)))
    rows = zip(flags, written, families, strict=True)
    checks = [flag or name in bare or family in of_checks for flag, name, family in rows]
    columns.put(line, [bare.get(name, name) for name in written], "line")
    table = columns.table
    apart = _side_by_side(columns, line)
    if apart:
        table.assumed.append(
            f"Spelt alike, but kept apart since each has its own plots: {words.some(apart, 12)}."
        )
    columns.put(
        line, names.one_spelling(replace(table, hints=table.hints.plus(Hints(keep=apart))), line), "line"
    )
    return columns.table.columns[line], checks


def is_check_family(family: str) -> bool:
    return len(family) > 3 and words.names_a_check(family)


def _side_by_side(columns: PlotColumns, line: str) -> list[str]:
    """Spellings that stand in just the same replicates, where a slip would stand in for the name."""
    written = columns.table.columns[line]
    alike = names.one_spelling(replace(columns.table, assumed=[]), line)
    if alike == written or not columns.of("rep"):
        return []
    places: dict[str, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
    for name, usual, place in zip(
        written, alike, columns.groups(columns.of(*OF_TRIAL, "rep")).tolist(), strict=True
    ):
        places[usual][name].append(place)
    return [
        name
        for spellings in places.values()
        if len(spellings) > 1 and len({tuple(sorted(found)) for found in spellings.values()}) == 1
        for name in spellings
    ]


def read_positions(cells: list[str]) -> Floats:
    """Rows or columns as numbers. Labels such as A, B or R1, R2 count in their natural order."""
    distinct = set(cells) - {""}
    try:
        number = {cell: float(cell.replace(",", ".")) for cell in distinct}
    except ValueError:
        number = {cell: rank for rank, cell in enumerate(sorted(distinct, key=lambda c: (len(c), c)), 1)}
    found = np.array([number.get(cell, np.nan) for cell in cells], dtype=float)
    return np.where(np.isfinite(found), found, np.nan)
