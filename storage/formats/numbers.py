"""Numbers as people type them: decimal commas, grouped thousands, percent signs and units."""

import math
import re
import unicodedata
from collections.abc import Collection, Iterable, Sequence
from string import ascii_lowercase

from storage.formats import words

MISSING_CODES = (-9999, -999, -99, -9)
_PLAIN = re.compile(r"[-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]{1,2})?")
_WRITTEN = re.compile(
    r"(?P<open>\()?(?P<sign>[-+]?)[$€£]?(?P<digits>[0-9][0-9.,' ]*?|[.,][0-9]+)"
    r"(?P<power>[eE][-+]?[0-9]{1,2})?"
    r"(?: ?± ?[0-9][0-9.,]*)?"
    r"(?P<minus>-)?(?(open)\))(?P<unit> ?(?:[%$€£]|kg|cm|mm|t/ha|kg/ha)"
    r"| [A-Za-z][A-Za-z/-]{0,7}|(?<=[.,]\d)[a-h]+|(?<=[.,]\d\d)[a-h]+)?"
    # Trial reports star the values that differ significantly.
    r" ?[*†‡]{0,3}"
)
_EITHER = re.compile(r"[1-9][0-9]{0,2}[.,][0-9]{3}")
_SHAPES = {
    ".": re.compile(r"(?:[0-9]*|[1-9][0-9]{0,2}(?:[,' ][0-9]{3})+)(?:\.[0-9]*)?"),
    ",": re.compile(r"(?:[0-9]*|[1-9][0-9]{0,2}(?:[.' ][0-9]{3})+)(?:,[0-9]*)?"),
}


def is_plain(cell: str) -> bool:
    return len(cell) < 40 and _PLAIN.fullmatch(cell) is not None


def readings(cell: str) -> dict[str, float]:
    """The cell's value under each decimal mark that it fits: none for text, two values for "1,234"."""
    if "," in cell and is_plain(pointed := cell.replace(",", ".")) and not is_either(cell):
        return {",": float(pointed)}
    parts = _parts(cell)
    if parts is None:
        return {}
    sign = "-" if parts["open"] or parts["minus"] else parts["sign"]
    found = {}
    for mark, shape in _SHAPES.items():
        if shape.fullmatch(parts["digits"]):
            digits = "".join(c for c in parts["digits"] if c.isdigit() or c == mark).replace(",", ".")
            found[mark] = float(sign + digits + (parts["power"] or ""))
    return found


def _parts(cell: str) -> re.Match[str] | None:
    if len(cell) >= 40:
        return None
    return _WRITTEN.fullmatch(
        unicodedata.normalize("NFKC", cell).translate({0x2212: "-", 0x2013: "-", 0x2019: "'"})
    )


def is_number(cell: str) -> bool:
    return is_plain(cell) or bool(readings(cell))


def are_numbers(cells: Sequence[str]) -> bool:
    """Whether most of the cells that hold anything are numbers, in no more than a few units."""
    filled = cells if all(cells) else list(filter(None, cells))
    sample = [cell for cell in filled[:: max(1, len(filled) // 500)] if not words.is_missing(cell)]
    sample = sample or [cell for cell in filled if not words.is_missing(cell)]
    written = [cell for cell in sample if not is_plain(cell)]
    wordy = sum(not readings(cell.lstrip("<>≤≥ ")) for cell in written)
    if 2 * wordy >= len(sample):
        return False
    units = set(map(unit, written))
    return len(units) <= 3 or are_letters(units)


def are_letters(units: Collection[str]) -> bool:
    """Whether what follows the numbers is a, ab, b-d and so on, which say which means differ."""
    said = {each.lower() for each in units if each}
    runs = all(each in ascii_lowercase or re.fullmatch("[a-z]-[a-z]", each) for each in said)
    return runs and any(each[0] == "a" for each in said)


def rough(cell: str) -> float:
    """The cell's value if any mark in it is a decimal mark; NaN for text."""
    if is_plain(cell):
        return float(cell)
    return min(readings(cell).values(), key=abs, default=math.nan)


def step(cell: str) -> float:
    """What a number is rounded to."""
    decimals = re.search(r"[.,](\d+)", cell)
    return 10.0 ** -min(len(decimals[1]), 9) if decimals else 1.0


def count_up(cells: Sequence[str]) -> bool:
    """Whether the cells number their rows, from 0 or 1."""
    return all(cell == str(number) for number, cell in enumerate(cells, cells[0] != "0"))


def unit(cell: str) -> str:
    parts = _parts(cell)
    return (parts["unit"] or "").strip() if parts else ""


def is_either(cell: str) -> bool:
    """Whether a plain number is like 1.234 or 1,234, where the mark may also group thousands."""
    return _EITHER.fullmatch(cell.lstrip("+-")) is not None


def shown_marks(cells: Iterable[str]) -> set[str]:
    """The decimal marks that some cell can only be read with."""
    marks: set[str] = set()
    for cell in cells:
        if is_plain(cell.replace(",", ".")):
            if not is_either(cell):
                marks.update(mark for mark in ".," if mark in cell)
        elif len(found := readings(cell)) == 1:
            marks.update(found)
    return marks
