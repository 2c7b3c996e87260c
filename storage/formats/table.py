"""A sheet as named columns of text, without its titles, blank rows, summaries and footnotes."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice

import numpy as np

from recommender.arrays import Bools, Floats
from recommender.errors import UserError
from storage.formats import asides, limits, numbers, words
from storage.formats.account import NumberedRow, RowUse, SheetAccount, spans
from storage.formats.contents import Hints, Question
from storage.formats.header import Header, find_header
from storage.formats.sheet import Sheet

SHEET_COLUMN = "Sheet"
"""Names each row's sheet, where several are read together."""
_SHOWN_ROWS = 300


@dataclass(frozen=True)
class SheetTable:
    sheet: Sheet
    header: Header
    columns: dict[str, list[str]]
    row_numbers: list[int]
    assumed: list[str]
    """Grows as `numbers` makes assumptions."""
    decimal: str | None = None
    questions: list[Question] = field(default_factory=list)
    """Readers add theirs. Like `assumed`, it is shared by every table that is made from this one."""
    left_out: dict[int, str] = field(default_factory=dict)
    numbers_read: Sequence[int] = ()
    shown: Sequence[NumberedRow] = ()

    def without(self, rows: Iterable[int], why: str) -> "SheetTable":
        """The table less these rows, which the account gives as left out. `why` follows "left out as"."""
        gone = set(rows)
        self.left_out.update({self.row_numbers[row]: why for row in gone})
        return self.only([row for row in range(len(self.row_numbers)) if row not in gone]) if gone else self

    def account(self) -> list[SheetAccount]:
        def use(number: int) -> tuple[int, RowUse, str]:
            if number in self.left_out:
                return number, "left out", self.left_out[number]
            if number < self.header.first_row:
                return number, "left out", "a title"
            return number, "header" if number <= self.header.last_row else "data", ""

        read = SheetAccount(
            self.sheet.name, "", spans(map(use, self.numbers_read)), self.header.names, self.shown
        )
        return [read, *(SheetAccount(name, "not chosen") for name in self.sheet.sheets if name != read.name)]

    def place(self, row: int, column: str) -> str:
        return f'{self.sheet.label}, row {self.row_numbers[row]}, column "{column}"'

    def only(self, rows: list[int], names: list[str] | None = None) -> "SheetTable":
        """These rows, in the columns named or else in all."""
        columns = {name: [self.columns[name][row] for row in rows] for name in names or self.columns}
        return replace(self, columns=columns, row_numbers=[self.row_numbers[row] for row in rows])

    def texts(self, column: str) -> list[str]:
        """The cells, with every spelling of a missing value blank."""
        cells = self.columns[column]
        missing = {cell for cell in set(cells) if words.is_missing(cell)}
        return ["" if cell in missing else cell for cell in cells]

    def is_numeric(self, column: str) -> bool:
        """Whether most of what the column holds is numbers. The rest are then mistakes."""
        cells = list(filter(None, self.columns[column]))
        sample = [cell for cell in cells[:: max(1, len(cells) // 500)] if not words.is_missing(cell)]
        sample = sample or list(filter(None, self.texts(column)))
        units = {numbers.unit(cell) for cell in sample if not numbers.is_plain(cell)}
        return 2 * sum(map(numbers.is_number, sample)) > len(sample) and len(units) <= 3

    def numbers(self, column: str) -> Floats:
        """The column's values, NaN where missing."""
        cells = self.columns[column]
        distinct = dict.fromkeys(cells)
        values = {cell: float(cell) for cell in distinct if numbers.is_plain(cell)}
        written = [cell for cell in distinct if cell not in values and not words.is_missing(cell)]
        self._check_units(column, written, values)
        # The usual case of a European file, which needs no closer look.
        if written and not any("." in cell for cell in distinct) and self._marks(column, ",") == {","}:
            pointed_cells = ((cell, cell.replace(",", ".")) for cell in written)
            values |= {cell: float(plain) for cell, plain in pointed_cells if numbers.is_plain(plain)}
            written = [cell for cell in written if cell not in values]
        # Beside commas between cells, or as a workbook's number, 1.234 can only be a decimal.
        pointed = self.sheet.separator == "," or self.sheet.name is not None
        if (
            not pointed
            or any("." in cell and "," in cell for cell in written)
            or (self.decimal and not self.sheet.name)
        ):
            either = [cell for cell in values if numbers.is_either(cell)]
            written += either if either and self._marks(column, ".") != {"."} else []
        if written:
            values |= self._read_written(column, written)
        found = np.array([values.get(cell, np.nan) for cell in cells], dtype=float)
        coded = np.isin(found, numbers.MISSING_CODES)
        if coded.any() and (found[~coded] >= 0).any() and self._is_code(found, coded):
            self.assumed.append(f'In "{column}", {found[coded][0]:.0f} was read as a missing value.')
            found[coded] = np.nan
        return found

    @staticmethod
    def _is_code(found: Floats, coded: Bools) -> bool:
        """Whether -9 or -999 stands far below everything else in its column."""
        low, high = np.nanmin(found[~coded]), np.nanmax(found[~coded])
        code = found[coded].max()
        return bool(
            code < low - 5 * (high - low) or (low >= 0 and code < -9) or (low >= 0 and len(found) > 20)
        )

    def _check_units(self, column: str, written: list[str], plain: dict[str, float]) -> None:
        units = Counter(filter(None, (numbers.unit(cell) for cell in written if not cell[-1].isdigit())))
        # 12% beside 0.12 is one value on two scales.
        fractions = "%" in units and any(0 < value < 1 for value in plain.values())
        if len(units) > 1 or fractions or (units and "%" not in units and len(plain) > len(written)):
            cell = next(cell for cell in written if numbers.unit(cell) == units.most_common()[-1][0])
            raise self._error(column, cell, "has a unit that other cells lack. Write the column in one unit.")

    def _read_written(self, column: str, written: list[str]) -> dict[str, float]:
        values, grouped = {}, None
        marks: set[str] | None = None
        for cell in written:
            found = numbers.readings(cell)
            if not found:
                raise self._error(
                    column, cell, "is not a number. Correct or clear it, or mark the column as text."
                )
            if len(set(found.values())) == 1:
                values[cell] = next(iter(found.values()))
                continue
            marks = marks or self._marks(column, "," if "," in cell else ".")
            if len(marks) != 1:
                raise self._error(
                    column,
                    cell,
                    f"could be {found['.']:g} or {found[',']:g}. Say which decimal mark the file uses, "
                    "or save it without thousands separators.",
                )
            (mark,) = marks
            values[cell] = found[mark]
            if mark not in cell:
                grouped = cell
        if grouped:
            self.assumed.append(f'In "{column}", {grouped} was read as {values[grouped]:g}.')
        return values

    @cached_property
    def _shown_marks(self) -> set[str]:
        measured = (
            cells
            for name, cells in self.columns.items()
            if words.key(name) not in words.LINE_HEADERS and self.is_numeric(name)
        )
        return numbers.shown_marks({cell for cells in measured for cell in cells})

    def _marks(self, column: str, used: str) -> set[str]:
        """The decimal marks that a number such as 1,234 may have, going by the best evidence there is."""
        if self.decimal:
            return {self.decimal}
        # Semicolons go with decimal commas, and other separators with points.
        usual = "," if self.sheet.separator == ";" else "."
        return numbers.shown_marks(set(self.columns[column])) or self._shown_marks or {usual} & {used}

    def _error(self, column: str, cell: str, problem: str) -> UserError:
        return UserError(f'{self.place(self.columns[column].index(cell), column)}: "{cell[:60]}" {problem}')


def header_of(sheet: Sheet) -> list[str]:
    return find_header(sheet).names


def read_table(sheet: Sheet, hints: Hints) -> SheetTable:
    header = find_header(sheet)
    width = len(header.cells)
    rows: list[NumberedRow] = []
    most_rows = min(limits.TABLE_ROWS, limits.TABLE_CELLS // width)
    for number, cells in sheet.rows():
        if number > header.last_row and cells != header.cells:
            rows.append((number, cells))
            # Counting a large table's rows first refuses it before it has filled the memory.
            if len(rows) == most_rows // 10 + 1:
                below = (at for at, _ in sheet.rows() if at > header.last_row)
                height = sum(1 for _ in islice(below, most_rows + 1))
                limits.check(height, most_rows, f"rows of {width:,} columns", sheet.label)
    assumed = header.assumed.copy()
    every = [row for row in sheet.numbered_head if row[0] <= header.last_row] + rows
    if dropped := asides.find(rows, width):
        rows = [row for row in rows if row[0] not in dropped]
    if not rows:
        raise UserError(f"{sheet.label} has a header and no rows under it. Add the lines, one a row.")
    _square(rows, width, sheet)
    cells_by_column = zip(*(cells for _, cells in rows), strict=True)
    columns = {
        name: list(cells)
        for name, written, cells in zip(header.names, header.cells, cells_by_column, strict=True)
        if written or any(cells)
    }
    if repeated := [name for name, n in Counter(header.cells).items() if name and n > 1]:
        assumed.append(f"Repeated headers were numbered: {words.some(repeated)}.")
    return SheetTable(
        sheet,
        header,
        columns,
        [number for number, _ in rows],
        assumed,
        hints.decimal,
        [],
        dict.fromkeys(dropped, "a summary or note"),
        [number for number, _ in every],
        every[:_SHOWN_ROWS],
    )


def _square(rows: list[NumberedRow], width: int, sheet: Sheet) -> None:
    """Give every row the header's width, or refuse one whose cells may have slipped."""
    uneven = [(number, cells) for number, cells in rows if len(cells) != width]
    short = sum(len(cells) < width for _, cells in uneven)
    # Some programs leave out trailing blanks; then many rows are short, or they lack only text.
    last_is_number = any(len(cells) == width and numbers.is_number(cells[-1]) for _, cells in rows[:50])
    trimmed = short > max(1, len(rows) // 20)
    for number, cells in uneven:
        cut_off = number == rows[-1][0] and len(cells) < width - 1
        if any(cells[width:]) or (len(cells) < width and not trimmed and (last_is_number or cut_off)):
            raise uneven_row(sheet, number, len(cells), width)
        cells[:] = cells[:width] + [""] * (width - len(cells))


def uneven_row(sheet: Sheet, number: int, found: int, width: int) -> UserError:
    cause = "A cell may hold the separator" if found > width else "The file may have been cut short"
    return UserError(
        f"{sheet.label}, row {number} has {found:,} cells where the header has {width:,}. {cause}: "
        "mend that row, or export the file again."
    )
