"""What each column of a table is, guessed from its header and its cells."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import get_args

from recommender.errors import UserError
from storage.formats import words
from storage.formats.account import SheetAccount
from storage.formats.contents import Column, ColumnRole, FileKind, Layout, LayoutError
from storage.formats.directions import guess_direction, names_a_trait
from storage.formats.markers.naming import marker_likeness
from storage.formats.table import SheetTable

SHARED_ROLES = ("trait", "text", "ignore")
"""Any other belongs to one column."""
_PREVIEW_ROWS = 20
_BY_HEADER: dict[ColumnRole, tuple[str, ...]] = {
    "cohort": words.COHORT_HEADERS,
    "family": words.FAMILY_HEADERS,
    "female_parent": words.FEMALE_HEADERS,
    "male_parent": words.MALE_HEADERS,
    "stage": words.STAGE_HEADERS,
    "note": words.NOTE_HEADERS,
}
_SERIAL = re.compile(
    r"(?:entry|ent|plot|row|col|column|range|serial|s|sl|sr|line|geno(?:type)?|clone|rep|block|set|tray|bag|lfd)?"
    r"(?:no|nr|num|number|code)?|[gcsm]id|order|year|eintrag|date|sown|planted|harvested|(?:sowing|planting)date"
)
# The product's own exports carry these, and they are no measurements of a line.
_EXPORTED = ("breederindex", "round", "step")


def guess_columns(table: SheetTable, chosen: Mapping[str, str]) -> list[Column]:
    """A role for every column. `chosen` overrules the guesses."""
    roles = _checked(table, chosen)

    def offer(role: ColumnRole, name: str | None) -> None:
        if name is not None and role not in roles.values():
            roles[name] = role

    def free() -> list[str]:
        return [name for name in table.columns if name not in roles]

    offer("line", _named_line_column(table, free()))
    offer("decision", _decision_column(table, free()))
    offer("check", next((name for name in free() if _holds_checks(table, name)), None))
    for role, keys in _BY_HEADER.items():
        # "P1" or "Stage" above decimals is a measurement.
        named = [
            n
            for n in free()
            if words.key(n) in keys and (words.key(n) == role or not _has_decimals(table, n))
        ]
        offer(role, words.find(named, keys))
    if "line" not in roles.values():
        offer("line", _likely_line_column(table, free()))
    markers = {name for name in free() if marker_likeness([name])}
    for name in free():
        roles[name] = "ignore" if len(markers) >= 100 and name in markers else _plain_role(table, name)
    return [
        Column(name, roles[name], guess_direction(name) if roles[name] == "trait" else 0)
        for name in table.columns
    ]


@contextmanager
def correctable(table: SheetTable, columns: Sequence[Column], kind: FileKind) -> Iterator[Layout]:
    """The layout, which also goes with any refusal, so that the breeder can mend a wrong guess.

    Its account is drawn up at the end of the block, with the rows that were left out in it.
    """
    preview = list(zip(*(cells[:_PREVIEW_ROWS] for cells in table.columns.values()), strict=True))
    account: list[SheetAccount] = []
    layout = Layout(table.sheet.name, table.sheet.sheets, columns, preview, kind, account)
    try:
        yield layout
    except UserError as error:
        raise LayoutError(str(error), layout) from None
    finally:
        account += table.account()


def _checked(table: SheetTable, chosen: Mapping[str, str]) -> dict[str, ColumnRole]:
    known: dict[str, ColumnRole] = {role: role for role in get_args(ColumnRole)}
    roles: dict[str, ColumnRole] = {}
    for wanted, role in chosen.items():
        name = wanted if wanted in table.columns else words.find(table.columns, [words.key(wanted)])
        if name is None:
            raise UserError(
                f'{table.sheet.label} has no column "{wanted}". Its columns: {words.some(table.columns, 20)}.'
            )
        if role not in known:
            raise UserError(f'"{role}" is not a role for a column. Choose from {", ".join(known)}.')
        roles[name] = known[role]
    return roles


def _is_counter(cells: list[str]) -> bool:
    return all(cell == str(number) for number, cell in enumerate(cells, cells[0] != "0"))


def _has_decimals(table: SheetTable, name: str) -> bool:
    return table.is_numeric(name) and any(re.search(r"[.,]\d*[1-9]", c) for c in table.columns[name][:200])


def _named_line_column(table: SheetTable, free: list[str]) -> str | None:
    named = [name for name in free if words.key(name) in words.LINE_HEADERS and any(table.columns[name])]
    best = words.find(named, words.LINE_HEADERS)
    if best is None or words.key(best) == "line" or not table.is_numeric(best):
        return best
    # Entry numbers often stand beside the names.
    spelt = [name for name in named if not table.is_numeric(name)]
    if spelt or not _is_counter(table.columns[best]):
        return words.find(spelt, words.LINE_HEADERS) or best
    return None


def _likely_line_column(table: SheetTable, free: list[str]) -> str | None:
    """The first column that can name lines: text if there is any, else whole numbers that are no rank."""

    def varied(name: str) -> bool:
        cells = table.columns[name]
        return 2 * cells.count("") < len(cells) and (2 * len(set(cells)) > len(cells) or len(free) == 1)

    candidates = [name for name in free[:6] if varied(name) and not _is_rank(name)]
    spelt = [name for name in candidates if not table.is_numeric(name)]
    whole = [
        name
        for name in candidates[:2]
        if all(map(str.isdigit, table.columns[name])) and not names_a_trait(name)
    ]
    whole.sort(key=lambda name: _is_counter(table.columns[name]))
    unheaded = [name for name in candidates[:1] if name == "Column 1"]
    return next(iter(spelt + whole + unheaded), None)


def _decision_column(table: SheetTable, free: list[str]) -> str | None:
    def reads(name: str) -> bool:
        cells = set(table.columns[name])
        try:
            verdicts = {words.verdict(cell) for cell in cells}
        except ValueError:
            return False
        return verdicts != {None} or words.key(name) in ("keep", "select", "selection", "advance")

    def spelt_out(name: str) -> bool:
        return not any(len(cell) == 1 and cell in "RSrs" for cell in set(table.columns[name]))

    if sure := words.find(free, words.DECISION_HEADERS):
        return sure
    for name in free:
        alone = words.key(name) in (*words.DECISION_WORDS, *words.REJECTION_HEADERS)
        # "Rust status" with R and S, or "Virus status" with yes and no, is no decision.
        among = not set(words.DECISION_WORDS).isdisjoint(set(words.split(name)) - {"status", "action"})
        if (alone or among) and reads(name) and (words.key(name) != "status" or spelt_out(name)):
            return name
    return None


def _holds_checks(table: SheetTable, name: str) -> bool:
    if words.key(name) not in (*words.CHECK_HEADERS, "type", "role", "status", "group"):
        return False
    cells = set(table.texts(name)) - {""}
    if any(words.names_a_check(cell) and len(cell) > 1 for cell in cells):
        return True
    flags = all(words.is_flag(cell) or words.names_a_check(cell) for cell in cells)
    return words.key(name) in words.CHECK_HEADERS and (flags or not table.is_numeric(name))


def _is_rank(name: str) -> bool:
    return not {"rank", "ranking", "rnk", "rang"}.isdisjoint(words.split(name))


def _plain_role(table: SheetTable, name: str) -> ColumnRole:
    said = words.split(name)
    if all(map(words.is_missing, table.columns[name])):
        return "ignore"
    if not table.is_numeric(name):
        return "text"
    if _is_rank(name) or words.key(name) in _EXPORTED:
        return "ignore"
    unheaded = said[:1] in (["column"], ["unnamed"], ["index"], ["x"], ["n"], ["v"], [])
    if unheaded and _is_counter(table.columns[name]):
        return "ignore"
    serial = _SERIAL.fullmatch(words.key(name)) or said[-1] in ("id", "code", "barcode")
    return "text" if serial and not _has_decimals(table, name) else "trait"
