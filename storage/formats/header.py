"""Finding a table's header under titles and comments, and naming its columns."""

from collections import Counter
from dataclasses import dataclass, field
from statistics import median_high

from storage.formats import numbers, words
from storage.formats.sheet import Sheet

_LINE_KEYS = frozenset(words.LINE_HEADERS)
_LIST_TITLES = frozenset(
    words.listed("line lines name names entry entries list trial selected genotypes clones material")
)


@dataclass(frozen=True)
class Header:
    cells: list[str]
    """As written, one a column of the rows beneath; blank where a column has no header."""
    last_row: int
    """The number of the row after which the data starts."""
    sample: list[list[str]]
    """The first rows of data."""
    assumed: list[str] = field(default_factory=list)
    absent: bool = False
    first_row: int = 0

    @property
    def names(self) -> list[str]:
        return made_unique([" ".join(c.split()) or f"Column {i}" for i, c in enumerate(self.cells, 1)])


def made_unique(names: list[str]) -> list[str]:
    taken = set(names)
    if len(taken) == len(names):
        return names
    seen: Counter[str] = Counter()
    unique = []
    for name in names:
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
    head = sheet.head
    at = _header_position(head)
    row_number, cells = sheet.numbered_head[at]
    sample = head[at + 1 :]
    assumed = [f"The header is in row {row_number}; the rows above it were skipped."] if at else []
    if _is_data(cells, sample):
        return Header([""] * len(cells), row_number - 1, head[at:], absent=True, first_row=row_number)
    # R leaves out the header of its row names.
    named = len(without_trailing_blanks(cells))
    longer = [row for row in sample if len(row) == len(cells) + 1]
    if 2 * len(longer) > len(sample) and any(row[named] for row in longer):
        cells = ["", *cells]
    elif all(len(row) < len(cells) for row in sample):
        cells = cells[: max([named, *map(len, sample)])]
    if _is_second_header(cells, sample):
        cells = _joined(cells, sample[0])
        row_number, sample = sheet.numbered_head[at + 1][0], sample[1:]
        assumed.append(f"Row {row_number} was read as part of the header.")
    return Header(cells, row_number, sample, assumed, first_row=sheet.numbered_head[at][0])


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
        is_note = counts[at] < min(usual, 3)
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
    if cells[0] == "1" and sample and sample[0][0] == "2":
        return True
    values = [cell for cell in cells[1:30] if numbers.is_number(cell)]
    # Years and sample numbers head columns; small repeated numbers and short decimals do not.
    measured = len(set(values)) < len(values) or any(not v.isdigit() and len(v) < 10 for v in values)
    return bool(cells[0]) and measured and 2 * len(values) >= len(cells[1:30])


def _is_second_header(cells: list[str], sample: list[list[str]]) -> bool:
    """Whether the first row holds units or sub-headings: words above numbers, and no line's name."""
    if len(sample) < 2:
        return False
    second, below = sample[0], sample[1:6]
    pairs = list(enumerate(zip(cells[:200], second, strict=False)))
    numeric = {i for i, _ in pairs if any(row[i:] and numbers.is_number(row[i]) for row in below)}
    labels = [(top, cell) for i, (top, cell) in pairs if i not in numeric or words.key(top) in _LINE_KEYS]
    return (
        bool(labels)
        and not any(numbers.is_number(second[i]) for i in numeric)
        and any(not words.is_missing(second[i]) for i in numeric)
        and all(cell == top or words.is_missing(cell) or cell[0] in "([" for top, cell in labels)
    )


def _joined(top: list[str], second: list[str]) -> list[str]:
    """A heading that spans several columns takes each one's sub-heading; mere units are left out."""
    spread = top.copy()
    second = second + [""] * len(top)
    for i in range(1, len(top)):
        if not top[i] and second[i]:
            spread[i] = spread[i - 1]
    spans = Counter(spread)
    return [
        f"{name} {sub}".strip() if spans[name] > 1 or not name else name
        for name, sub in zip(spread, second, strict=False)
    ]
