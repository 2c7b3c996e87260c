"""Where markers lie, from the columns that maps and genotype files have for it."""

import math
import re
from collections.abc import Callable, Sequence
from typing import Literal

from storage.formats import numbers, words
from storage.formats.contents import Positions
from storage.formats.markers import naming

PositionRole = Literal["chromosome", "cM", "bp", "Mb", "position"]
"""A bare position does not say its unit."""

_PLACE = r"(?:map|genetic|physical|consensus|snp)?(?:pos|position|dist|distance|location)?(?:in)?"
_HEADERS: dict[PositionRole, re.Pattern[str]] = {
    "cM": re.compile(rf"{_PLACE}(?:cm|centimorgans?){_PLACE}|genetic(?:pos|position|dist|distance)|gpos"),
    "Mb": re.compile(rf"{_PLACE}mbp?"),
    "bp": re.compile(rf"{_PLACE}(?:bp|basepairs?){_PLACE}|physical(?:pos|position)|chrompos.*|mapinfo|start"),
    "position": re.compile(r"(?:map|snp)?(?:pos|position)"),
}
_UNPLACED = words.listed("0 u un unk unknown unmapped unplaced chrun chr0 chr00")
_LONGEST_CHROMOSOME = 1000
"""In cM, with room to spare."""


def role_of(header: str) -> PositionRole | None:
    key = words.key(header)
    # DArT adds the name of the genome.
    if key in naming.CHROMOSOME_HEADERS or header.startswith("Chrom_"):
        return "chromosome"
    return next((role for role, pattern in _HEADERS.items() if pattern.fullmatch(key)), None)


def find_columns(headers: Sequence[str]) -> dict[PositionRole, int]:
    """The first column of each role; none unless the chromosome is among them."""
    found: dict[PositionRole, int] = {}
    # DArT gives the position of the tag before that of its SNP.
    for at, header in sorted(enumerate(headers), key=lambda pair: pair[1].startswith("ChromPosTag")):
        if role := role_of(header):
            found.setdefault(role, at)
    return found if "chromosome" in found else {}


def from_columns(
    headers: Sequence[str], column: Callable[[int], list[str]]
) -> tuple[Positions | None, list[str]]:
    """The positions under these headers, and what was assumed of their unit."""
    found = find_columns(headers)
    if not found:
        return None, []
    cells = {role: column(at) for role, at in found.items()}
    assumed = []
    if bare := cells.get("position"):
        longest = max(filter(None, (number(cell, min) for cell in bare)), default=0)
        unit: PositionRole = "bp" if "cM" in cells or longest > _LONGEST_CHROMOSOME else "cM"
        if unit not in cells:
            cells[unit] = bare
            assumed.append(f'The positions under "{headers[found["position"]]}" were taken to be in {unit}.')
    if "Mb" in cells and "bp" not in cells:
        cells["bp"] = [str((number(cell, min) or 0) * 1e6) for cell in cells["Mb"]]
    return positions_of(cells["chromosome"], cells.get("cM", ()), cells.get("bp", ())), assumed


def positions_of(
    chromosomes: Sequence[str], centimorgans: Sequence[str] = (), base_pairs: Sequence[str] = ()
) -> Positions | None:
    """None if no marker is placed. PLINK and DArT write 0 for what they do not know."""
    unplaced = {cell for cell in set(chromosomes) if words.is_missing(cell) or words.key(cell) in _UNPLACED}
    placed = ["" if cell in unplaced else cell.removesuffix(".0") for cell in chromosomes]
    if not any(placed):
        return None

    def values(cells: Sequence[str], choose: Callable[[list[float]], float]) -> list[float | None]:
        found = [number(cell, choose) if known else None for cell, known in zip(cells, placed, strict=False)]
        return found if any(found) else [None] * len(placed)

    physical = [round(value) if value else None for value in values(base_pairs, max)]
    return Positions(placed, values(centimorgans, min), physical)


def number(cell: str, choose: Callable[[list[float]], float]) -> float | None:
    """`choose` settles 1,234: it is small in cM and large in bp."""
    if cell.isascii() and cell.isdigit() and len(cell) < 16:
        return float(cell)
    readings = [value for value in numbers.readings(cell).values() if 0 <= value < math.inf]
    return choose(readings) if readings else None
