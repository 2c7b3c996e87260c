"""Finding a table's header under titles and comments, and naming its columns."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from statistics import median_high

from recommender.errors import UserError
from storage.formats import headings, names, numbers, words
from storage.formats.account import NumberedRow, numbered
from storage.formats.contents import Hints, Question, Reply
from storage.formats.sheet import Sheet

_LINE_KEYS = frozenset(words.LINE_HEADERS)
_LIST_TITLES = frozenset(
    words.listed("line lines name names entry entries list trial selected genotypes clones material")
)
_MOST_ROWS = 4


@dataclass(frozen=True)
class Header:
    cells: list[str]
    """One a column of the rows beneath, with several rows joined; blank where a column has no header."""
    last_row: int
    """The number of the row after which the data starts."""
    sample: list[list[str]]
    """The first rows of data."""
    assumed: list[str] = field(default_factory=list)
    rows: Sequence[NumberedRow] = ()
    """As written; none if the table has no header."""
    units: Sequence[str] = ()
    """One a column, where the header has a row of them."""
    questions: Sequence[Question] = ()

    @property
    def absent(self) -> bool:
        return not self.rows

    @property
    def names(self) -> list[str]:
        return made_unique([" ".join(c.split()) or f"Column {i}" for i, c in enumerate(self.cells, 1)])


def made_unique(headers: list[str]) -> list[str]:
    taken = set(headers)
    if len(taken) == len(headers):
        return headers
    seen: Counter[str] = Counter()
    unique = []
    for name in headers:
        seen[name] += 1
        while seen[name] > 1 and f"{name} ({seen[name]})" in taken:
            seen[name] += 1
        unique.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    return unique


def without_trailing_blanks(cells: list[str]) -> list[str]:
    return cells[: max((i for i, cell in enumerate(cells, 1) if cell), default=0)]


def filled(row: list[str]) -> int:
    return len(row) - row.count("")


def find_header(sheet: Sheet) -> Header:
    head, row_numbers = sheet.head, [number for number, _ in sheet.numbered_head]
    if sheet.header_rows:
        first, last = sheet.header_rows
        start, end = sum(n < first for n in row_numbers), sum(n <= last for n in row_numbers)
        if last and start == end:
            raise UserError(f"{sheet.label} has nothing in row {numbered(first, last)} to use as a header.")
        return _header(sheet, start, end)
    at = _header_position(head)
    if _is_data(head[at], head[at + 1 :]):
        return _header(sheet, at, at)
    start, end, doubtful = at, at + 1, False
    numeric = headings.numeric_columns(head[at + 1 :])
    while end - at < _MOST_ROWS and end + 1 < len(head):
        verdict = headings.continues(head[at:end], head[end], numeric)
        if verdict == "no":
            break
        end, doubtful = end + 1, doubtful or verdict == "perhaps"
    if at and row_numbers[at - 1] + 1 == row_numbers[at] and headings.groups(head[at - 1], head[at:end]):
        start -= 1
    header = _header(sheet, start, end)
    first, last = row_numbers[start], row_numbers[end - 1]
    if doubtful:
        text = f'Is row {last} ("{next(filter(None, head[end - 1]))[:40]}") part of the header?'
        answers = [
            Reply("Yes", Hints(header_rows=(first, last))),
            Reply("No, it is data", Hints(header_rows=(first, row_numbers[end - 2]))),
        ]
        return replace(header, questions=[Question(text, answers, rows=[last], sheet=sheet.name)])
    return header


def _header(sheet: Sheet, start: int, end: int) -> Header:
    """From these places in the sheet's head."""
    rows, sample = sheet.numbered_head[start:end], sheet.head[end:]
    if not rows:
        return Header([""] * max(map(len, sample)), sheet.numbered_head[start][0] - 1, sample)
    cells, units = headings.joined([row for _, row in rows])
    assumed = [f"The header is in row {rows[0][0]}; the rows above it were skipped."] if start else []
    questions = []
    named = len(without_trailing_blanks(cells))
    longer = [row for row in sample if len(row) == len(cells) + 1]
    # R leaves out the header of its row names, but a decimal comma between commas adds a cell too.
    if 2 * len(longer) > len(sample) and any(row[named] for row in longer):
        if sheet.separator == "," and not sheet.header_rows and all(map(_may_be_split, longer)):
            if words.key(cells[0]) in _LINE_KEYS:
                return Header(cells, rows[-1][0], sample, assumed, rows, units)
            questions.append(_split_numbers(rows, longer[0]))
        cells, units = ["", *cells], ["", *units]
    elif all(len(row) < len(cells) for row in sample):
        cells = cells[: max([named, *map(len, sample)])]
    return Header(cells, rows[-1][0], sample, assumed, rows, units, questions)


def _may_be_split(row: list[str]) -> bool:
    whole = [cell.lstrip("-").isdigit() for cell in row[:30]]
    return (
        whole[1] and not whole[0] and sum(whole) > 1 and not any(re.search(r"\d\.\d", c) for c in row[1:30])
    )


def _split_numbers(rows: list[NumberedRow], example: list[str]) -> Question:
    text = (
        f'The rows have one cell more than the header, as in "{",".join(example)[:60]}". If that comma is a '
        "decimal mark, save the file with semicolons or as .xlsx. Or does the first column lack a header?"
    )
    return Question(text, [Reply("It lacks a header", Hints(header_rows=(rows[0][0], rows[-1][0])))])


def _header_position(head: list[list[str]]) -> int:
    # LGC's grid has rows about its assays above the one that names them.
    if assays := [at for at, row in enumerate(head) if words.key(row[0]) == "dnaassay"]:
        return assays[0]
    counts = [filled(row) for row in head]
    usual = median_high(counts[len(counts) // 2 :])
    wide = [
        at
        for at, row in enumerate(head)
        if 2 * counts[at] > usual and row[0] != "*" and not row[0].startswith(("# ", "##", "#%", "sep="))
    ] or [0]
    for at in wide[:12]:
        row = head[at]
        # "Variety, Jasper" above a wider table is a note, and "7, Line, 5.2" under a full row is data.
        below = head[at + 1] if head[at + 1 :] else []
        heads_data = len(below) == len(row) + 1 and all(map(numbers.is_number, below[1:30]))
        is_note = counts[at] < min(usual, 3) and not heads_data and below[:1] != [""]
        is_data = any(map(numbers.is_number, row[:30])) and counts[at] <= max(counts[:at], default=0)
        if not is_note and not is_data and any(words.key(c) in _LINE_KEYS and c[-1] != ":" for c in row[:30]):
            return at
    # R leaves the corner blank above its row names.
    if usual == 2 and wide[0] == 1 and len(head[0]) == 2 and not head[0][0]:
        return 0
    full = [at for at in wide[:12] if counts[at] >= 0.8 * usual - 1 and counts[at] >= min(usual, 2)]
    # Where only the corner is blank a row may have one cell less than usual, but two cells make a note.
    return next((at for at in full if counts[at] > 2 or usual <= 2 or not head[at][0]), (full or wide)[0])


def _is_data(cells: list[str], sample: list[list[str]]) -> bool:
    if any(words.key(cell) in _LINE_KEYS for cell in cells[:30]):
        return False
    if filled(cells) == 1 and all(filled(row) == 1 for row in sample):
        said = words.split("".join(cells))
        # R heads a bare list of names with x.
        if said == ["x"]:
            return False
        return _LIST_TITLES.isdisjoint(said) or (len(said) <= 2 and any(map(str.isdigit, said)))
    below = [names.pattern(row[0]) for row in sample if len(row) == len(cells) <= 30]
    if not numbers.is_number(cells[0]) and "#" in (own := names.pattern(cells[0])) and below.count(own) > 2:
        return True
    if cells[0] == "1" and sample and sample[0][0] == "2":
        return True
    values = [cell for cell in cells[1:30] if numbers.is_number(cell) and not headings.is_year(cell)]
    # Years and sample numbers head columns; small repeated numbers and short decimals do not.
    measured = len(set(values)) < len(values) or any(not v.isdigit() and len(v) < 10 for v in values)
    return bool(cells[0]) and measured and 2 * len(values) >= len(cells[1:30])
