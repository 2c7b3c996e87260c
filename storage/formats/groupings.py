"""The cohorts and families in a table of lines."""

import re
from itertools import pairwise

from storage.formats import words
from storage.formats.contents import (
    Column,
    ColumnRole,
    Hints,
    Reply,
)
from storage.formats.roles import holds_years
from storage.formats.table import ABOVE, SheetTable
from storage.formats.values import MISSING


def column_of_years(table: SheetTable, columns: list[Column]) -> str | None:
    """Under an unknown header, years may be those of the trials, or of crossing or release."""
    for name in (c.name for c in columns if c.role == "text" and c.name not in table.hints.roles):
        if not table.hints.cohort and holds_years(table, name) and len(years := set(table.columns[name])) > 1:
            answers = [Reply("Yes", Hints(roles={name: "cohort"})), Reply("No", Hints(roles={name: "text"}))]
            table.ask(
                f'Is each year in "{name}" ({words.some(sorted(years))}) a cohort of its own?', answers, name
            )
            return name
    return None


def labels(table: SheetTable, column: str, role: ColumnRole) -> list[str]:
    cells = table.texts(column)
    # Scripts and number formats write the year 2016 as 2016.0 or 2,016.
    if all(re.fullmatch(r"(\d+[.,]0)?", cell) for cell in set(cells)):
        return [cell[:-2] for cell in cells]
    if role == "cohort" and all(re.fullmatch(r"(1[., ]9|2[., ]0)\d\d", cell) for cell in set(cells)):
        return [cell[0] + cell[2:] for cell in cells]
    return cells


def completed(
    table: SheetTable, single: dict[str, str], cohorts: list[str], families: list[str]
) -> tuple[list[str], list[str]]:
    """The cohorts and families, with blanks read as the cell above where that is likely."""
    if any(cohorts) and not all(cohorts):
        cohorts = _filled_down(table, single["cohort"], cohorts, "cohort")
    named = list(filter(None, families))
    # A family may be written beside its first line alone.
    if (
        families[0]
        and 1 < len(set(named)) == len(named) <= len(families) / 3
        and not any(map(all, pairwise(families)))
    ):
        families = _filled_down(table, single["family"], families, "family")
    return cohorts, families


def _filled_down(table: SheetTable, column: str, cells: list[str], what: str) -> list[str]:
    row = cells.index("")
    blank = f"{column}:{table.columns[column][row]}"
    if what == "family" and blank in table.hints.cells:
        return cells
    answers = [
        Reply("That of the row above", Hints(cells={blank: ABOVE})),
        Reply("None", Hints(cells={blank: MISSING}))
        if what == "family"
        else Reply("The column names no cohorts", Hints(roles={column: "text"})),
    ]
    text = f'Column "{column}" is blank in {table.row(row)}. Which {what} is that line in?'
    table.ask(text, answers[not row :], column, [row])
    above = ""
    return [above := cell or above for cell in cells]
