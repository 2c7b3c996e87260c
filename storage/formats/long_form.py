"""Tables with one row a line and trait, as prediction programs write them, turned into one row a line."""

from dataclasses import replace

from recommender.errors import UserError
from storage.formats import words
from storage.formats.header import made_unique
from storage.formats.table import SheetTable

_ESTIMATES = words.listed("gebv ebv predictedvalue blup blue")
_DESCRIBING = words.DECISION_HEADERS + words.CHECK_HEADERS + words.FAMILY_HEADERS


def find_columns(header: list[str]) -> list[str]:
    """The line, the trait's name and its estimate; nothing for a table of another form."""
    found = [words.find(header, keys) for keys in (words.LINE_HEADERS, ("trait", "traitname"), _ESTIMATES)]
    return [name for name in found if name] if all(found) else []


def widened(table: SheetTable) -> SheetTable:
    """A column for each trait, beside the columns that say one thing of each line."""
    found = find_columns(list(table.columns))
    if not found or table.is_numeric(found[1]):
        return table
    line, trait, estimate = found
    naming = [line, *filter(None, [words.find(table.columns, words.COHORT_HEADERS)])]
    entries = list(zip(*(table.columns[name] for name in naming), strict=True))
    first = {entry: row for row, entry in reversed(list(enumerate(entries)))}
    rows = sorted(first.values())
    # A bad number is pointed out here, while its row is still known.
    replace(table, assumed=[]).numbers(estimate)
    by_trait: dict[str, dict[int, str]] = {}
    for row, (name, cell) in enumerate(zip(table.columns[trait], table.columns[estimate], strict=True)):
        if not name or by_trait.setdefault(name, {}).setdefault(first[entries[row]], cell) != cell:
            raise UserError(
                f"{table.place(row, trait)} is blank, or gives {entries[row][0]} a second value of "
                "its trait. Keep one row for each line and trait."
            )
    kept = [
        name
        for name, cells in table.columns.items()
        if name != trait
        and (name in naming or words.key(name) in _DESCRIBING or not table.is_numeric(name))
        and all(cell == cells[first[entry]] for cell, entry in zip(cells, entries, strict=True))
    ]
    cells = [[table.columns[name][row] for row in rows] for name in kept]
    cells += [[values.get(row, "") for row in rows] for values in by_trait.values()]
    table.assumed.append(f'Each row holds one trait of a line. The values were taken from "{estimate}".')
    return replace(
        table,
        columns=dict(zip(made_unique([*kept, *by_trait]), cells, strict=True)),
        row_numbers=[table.row_numbers[row] for row in rows],
    )
