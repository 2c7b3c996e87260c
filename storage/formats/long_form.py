"""Tables with one row a line and trait, as prediction programs write them."""

from collections import defaultdict

from storage.formats import asides, words
from storage.formats.table import SheetTable

_ESTIMATES = words.listed("gebv ebv predictedvalue blup blue")
_MOST_SIFTED = 12


def find_columns(header: list[str]) -> list[str]:
    """The line, the trait's name and its estimate; nothing for a table of another form."""
    found = [words.find(header, keys) for keys in (words.LINE_HEADERS, ("trait", "traitname"), _ESTIMATES)]
    return [name for name in found if name] if all(found) else []


def roles(table: SheetTable) -> dict[str, str]:
    found = find_columns(list(table.columns))
    return {found[1]: "trait_name", found[2]: "value"} if found and not table.is_numeric(found[1]) else {}


def rows_by_cell(table: SheetTable, column: str) -> dict[str, list[int]]:
    rows = defaultdict(list)
    for row, name in enumerate(table.columns[column]):
        rows[name].append(row)
    return rows


def without_summaries(table: SheetTable, line: str, trait: str, value: str) -> SheetTable:
    """Summaries show once each name has one row, with a column for each trait."""
    rows_of = rows_by_cell(table, line)
    names = table.columns[line]
    wide = {"line": list(rows_of)}
    for number, rows in enumerate(list(rows_by_cell(table, trait).values())[:_MOST_SIFTED]):
        cells = {names[row]: table.columns[value][row] for row in rows}
        wide[str(number)] = [cells.get(name) or "NA" for name in rows_of]
    groups = list(rows_of.values())
    kept = {at for at, (row, *_) in enumerate(groups) if table.is_kept(row)}
    found = asides.find(range(len(groups)), wide, table.hints.known_lines, kept)
    summaries = [aside._replace(row=row) for aside in found for row in groups[aside.row]]
    for part in table.parts:
        own = [aside for aside in summaries if table.row_parts[aside.row] is part]
        table.questions.extend(part.settle(own, table.row_numbers))
    return table.without((aside.row for aside in summaries if aside.left_out), asides.SUMMARY)
