"""A text file, or one sheet of a workbook, as numbered rows of text cells."""

import codecs
import csv
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from recommender.errors import UserError
from storage.formats import limits, text
from storage.formats.appearance import Appearance

_DOCUMENT = re.compile(rb"\s*(?:<[!?]|<html|<table|%PDF|\[?\{)", re.IGNORECASE)
_META = re.compile(rb"##\w+=\w{0,20}")
_HEAD_ROWS = 100
_HEAD_CELLS = 100_000


@dataclass(frozen=True)
class Sheet:
    file: str
    lines: Callable[[], Iterator[bytes]]
    """Starts again at the first line, in UTF-8."""
    separator: str
    name: str | None = None
    """None for a text file."""
    sheets: Sequence[str] = ()
    joined: Sequence["Sheet"] = ()
    """Further sheets whose rows belong to the same table."""
    passed_over: Mapping[str, str] = field(default_factory=dict)
    """Why other sheets were not read."""
    header_rows: tuple[int, int] | None = None
    """As the breeder has set them."""
    hidden: bool = False
    appearance: Callable[[], Appearance] = Appearance
    decoding: text.Decoding = field(default_factory=text.Decoding)

    @property
    def label(self) -> str:
        return self.file if self.name is None else f'{self.file}, sheet "{self.name}"'

    @property
    def code_page(self) -> str | None:
        """The encoding of a text file that is not Unicode."""
        encoding = self.decoding.encoding or "utf"
        return None if encoding.startswith("utf") else encoding

    def rows(self) -> Iterator[tuple[int, list[str]]]:
        """Each row that holds anything, with its number as a spreadsheet or an editor shows it."""
        # A VCF's comment may be of any length, and its quotation marks need not pair.
        lines = (
            (found[0] if line[:2] == b"##" and (found := _META.match(line)) else line).decode()
            for line in self.lines()
        )
        if self.separator == " ":
            lines = (line.strip() for line in lines)
        reader = csv.reader(lines, delimiter=self.separator, skipinitialspace=True)
        number = last_line = width = 0
        try:
            for row in reader:
                # A note may run over several lines, but whole rows inside one cell follow a stray quote.
                if reader.line_num > last_line + 1 and self.name is None and self._holds_rows(row, width):
                    raise csv.Error
                if len(row) > width:
                    limits.check(width := len(row), limits.COLUMNS, "columns", self.label)
                number, last_line = number + 1, reader.line_num
                cells = list(map(str.strip, row))
                if any(cells):
                    yield number, cells
        except csv.Error:
            raise UserError(
                f"{self.label}, row {number + 1}: a cell opens a quotation mark that it does not close, "
                "or is too long to be data. Mend that row."
            ) from None

    def _holds_rows(self, row: list[str], width: int) -> bool:
        later_lines = (line for cell in row for line in cell.split("\n")[1:])
        return width > 1 and any(line.count(self.separator) >= width - 1 for line in later_lines)

    @cached_property
    def numbered_head(self) -> list[tuple[int, list[str]]]:
        head: list[tuple[int, list[str]]] = []
        size = 0
        for number, row in self.rows():
            # VCF, Flapjack and Axiom can have a comment for every contig, marker or setting.
            if head and row[0].startswith(("##", "# fj", "#%")):
                continue
            head.append((number, row))
            size += len(row)
            if len(head) == _HEAD_ROWS or (size > _HEAD_CELLS and len(head) >= 16):
                break
        return head

    @cached_property
    def head(self) -> list[list[str]]:
        """The first rows that hold anything: enough to recognise a format by."""
        return [row for _, row in self.numbered_head]


def text_sheet(path: Path, file: str, encoding: str | None = None) -> Sheet:
    try:
        "a".encode(encoding or "utf-8")
    except (LookupError, ValueError):
        raise UserError(
            f"{encoding} is no encoding. Choose from utf-8, {', '.join(text.CODE_PAGES)}."
        ) from None
    decoding = text.Decoding(encoding and codecs.lookup(encoding).name)

    def lines() -> Iterator[bytes]:
        return text.read_lines(path, file, decoding)

    # Some databases send a web page under the name .xls.
    if _DOCUMENT.match(next(lines())):
        raise UserError(f"{file} is a web page or a document, not a table. Save its table as .xlsx or .csv.")
    return Sheet(file, lines, text.find_separator(lines()), decoding=decoding)
