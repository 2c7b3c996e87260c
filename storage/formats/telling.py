"""A table's account in sentences, for the report of an import."""

from collections import defaultdict

from storage.formats.account import RowSpan, SheetAccount, numbered
from storage.formats.contents import Layout
from storage.formats.words import some

_SHOWN = 40


def used(layout: Layout) -> list[str]:
    """Which rows were read, and each column as what."""
    said = []
    for sheet in layout.account:
        if data := [span for span in sheet.rows if span.use == "data"]:
            header = [span for span in sheet.rows if span.use == "header"]
            headed = f"Header in {_rows(header)}" if header else "No header"
            said.append(f"{headed}, data in {_rows(data)}{_on(sheet)}.")
    by_role = defaultdict(list)
    for column in layout.columns:
        if column.role != "ignore":
            by_role[column.role].append(f'"{column.name}"' + (f" ({column.unit})" if column.unit else ""))
    roles = (f"{some(names, _SHOWN)} as {role.replace('_', ' ')}" for role, names in by_role.items())
    return [*said, f"Columns: {'; '.join(roles)}."] if said else []


def left_out(layout: Layout) -> list[str]:
    """Every sheet, row and column that was not read, and why."""
    sheets, columns = defaultdict(list), defaultdict(list)
    said, line = [], next((column.name for column in layout.columns if column.role == "line"), None)
    for sheet in layout.account:
        if sheet.why:
            sheets[sheet.why].append(f'"{sheet.name}"')
        said += rows(sheet, line)
    for column in layout.columns:
        if column.role == "ignore":
            columns[column.why or "not used"].append(f'"{column.name}"')
    return [
        *(f"Left out as {why}, {_listed('sheet', names)}." for why, names in sheets.items()),
        *said,
        *(f"Left out as {why}, {_listed('column', names)}." for why, names in columns.items()),
    ]


def rows(sheet: SheetAccount, line: str | None = None) -> list[str]:
    """A sentence for each reason for which rows were left out, with their cells in the column `line`."""
    by_reason = defaultdict(list)
    for span in sheet.rows:
        if span.use == "left out":
            by_reason[span.why].append(span)
    said, at = [], sheet.columns.index(line) if line in sheet.columns else 0
    for why, spans in by_reason.items():
        shown = [
            row for number, row in sheet.cells if any(s.first <= number <= s.last for s in spans[:_SHOWN])
        ]
        labels = dict.fromkeys(f'"{_label([*row[at : at + 1], *row])[:40]}"' for row in shown)
        said.append(
            f"Left out as {why}, {_rows(spans)}{_on(sheet)}{f': {some(labels, 12)}' if labels else ''}."
        )
    return said


def _label(row: list[str]) -> str:
    filled = list(filter(None, row)) or [""]
    return next((cell for cell in filled if any(map(str.isalpha, cell))), filled[0])


def _listed(noun: str, names: list[str]) -> str:
    return f"{noun}{'s' * (len(names) > 1)} {some(names, _SHOWN)}"


def _rows(spans: list[RowSpan]) -> str:
    several = len(spans) > 1 or spans[0].first < spans[0].last
    return f"row{'s' * several} {some((numbered(span.first, span.last) for span in spans), 12)}"


def _on(sheet: SheetAccount) -> str:
    return "" if sheet.name is None else f' of sheet "{sheet.name}"'
