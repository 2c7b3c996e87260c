"""What Excel shows of an .xlsx sheet beyond its bare values, which is all that the workbook library gives."""

import re
import zipfile
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path, PurePosixPath
from xml.etree.ElementTree import Element, ParseError, iterparse, parse

from storage.formats import text

UNCALCULATED = "#UNCALCULATED"
_BUILT_IN = {"9": "0%", "10": "0.00%"}
_LITERAL = re.compile(r'"[^"]*"|\\.')
_OF_INTEREST = re.compile(rb'hidden="[1t]|<(?:\w+:)?f[ >]')


@dataclass
class Appearance:
    cells: dict[int, dict[int, str]] = field(default_factory=dict)
    """By row and column, from 0: 12.1% for 0.121, 0007 for 7, and formulas that were never calculated."""
    hidden_rows: set[int] = field(default_factory=set)
    """From 1."""
    typed: set[str] = field(default_factory=set)
    """Cells such as 6.107 that hold text, where the point may group thousands. Filled as rows are read."""


def column_number(letters: str) -> int:
    return sum((ord(letter) - ord("@")) * 26**place for place, letter in enumerate(reversed(letters)))


def read_appearance(path: Path, sheet: str) -> Appearance:
    found = Appearance()
    # Other kinds of workbook lack these parts.
    with suppress(zipfile.BadZipFile, KeyError, ParseError, ValueError), zipfile.ZipFile(path) as archive:
        book = parse(archive.open("xl/workbook.xml")).getroot()
        member, formats = _member(archive, book, sheet), _formats(archive)
        with archive.open(member) as stream:
            if not formats and not any(map(_OF_INTEREST.search, iter(partial(stream.read, text.CHUNK), b""))):
                return found
        results: dict[tuple[int, int], str] = {}
        for _, element in iterparse(archive.open(member)):
            if element.tag.endswith("}row"):
                results |= _read_row(element, formats, found)
                element.clear()
        # Programs that cannot calculate write 0 or nothing, and ask Excel to do so on opening.
        if any(settings.get("fullCalcOnLoad") in ("1", "true") for settings in book.iterfind("{*}calcPr")):
            calculated = set(results.values()) - {"", "0"}
            for row, column in [] if calculated else results:
                found.cells.setdefault(row, {})[column] = UNCALCULATED
    return found


def _member(archive: zipfile.ZipFile, book: Element, sheet: str) -> str:
    links = parse(archive.open("xl/_rels/workbook.xml.rels")).getroot()
    targets = {link.get("Id"): link.get("Target", "") for link in links}
    ids = {
        tab.get("name"): value
        for tab in book.iterfind(".//{*}sheet")
        for name, value in tab.items()
        if name.endswith("}id")
    }
    return str(PurePosixPath("xl", targets[ids[sheet]])).lstrip("/")


def _formats(archive: zipfile.ZipFile) -> dict[str, str]:
    """The number format of each style that shows percents or pads with zeros."""
    if "xl/styles.xml" not in archive.namelist():
        return {}
    styles = parse(archive.open("xl/styles.xml")).getroot()
    own = {
        each.get("numFmtId", ""): _LITERAL.sub("", each.get("formatCode", ""))
        for each in styles.iterfind("{*}numFmts/{*}numFmt")
    }
    codes = [(_BUILT_IN | own).get(each.get("numFmtId", ""), "") for each in styles.iterfind("{*}cellXfs/*")]
    return {str(style): code for style, code in enumerate(codes) if "%" in code or re.fullmatch("00+", code)}


def _read_row(row: Element, formats: dict[str, str], found: Appearance) -> dict[tuple[int, int], str]:
    """Note how the row is shown, and return the results of its formulas."""
    number = int(row.get("r", "0"))
    if row.get("hidden") in ("1", "true"):
        found.hidden_rows.add(number)
    results = {}
    for cell in row:
        code, is_formula = formats.get(cell.get("s", "0")), cell.find("{*}f") is not None
        if code or is_formula:
            column, value = (
                column_number(cell.get("r", "").rstrip("0123456789")) - 1,
                cell.findtext("{*}v", ""),
            )
            if is_formula:
                results[number - 1, column] = value
            if code and value and cell.get("t", "n") == "n" and ("%" in code or value.isdigit()):
                shown = f"{float(value) * 100:.14g}%" if "%" in code else value.zfill(len(code))
                found.cells.setdefault(number - 1, {})[column] = shown
    return results
