"""Which of a workbook's sheets to read."""

import re
from collections.abc import Iterator, Sequence
from collections.abc import Set as AbstractSet
from dataclasses import replace
from itertools import zip_longest

from storage.formats import words
from storage.formats.contents import Hints, Question, Reply
from storage.formats.headings import is_year
from storage.formats.sheet import Sheet
from storage.formats.table import SHEET_COLUMN, header_of

_TELLING = (*words.COHORT_HEADERS, *words.listed("env environment location loc site"))


def merit(sheet: Sheet) -> tuple[bool, bool, bool, int, int]:
    """How likely a sheet is the selection sheet: named lines, well filled, decided, long, wide."""
    header = header_of(sheet)
    line = words.find(header, words.LINE_HEADERS)
    cells = [cell for row in sheet.head for cell in row]
    values = sum(not words.is_missing(cell) for cell in cells)
    return (
        line is not None and len(header) > 1,
        2 * values > len(cells),
        words.find(header, words.DECISION_HEADERS + words.DECISION_WORDS) is not None,
        len({row[header.index(line)] for _, row in sheet.rows() if len(row) >= len(header)}) if line else 0,
        len(header),
    )


def with_sisters(
    chosen: Sheet, sheets: Sequence[Sheet], hints: Hints, *, is_list: bool, of_lines: bool
) -> tuple[Sheet, list[Question]]:
    """Sheets like the chosen one are read with it if a column tells them apart, and else asked about."""
    why, together = {}, []
    for sheet in sheets:
        if sheet is chosen:
            together.append(sheet)
        elif sheet.hidden:
            why[sheet.name or ""] = "hidden"
        elif sheet.head == chosen.head and all(a == b for a, b in zip_longest(sheet.rows(), chosen.rows())):
            why[sheet.name or ""] = "a copy"
        elif _same_columns(sheet, chosen, of_lines) or (
            is_list and set(_known(sheet, hints)).difference(_known(chosen, hints))
        ):
            together.append(sheet)
        else:
            why[sheet.name or ""] = "a different table"
    chosen = replace(chosen, passed_over=why)
    if len(together) == 1:
        return chosen, []
    if _told_apart(together) and not is_list:
        return replace(together[0], joined=together[1:], passed_over=why), []
    names = [sheet.name or "" for sheet in together]
    answers = [
        Reply(f'Only "{name}"', Hints(sheets=(name,))) for name in dict.fromkeys([chosen.name or "", *names])
    ]
    trials = not of_lines and _mostly_different([set(map(tuple, sheet.head)) for sheet in together])
    answers.insert(
        not (is_list or trials or _other_lines(together)), Reply("All together", Hints(sheets=tuple(names)))
    )
    if of_lines and not is_list and not words.find(header_of(chosen), words.COHORT_HEADERS):
        cohorts = Reply("All, each as a cohort", Hints(sheets=tuple(names), roles={SHEET_COLUMN: "cohort"}))
        dated = all(any(map(is_year, re.findall(r"\d+", name))) for name in names)
        answers.insert(
            0 if dated and len({re.sub(r"\D", "", name) for name in names}) == len(names) else 2, cohorts
        )
    quoted = words.some((f'"{name}"' for name in names), 12)
    return chosen, [Question(f"Sheets {quoted} hold tables of one kind. Which should be read?", answers)]


def like(chosen: Sheet, sheets: Sequence[Sheet]) -> set[str | None]:
    return {sheet.name for sheet in sheets if _same_columns(sheet, chosen, of_lines=False)}


def _same_columns(sheet: Sheet, other: Sheet, of_lines: bool) -> bool:
    """Another trial may have further traits, but the same lines with more columns are another table."""
    ours, theirs = ({words.key(name) for name in header_of(each)} for each in (sheet, other))
    if 4 * len(ours & theirs) >= 3 * len(ours | theirs):
        return True
    within = len(ours & theirs) == min(len(ours), len(theirs)) > 2
    return within and (not of_lines or _other_lines([sheet, other]))


def _known(sheet: Sheet, hints: Hints) -> Iterator[str]:
    return (
        cell for _, row in sheet.rows() for cell in row if cell in hints.known_lines and not cell.isdigit()
    )


def _column(sheet: Sheet, name: str | None) -> set[str]:
    header = header_of(sheet)
    if name not in header:
        return set()
    at = header.index(name)
    return {row[at] for row in sheet.head if row[at:] and row[at] not in ("", name) and any(row[1:])}


def _told_apart(sheets: Sequence[Sheet]) -> bool:
    """Whether some column has one value on each sheet, which is its name, or a year, trial or site."""
    for name in header_of(sheets[0]):
        values = [_column(sheet, name) for sheet in sheets]
        apart = all(len(each) == 1 for each in values) and len(set().union(*values)) == len(sheets)
        if apart and (words.key(name) in _TELLING or values == [{sheet.name} for sheet in sheets]):
            return True
    return False


def _other_lines(sheets: Sequence[Sheet]) -> bool:
    return _mostly_different(
        [_column(each, words.find(header_of(each), words.LINE_HEADERS)) for each in sheets]
    )


def _mostly_different(sets: Sequence[AbstractSet[object]]) -> bool:
    return len(set().union(*sets)) > 0.75 * sum(map(len, sets))
