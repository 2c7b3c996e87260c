"""PLINK's --recode A-transpose output: six columns about each marker, then doses headed FID_IID."""

from recommender.genomics.doses import from_doses
from storage.formats import words
from storage.formats.contents import FileKind, Genotypes, Hints
from storage.formats.header import find_header, without_trailing_blanks
from storage.formats.markers import panel, plink_raw, positions
from storage.formats.markers.cells import read_cells
from storage.formats.sheet import Sheet

KIND: FileKind = "markers"
_LABELS = words.listed("chr snp cm pos counted alt")


def recognises(sheet: Sheet, hints: Hints) -> bool:
    return tuple(map(words.key, find_header(sheet).cells[: len(_LABELS)])) == _LABELS


def read(sheet: Sheet, hints: Hints) -> Genotypes:
    header = find_header(sheet)
    names = without_trailing_blanks(header.cells)
    cells = read_cells(sheet, header.last_row, names, len(_LABELS), plink_raw.diploid_dose, name_at=1)
    markers = [name if name != "." else f"{chrom}_{pos}" for chrom, name, _, pos, _, _ in cells.labels]
    panel.check_names(names, len(_LABELS), markers, cells.row_numbers, sheet.label)
    lines, assumed = _lines(names[len(_LABELS) :])
    calls = cells.matrix(lambda doses: from_doses(doses, 2), transposed=True)
    return Genotypes(
        "PLINK traw",
        lines,
        markers,
        calls,
        2,
        *panel.shares(calls, 2),
        counted=list(map(panel.plink_allele, cells.column(4))),
        other=list(map(panel.plink_allele, cells.column(5))),
        positions=positions.positions_of(cells.column(0), cells.column(2), cells.column(3)),
        assumed=header.assumed + assumed + cells.assumed,
    )


def _lines(headings: list[str]) -> tuple[list[str], list[str]]:
    if not all("_" in heading.strip("_") for heading in headings):
        return headings, []
    lines, assumed = panel.plink_lines(list(map(_family_and_own, headings)))
    return lines, assumed or [f"Samples are headed FID_IID, so {headings[0]} was read as {lines[0]}."]


def _family_and_own(heading: str) -> list[str]:
    """Without a family, PLINK writes 0 or the name again."""
    half = heading[: len(heading) // 2]
    return [half, half] if heading == f"{half}_{half}" else heading.split("_", 1)
