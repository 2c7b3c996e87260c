"""One or more sheets as named columns of text, without their titles, blank rows, summaries and footnotes."""

from bisect import bisect
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from recommender.arrays import Floats
from recommender.errors import UserError
from storage.formats import limits, numbers, values, words
from storage.formats.account import SheetAccount
from storage.formats.appearance import UNCALCULATED
from storage.formats.contents import Hints, Question, Reply
from storage.formats.header import Header, find_header
from storage.formats.sheet import Sheet
from storage.formats.sifting import SheetShare, sift

SHEET_COLUMN = "Sheet"
"""Names each row's sheet, where several are read together."""
HEADING_COLUMN = "Section"
ABOVE = "above"
"""As the meaning of a cell: the same as the cell above it."""


@dataclass(frozen=True)
class SheetTable:
    """Every table that is made from this one shares its `assumed`, its `questions` and its account."""

    sheet: Sheet
    header: Header
    columns: dict[str, list[str]]
    row_numbers: list[int]
    assumed: list[str]
    hints: Hints
    parts: Sequence[SheetShare]
    row_parts: list[SheetShare]
    """The sheet that each row is on."""
    questions: list[Question] = field(default_factory=list)

    def row(self, row: int) -> str:
        sheet = f' of sheet "{self.row_parts[row].sheet.name}"' if len(self.parts) > 1 else ""
        return f"row {self.row_numbers[row]}{sheet}"

    def place(self, row: int, column: str) -> str:
        return f'{self.row_parts[row].sheet.label}, row {self.row_numbers[row]}, column "{column}"'

    def named(self, rows: Iterable[int]) -> tuple[str, ...]:
        """These rows as `Hints.leave_out` takes them."""
        listed = list(rows)
        by_part = (
            (p, [self.row_numbers[row] for row in listed if self.row_parts[row] is p]) for p in self.parts
        )
        return tuple(run for part, own in by_part for run in part.named(own))

    def is_kept(self, row: int) -> bool:
        """Whether the breeder has said that the row is data."""
        return self.row_numbers[row] in self.row_parts[row].kept

    def with_headings(self) -> "SheetTable":
        """Headings that divide all the rows may name their sites or years, and so count as a column."""
        if sum(len(part.headings) for part in self.parts) < 2 or HEADING_COLUMN in self.columns:
            return self
        above = {id(part): [0, *sorted(part.headings)] for part in self.parts}
        headings = [
            part.headings.get(above[id(part)][bisect(above[id(part)], number) - 1], "")
            for part, number in zip(self.row_parts, self.row_numbers, strict=True)
        ]
        divided = all(headings) and len(set(headings)) > 1
        return replace(self, columns=self.columns | {HEADING_COLUMN: headings}) if divided else self

    def ask(self, text: str, answers: Sequence[Reply], column: str = "", rows: Sequence[int] = ()) -> None:
        """Add a question, unless an earlier one has the same answers."""
        offered = [answer.hints for answer in answers]
        if not any(all(answer.hints in offered for answer in asked.answers) for asked in self.questions):
            part = self.row_parts[rows[0]] if rows else self.parts[0]
            own = [self.row_numbers[row] for row in rows if self.row_parts[row] is part]
            self.questions.append(Question(text, answers, [column] if column else [], own, part.sheet.name))

    def only(self, rows: list[int], names: list[str] | None = None) -> "SheetTable":
        """These rows, in the columns named or else in all."""
        return replace(
            self,
            columns={name: [self.columns[name][row] for row in rows] for name in names or self.columns},
            row_numbers=[self.row_numbers[row] for row in rows],
            row_parts=[self.row_parts[row] for row in rows],
        )

    def without(self, rows: Iterable[int], why: str) -> "SheetTable":
        """The table less these rows, which the account gives as left out. `why` follows "left out as"."""
        gone = set(rows)
        for row in gone:
            self.row_parts[row].left_out[self.row_numbers[row]] = why
        return self.only([row for row in range(len(self.row_numbers)) if row not in gone]) if gone else self

    def account(self) -> list[SheetAccount]:
        read = [part.account() for part in self.parts]
        others = (name for name in self.sheet.sheets if all(name != each.name for each in read))
        return [
            *read,
            *(SheetAccount(name, self.sheet.passed_over.get(name, "not chosen")) for name in others),
        ]

    def texts(self, column: str) -> list[str]:
        """The cells, with every spelling of a missing value blank."""
        cells = self.columns[column]
        missing = {cell for cell in set(cells) if words.is_missing(cell)}
        return ["" if cell in missing else cell for cell in cells] if missing - {""} else cells.copy()

    def categories(self, column: str) -> list[str]:
        """`texts`, but a word for "absent" is a value: no awns, a null allele, or a minus beside a plus."""
        cells = self.columns[column]
        absent = {"none", "None", "null", "Null", *(("-", "–") if "+" in cells else ())}
        return [
            cell if cell in absent else text for cell, text in zip(cells, self.texts(column), strict=True)
        ]

    def is_numeric(self, column: str) -> bool:
        """Whether most of what the column holds is numbers. The rest are then mistakes."""
        return numbers.are_numbers(self.columns[column])

    def numbers(self, column: str) -> Floats:
        """The column's values, NaN where missing."""
        return values.read_numbers(self, column)

    def unit(self, column: str) -> str:
        """As the breeder gave it, or as a row of the header or the cells themselves have it."""
        in_header = dict(zip(self.header.names, self.header.units, strict=False))
        if unit := self.hints.units.get(column) or in_header.get(column):
            return unit
        cells = [cell for cell in self.columns.get(column, ())[:200] if not words.is_missing(cell)]
        units = Counter(map(numbers.unit, cells))
        return "" if not units or numbers.are_letters(units) else units.most_common(1)[0][0]

    @cached_property
    def shown_marks(self) -> set[str]:
        """The decimal marks that the table's numbers show."""
        measured = (
            cells
            for name, cells in self.columns.items()
            if words.key(name) not in words.LINE_HEADERS and self.is_numeric(name)
        )
        marks = numbers.shown_marks({cell for cells in measured for cell in cells})
        # A workbook's true numbers come with points, whatever its user types.
        return {","} if self.sheet.name and "," in marks else marks


def header_of(sheet: Sheet) -> list[str]:
    return find_header(sheet).names


def read_table(sheet: Sheet, hints: Hints) -> SheetTable:
    questions: list[Question] = []
    parts, row_parts, row_numbers = list[SheetShare](), list[SheetShare](), list[int]()
    columns: dict[str, list[str]] = {}
    for each in (sheet, *sheet.joined):
        part, rows, cells_of = sift(each, hints, questions, alone=not sheet.joined)
        names = [_counterpart(name, part, columns) for name in part.header.names]
        part.columns = names
        for name, written, cells in zip(names, part.header.cells, cells_of, strict=True):
            if written or any(cells):
                columns.setdefault(name, [""] * len(row_numbers)).extend(cells)
        parts.append(part)
        row_parts += [part] * len(rows)
        row_numbers += rows
        limits.check(len(row_numbers) * len(columns), limits.TABLE_CELLS, "cells", sheet.file)
        for column in columns.values():
            column += [""] * (len(row_numbers) - len(column))
    unfound = {*hints.leave_out, *hints.keep}.difference(*(part.found for part in parts))
    if unfound and not hints.lenient:
        how = f' With several sheets, name one too, as in "{sheet.name}:14".' if sheet.joined else ""
        raise UserError(f"{sheet.label} has no row {words.some(sorted(unfound))} under its header.{how}")
    if not row_numbers:
        raise UserError(f"{sheet.label} has a header and no rows under it. Add the lines, one a row.")
    if sheet.joined:
        _refuse_mixed_units(parts)
        columns.setdefault(SHEET_COLUMN, [part.sheet.name or "" for part in row_parts])
    header, assumed = parts[0].header, []
    if repeated := [name for name, n in Counter(header.cells).items() if name and n > 1]:
        assumed.append(f"Repeated headers were numbered: {words.some(repeated)}.")
    table = SheetTable(sheet, header, columns, row_numbers, assumed, hints, parts, row_parts, questions)
    apply_meanings(table)
    return table


def _refuse_mixed_units(parts: Sequence[SheetShare]) -> None:
    units: dict[str, str] = {}
    for part in parts:
        for column, unit in zip(part.columns, part.header.units, strict=False):
            if unit and words.key(units.setdefault(column, unit)) != words.key(unit):
                raise UserError(
                    f'{part.sheet.label} has "{column}" in {unit}, and an earlier sheet in {units[column]}. '
                    "Write them in one unit, or import one sheet at a time (--sheet)."
                )


def _counterpart(name: str, part: SheetShare, earlier: Collection[str]) -> str:
    """The column of an earlier sheet that this one continues."""
    free = [each for each in earlier if each not in part.header.names] if name not in earlier else []
    if free and name == words.find(part.header.names, words.LINE_HEADERS):
        line = words.find(earlier, words.LINE_HEADERS)
        return line if line in free and line else name
    return words.find(free, [words.key(name)]) or name


def apply_meanings(table: SheetTable) -> None:
    """Put what the breeder says a cell stands for in its place."""
    for key, meaning in table.hints.cells.items():
        column = max((name for name in table.columns if key.startswith(f"{name}:")), key=len, default=None)
        if column is None:
            if table.hints.lenient:
                continue
            raise UserError(
                f'{table.sheet.label} has no column for "{key}". It has {words.some(table.columns, 20)}.'
            )
        written, cells = key[len(column) + 1 :], table.columns[column]
        if written == "*":
            if meaning != values.MISSING:
                raise UserError(f'"{key}" can only be {values.MISSING}. Name other cells one by one.')
        elif written not in cells and not table.hints.lenient:
            raise UserError(f'{table.sheet.label} has no cell "{written}" in column "{column}".')
        elif meaning == ABOVE:
            for row in range(1, len(cells)):
                cells[row] = cells[row - 1] if cells[row] == written else cells[row]
        else:
            cells[:] = [("" if meaning == values.MISSING else meaning) if c == written else c for c in cells]
    for column, cells in table.columns.items() if table.sheet.name else ():
        if UNCALCULATED in cells and table.hints.roles.get(column) != "ignore":
            table.ask(
                f'Column "{column}" has formulas that were never calculated. Open the workbook in Excel and '
                "save it to get their results. Or go on without them?",
                [Reply("Read them as missing", Hints(cells={f"{column}:{UNCALCULATED}": values.MISSING}))],
                column,
            )
