"""Tables as CSV."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple


class Table(NamedTuple):
    header: list[str]
    rows: list[list[object]]


_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")


def csv_bytes(
    header: Sequence[str], rows: Iterable[Sequence[object]], *, for_spreadsheet: bool = True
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


def long_csv(parts: Iterable[Mapping[str, Any]]) -> Iterator[bytes]:
    """A table of millions of rows, for other programs to read. Each part has some, as arrays by column."""
    import pyarrow
    from pyarrow.csv import WriteOptions, write_csv

    for number, columns in enumerate(parts):
        table = pyarrow.table({name: pyarrow.array(each, from_pandas=True) for name, each in columns.items()})
        text = io.BytesIO()
        # Arrow quotes all text or none, and refuses the latter where some needs it.
        try:
            write_csv(table, text, WriteOptions(include_header=False, quoting_style="none"))
        except pyarrow.ArrowInvalid:
            write_csv(table, text := io.BytesIO(), WriteOptions(include_header=False))
        header = b"" if number else csv_bytes(list(columns), [], for_spreadsheet=False)
        yield header + text.getvalue()
