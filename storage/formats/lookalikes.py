"""Files that would pass for a table of lines and are none. Each is named for what it is."""

import re

from storage.formats import numbers, words
from storage.formats.header import find_header
from storage.formats.markers import naming
from storage.formats.markers.grid import find_grid
from storage.formats.sheet import Sheet

_PED_ALLELES = frozenset("ACGTBDI01234")
_MANY_MARKERS = 20
_WHOLE_ROW = re.compile(r"(?:[ ,;\t]+(?:-?[\d.]+|NA)){5}$|[0-5]{30}")


def identify(sheet: Sheet) -> str | None:
    """What the sheet is and what to import instead, to follow its name in a message."""
    if _is_relationship_matrix(sheet):
        return (
            "is a relationship matrix: it compares lines with lines and holds no marker calls. "
            "Import the genotype file that it was made from."
        )
    if _is_ped(sheet):
        return "is PLINK's .ped, which does not name its markers. Convert it with plink --make-bed."
    if len(sheet.head) > 2 and all(_WHOLE_ROW.search(row[0][-200:]) for row in sheet.head[-2:]):
        return "has whole rows in single cells. Split them into columns, or import the original file."
    if sheet.name is None and _is_prose(sheet):
        return "holds sentences, not a table or a list of names. Choose the file with the data."
    return None


def unread_calls(sheet: Sheet) -> str | None:
    """For a sheet that no genotype reader took: whether its headers show it to be genotypes all the same."""
    header = find_header(sheet)
    if len(header.cells) < _MANY_MARKERS or naming.marker_likeness(header.cells[1:]) < 1:
        return None
    cells = sorted({cell for row in header.sample for cell in row[-_MANY_MARKERS // 2 :]})
    return (
        f"has markers for its columns, but calls such as {words.some(cells)} are in no coding that is known. "
        "Write them as doses (0, 1, 2) or as letters (A/G)."
    )


def _is_prose(sheet: Sheet) -> bool:
    rows = [" ".join(row) for row in sheet.head]
    sentences = sum(re.search(r"(?: [a-z]{2,}\b){2}", row) is not None for row in rows)
    return (
        sentences > 1
        and 3 * sentences >= len(rows)
        and 2 * sum(len(row) - row.count("") > 1 for row in sheet.head) < len(rows)
    )


def _is_ped(sheet: Sheet) -> bool:
    """Six columns about a line, the fifth its sex, and then two alleles a marker."""
    rows = [" ".join(row[:46]).split()[:46] for row in sheet.head[:5]]
    shaped = all(len(row) >= 10 and row[4] in ("0", "1", "2") and {*row[6:]} <= _PED_ALLELES for row in rows)
    return shaped and len({row[1] for row in rows}) == len(rows) > 3


def _is_relationship_matrix(sheet: Sheet) -> bool:
    """Whether the top left corner mirrors itself, under the same names both ways."""
    grid = find_grid(sheet, numbers.is_number)
    size = min(len(grid.names), len(grid.header.sample), 12)
    rows = grid.header.sample[:size]
    corner = [row[grid.n_labels : grid.n_labels + size] for row in rows]
    if (
        size < 3
        or any(len(row) < size for row in corner)
        or not all(numbers.is_number(row[0]) for row in corner)
    ):
        return False
    same_names = all(
        words.key(name).removeprefix("x") == words.key(row[grid.n_labels - 1]).removeprefix("x")
        for name, row in zip(grid.names, rows, strict=False)
    )
    pairs = [(corner[i][j], corner[j][i]) for i in range(size) for j in range(i)]
    mirrored = all(below[:6] == above[:6] or not above for below, above in pairs)
    return mirrored and (same_names or len({below for below, above in pairs if above}) > 9)
