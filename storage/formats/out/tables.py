"""Tables as CSV."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple


class Table(NamedTuple):
    header: list[str]
    rows: list[list[object]]


_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")


def csv_bytes(
    header: Sequence[object], rows: Iterable[Sequence[object]], *, for_spreadsheet: bool = True
) -> bytes:
    """UTF-8 CSV in which None and NaN are empty cells.

    For a spreadsheet, text that would run as a formula gets an apostrophe in front, and a file that is not
    plain ASCII starts with the mark that tells Excel its encoding. Otherwise text is verbatim.
    """

    def cell(value: object) -> object:
        if isinstance(value, str):
            return f"'{value}" if for_spreadsheet and _FORMULA.match(value) else value
        return None if value != value else value

    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\r\n" if for_spreadsheet else "\n")
    writer.writerow(map(cell, header))
    writer.writerows(map(cell, row) for row in rows)
    written = text.getvalue()
    return written.encode("utf-8-sig" if for_spreadsheet and not written.isascii() else "utf-8")
