"""What each column of a table is, guessed from its header and its cells."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import repeat
from typing import get_args

from recommender.errors import UserError
from storage.formats import line_column, names, numbers, words
from storage.formats.account import SheetAccount
from storage.formats.appearance import UNCALCULATED
from storage.formats.contents import Column, ColumnRole, FileKind, Layout, LayoutError
from storage.formats.directions import guess_direction, names_a_trait
from storage.formats.headings import is_year
from storage.formats.markers.naming import marker_likeness
from storage.formats.table import HEADING_COLUMN, SHEET_COLUMN, SheetTable

SHARED_ROLES = ("trait", "text", "ignore")
"""Any other belongs to one column."""
_PREVIEW_ROWS = 20
_BY_HEADER = {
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
# How much seed is in store limits a line's plots, and is no merit. "Seed" alone may be its yield.
_SEED_IN_STORE = re.compile(
    r"(?:(?:available|remaining|remnant)seeds?|seeds?(?:instore|(?:in)?stock|inventory|avail(?:able)?|onhand"
    r"|left|remaining|amount|quantity))(?:k?g|grams?)?|seeds?(?:k?g|grams?)"
)
# The product's own exports carry these, and they are no measurements of a line.
_EXPORTED = ("breederindex", "round", "step")


def guess_columns(
    table: SheetTable, chosen: Mapping[str, str], proposed: Mapping[str, str] | None = None
) -> list[Column]:
    """A role for every column. `chosen` overrules what a reader has `proposed`, and both the guesses."""
    roles, known = (
        words.by_header(chosen, table.columns, table.sheet.label, table.hints.lenient),
        get_args(ColumnRole),
    )
    for role in set(chosen.values()).difference(known):
        raise UserError(f'"{role}" is not a role for a column. Choose from {", ".join(known)}.')

    def offer(role: str, name: str | None) -> None:
        if name is not None and role not in roles.values():
            roles.setdefault(name, role)

    def free() -> list[str]:
        return [name for name in table.columns if name not in roles]

    for name, role in (proposed or {}).items():
        offer(role, name)
    offer("line", line_column.by_header(table, free()))
    offer("decision", _decision_column(table, free()))
    offer("check", next((name for name in free() if _holds_checks(table, name)), None))
    for role, keys in _BY_HEADER.items():
        # "P1" or "Stage" above decimals is a measurement.
        named = [
            n
            for n in free()
            if words.key(n) in keys and (words.key(n) == role or not _has_decimals(table, n))
        ]
        offer(role, words.find((n for n in named if not _mixes_generations(table, n, roles)), keys))
    if "line" not in roles.values():
        offer("line", line_column.by_cells(table, free()))
    markers = {name for name in free() if marker_likeness([name])}
    columns = []
    for name in table.columns:
        role, why = (roles[name], "you asked") if name in roles else _plain_role(table, name)
        if name in markers and len(markers) >= 100:
            role, why = "ignore", "markers"
        if role in ("trait", "value"):
            columns.append(Column(name, role, guess_direction(name), table.unit(name)))
        else:
            columns.append(Column(name, role, why=why if role == "ignore" else ""))
    return columns


@contextmanager
def correctable(table: SheetTable, columns: Sequence[Column], kind: FileKind) -> Iterator[Layout]:
    """The layout, which also goes with any refusal, so that the breeder can mend a wrong guess.

    Its account is drawn up at the end of the block, with the rows that were left out in it.
    """
    preview = list(zip(*(cells[:_PREVIEW_ROWS] for cells in table.columns.values()), strict=True))
    account: list[SheetAccount] = []
    sheet = table.sheet
    layout = Layout(sheet.name, sheet.sheets, columns, preview, kind, account, sheet.code_page)
    try:
        yield layout
    except UserError as error:
        raise LayoutError(str(error), layout) from None
    finally:
        account += table.account()


def single_columns(table: SheetTable, columns: list[Column]) -> dict[str, str]:
    """The column of each role that only one column can have."""
    single: dict[str, str] = {}
    for column in columns:
        if column.role not in SHARED_ROLES and single.setdefault(column.role, column.name) != column.name:
            raise UserError(
                f'{table.sheet.label}: both "{single[column.role]}" and "{column.name}" are marked as '
                f"{column.role.replace('_', ' ')}. Choose one."
            )
    if "line" not in single:
        raise UserError(
            f'{table.sheet.label}: no column holds the names of lines. Head that column "line", or mark it '
            f"as the line (--role COLUMN=line). The columns are {words.some(table.columns, 10)}."
        )
    if "value" in single and "trait_name" not in single:
        raise UserError(
            f"{table.sheet.label}: mark the column that names the traits (--role COLUMN=trait_name)."
        )
    return single


def marked_checks(table: SheetTable, single: Mapping[str, str]) -> list[bool]:
    """Which rows are checks: by their own column, by "check" for a decision or a cross, or by their name."""
    written = table.columns[single["line"]]
    flags, marks, crosses = (
        table.texts(single[role]) if role in single else [""] * len(written)
        for role in ("check", "decision", "family")
    )
    said = {cell for cell in {*marks, *(c for c in crosses if len(c) > 3)} if words.names_a_check(cell)}
    return [
        bool(name) and (flag or bool(names.as_check(name)) or mark in said or cross in said)
        for flag, name, mark, cross in zip(words.checks(flags, written), written, marks, crosses, strict=True)
    ]


def _mixes_generations(table: SheetTable, name: str, roles: Mapping[str, str]) -> bool:
    """F5, F6 and DH lines in one trial compete, so their generation is no stage."""
    cohorts = next((table.columns[n] for n, role in roles.items() if role == "cohort"), repeat(""))
    pairs = set(zip(cohorts, table.columns[name], strict=False))
    return words.key(name) == "generation" and len(pairs) > len(dict(pairs))


def _has_decimals(table: SheetTable, name: str) -> bool:
    return table.is_numeric(name) and any(re.search(r"[.,]\d*[1-9]", c) for c in table.columns[name][:200])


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


def _plain_role(table: SheetTable, name: str) -> tuple[str, str]:
    """With the reason for ignoring the column."""
    said, cells = words.split(name), table.columns[name]
    if all(map(words.is_missing, cells)):
        return "ignore", "never calculated" if UNCALCULATED in cells else "empty"
    if not table.is_numeric(name) or (name == SHEET_COLUMN and table.sheet.joined):
        return "text", ""
    if words.names_a_rank(name) or words.key(name) in _EXPORTED:
        return "ignore", "a rank"
    if _SEED_IN_STORE.fullmatch(words.key(name)):
        return "text", ""
    unheaded = said[:1] in (["column"], ["unnamed"], ["index"], ["x"], ["n"], ["v"], [])
    if unheaded and numbers.count_up(cells):
        return "ignore", "row numbers"
    serial = _SERIAL.fullmatch(words.key(name)) or (said and said[-1] in ("id", "code", "barcode"))
    # Each of 1 to n once is a numbering, whatever its header.
    telling = len(cells) >= 10 or (name == next(iter(table.columns)) and numbers.count_up(cells))
    numbering = telling and "1" in cells and set(cells) == set(map(str, range(1, len(cells) + 1)))
    is_label = (numbering and not names_a_trait(name)) or (serial and not _has_decimals(table, name))
    return "text" if is_label or holds_years(table, name) else "trait", ""


def holds_years(table: SheetTable, name: str) -> bool:
    """Whether a column has a few years and nothing else, whatever its header."""
    cells = table.columns[name]
    if name == HEADING_COLUMN:
        return all(any(map(is_year, words.split(cell))) for cell in set(cells))
    return (
        name != SHEET_COLUMN
        and all(map(is_year, cells))
        and 3 * len(set(cells)) <= len(cells)
        and not names_a_trait(name)
    )
