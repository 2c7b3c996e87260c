"""The rows of one sheet under its header, less those that are no data, and the account of each."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, compress, islice

from recommender.errors import UserError
from storage.formats import asides, limits, numbers, words
from storage.formats.account import NumberedRow, RowUse, SheetAccount, ranges, spans
from storage.formats.contents import Hints, Question, Reply
from storage.formats.header import Header, filled, find_header
from storage.formats.sheet import Sheet
from storage.formats.summaries import SURE

_RANGE = re.compile(r"([0-9]{1,9})(?:-([0-9]{1,9}))?")
_MOST_ASKED_SINGLY, _MOST_SEEN = 4, 12
_SHOWN_WHOLE, _SHOWN_ENDS = 300, 50


@dataclass
class SheetShare:
    """One sheet's share of a table."""

    sheet: Sheet
    header: Header
    prefix: str
    """What a hint puts before the number of one of its rows."""
    columns: list[str] = field(default_factory=list)
    """The name in the table of each of its columns."""
    numbers: list[int] = field(default_factory=list)
    """Of every row that holds anything."""
    left_out: dict[int, str] = field(default_factory=dict)
    shown: list[NumberedRow] = field(default_factory=list)
    found: set[str] = field(default_factory=set)
    """The hints about rows that named one here."""
    kept: set[int] = field(default_factory=set)
    headings: dict[int, str] = field(default_factory=dict)

    def named(self, rows: Iterable[int]) -> tuple[str, ...]:
        return tuple(self.prefix + run for run in ranges(rows))

    def account(self) -> SheetAccount:
        heading = {number for number, _ in self.header.rows}

        def use(number: int) -> tuple[int, RowUse, str]:
            if why := self.left_out.get(number):
                return number, "left out", why
            return number, "header" if number in heading else "data", ""

        return SheetAccount(self.sheet.name, "", spans(map(use, self.numbers)), self.columns, self.shown)

    def settle(self, found: list[asides.Aside], numbers: list[int]) -> Iterator[Question]:
        """Leave out the rows that are no data, and ask about those in doubt, a kind at a time."""
        self.left_out |= {numbers[aside.row]: aside.what for aside in found if aside.left_out}
        self.headings |= {numbers[a.row]: a.label for a in found if a.left_out and a.what == asides.HEADING}
        doubts = [aside for aside in found if aside.points < SURE]
        # Of a few rows in doubt, one may be a mean and the next a check.
        singly = len({aside.label for aside in doubts}) <= _MOST_ASKED_SINGLY
        groups = defaultdict(list)
        for aside in doubts:
            groups[aside.what, aside.left_out, aside.label * singly].append(aside)
        for (what, likely, _), group in groups.items():
            labels = {numbers[aside.row]: aside.label for aside in group}
            rows = words.some(
                (f'{number} ("{label[:40]}")' if label else number for number, label in labels.items()), 12
            )
            text = f"Is row {rows} {what} or a line?"
            if len(labels) > 1:
                text = f"Is each of rows {rows} {what}, or a line?"
            yield self.question(text, list(labels), f"{what.capitalize()}: leave it out", "A line", likely)

    def question(self, text: str, rows: list[int], out: str, keep: str, likely_out: bool) -> Question:
        answers = [Reply(out, Hints(leave_out=self.named(rows))), Reply(keep, Hints(keep=self.named(rows)))]
        where = f'On sheet "{self.sheet.name}": ' if self.prefix else ""
        return Question(where + text, answers[:: 1 if likely_out else -1], rows=rows, sheet=self.sheet.name)


def sift(
    sheet: Sheet, hints: Hints, questions: list[Question], *, alone: bool
) -> tuple[SheetShare, list[int], list[list[str]]]:
    """The numbers of the rows of data, and their cells by column.

    A sheet that is read `alone` needs no naming in hints.
    """
    header = find_header(sheet)
    part = SheetShare(sheet, header, "" if alone else f"{sheet.name}:")
    questions += header.questions
    every = _all_rows(sheet, len(header.cells))
    part.numbers = [number for number, _ in every]
    heading = dict(header.rows)
    part.left_out = {n: "a title" for n, _ in every[:100] if n <= header.last_row and n not in heading}
    rows = [row for row in every if row[0] > header.last_row]
    rows = _under_one_header(part, rows)
    asked_out, part.kept = _chosen(part, rows, hints.leave_out), _chosen(part, rows, hints.keep)
    # Many rows that are left out may be a second table, which would blur the look of the first.
    unseen = part.left_out.keys() | (asked_out if len(asked_out) > _MOST_SEEN else set())
    rows = [row for row in rows if row[0] not in unseen or row[0] in part.kept]
    row_numbers, cells_of = [number for number, _ in rows], _by_column(rows, len(header.cells))
    if rows:
        columns = dict(zip(header.names, cells_of, strict=True))
        settled = {at for at, number in enumerate(row_numbers) if number in part.kept or number in asked_out}
        questions += part.settle(asides.find(row_numbers, columns, hints.known_lines, settled), row_numbers)
    part.left_out |= dict.fromkeys(asked_out, "you asked")
    part.headings |= {n: "".join(cells) for n, cells in every if n in asked_out and filled(cells) == 1}
    for number in part.kept:
        part.left_out.pop(number, None)
    is_data = [number not in part.left_out for number in row_numbers]
    rows, row_numbers = list(compress(rows, is_data)), list(compress(row_numbers, is_data))
    if hidden := sorted(sheet.appearance().hidden_rows.intersection(row_numbers) - part.kept):
        text = (
            f"Rows {words.some(ranges(hidden), 12)} are hidden or filtered out in Excel. Should they be read?"
        )
        questions.append(part.question(text, hidden, "No, only the rows on show", "Yes", False))
    _refuse_uneven(rows, len(header.cells), sheet, part.kept)
    notable = {n + near for n in islice(part.left_out, _SHOWN_ENDS) for near in (-1, 0, 1)}
    ends = _SHOWN_ENDS if len(every) > _SHOWN_WHOLE else len(every)
    part.shown = [
        row for at, row in enumerate(every) if not ends <= at < len(every) - ends or row[0] in notable
    ]
    return part, row_numbers, [list(compress(cells, is_data)) for cells in cells_of]


def _under_one_header(part: SheetShare, rows: list[NumberedRow]) -> list[NumberedRow]:
    """Tables pasted under each other repeat the header, and may have their columns in another order."""
    written, top = [cells for _, cells in part.header.rows], part.header.cells
    named, order = set(top), list[int]()
    for at, (number, cells) in enumerate(rows):
        shuffled = cells[0] in named and len(named) == len(top) == len(cells) and set(cells) == named
        if shuffled or cells in written:
            part.left_out[number] = "a repeated header"
            order = list(map(cells.index, top)) if shuffled and cells != top else []
        elif order and len(cells) == len(order):
            rows[at] = number, [cells[place] for place in order]
    return rows


def _all_rows(sheet: Sheet, width: int) -> list[NumberedRow]:
    most = min(limits.TABLE_ROWS, limits.TABLE_CELLS // width)
    stream = sheet.rows()
    rows = list(islice(stream, most // 10 + 1))
    # Counting a large table's rows first refuses it before it has filled the memory.
    if len(rows) > most // 10:
        height = sum(1 for _ in islice(sheet.rows(), 1, most + 2))
        limits.check(height, most, f"rows of {width:,} columns", sheet.label)
    return rows + list(stream)


def _chosen(part: SheetShare, rows: list[NumberedRow], hints: Sequence[str]) -> set[int]:
    """The rows that hints name, by number or by a cell."""
    chosen, numbers_here = set(), [number for number, _ in rows] if hints else []
    for hint in hints:
        wanted = hint.removeprefix(f"{part.sheet.name}:")
        if (run := _RANGE.fullmatch(wanted)) and (wanted != hint or not part.prefix):
            first, last = int(run[1]), int(run[2] or run[1])
            found = set(numbers_here[bisect_left(numbers_here, first) : bisect_right(numbers_here, last)])
        else:
            found = set() if run else _bearing(wanted, part.header, rows)
        chosen |= found
        part.found |= {hint} if found else set()
    return chosen


def _bearing(name: str, header: Header, rows: list[NumberedRow]) -> set[int]:
    """The rows with this name in one column, so that a line does not take its offspring along."""
    found = defaultdict(set)
    for number, cells in rows:
        if name in cells:
            found[cells.index(name)].add(number)
    line = words.find(header.names, words.LINE_HEADERS)
    return (line and found.get(header.names.index(line))) or min(found.values(), key=len, default=set())


def _by_column(rows: list[NumberedRow], width: int) -> list[list[str]]:
    cells = list(
        chain.from_iterable([cells if len(cells) == width else _fitted(cells, width) for _, cells in rows])
    )
    return [_shared(cells[at::width]) for at in range(width)]


def _shared(cells: list[str]) -> list[str]:
    """Equal cells as one object, which makes every later pass over a long column much quicker."""
    return list(map(dict[str, str]().setdefault, cells, cells))


def _fitted(cells: list[str], width: int) -> list[str]:
    return cells[:width] + [""] * (width - len(cells))


def _refuse_uneven(rows: list[NumberedRow], width: int, sheet: Sheet, kept: set[int]) -> None:
    """Refuse a row whose cells may have slipped."""
    uneven = [
        (number, cells)
        for number, cells in rows
        if len(cells) != width and not (len(cells) == 1 and number in kept)
    ]
    short = sum(len(cells) < width for _, cells in uneven)
    # Some programs leave out trailing blanks; then many rows are short, or they lack only text.
    last_is_number = any(len(cells) == width and numbers.is_number(cells[-1]) for _, cells in rows[:50])
    trimmed = short > max(1, len(rows) // 20)
    for number, cells in uneven:
        cut_off = number == rows[-1][0] and len(cells) < width - 1
        if any(cells[width:]) or (len(cells) < width and not trimmed and (last_is_number or cut_off)):
            raise uneven_row(sheet, number, len(cells), width)


def uneven_row(sheet: Sheet, number: int, found: int, width: int) -> UserError:
    cause = "A cell may hold the separator" if found > width else "The file may have been cut short"
    if found > width and sheet.separator == ",":
        cause += ", such as a decimal comma"
    return UserError(
        f"{sheet.label}, row {number} has {found:,} cells where the header has {width:,}. {cause}: "
        "mend that row, or export the file again."
    )
