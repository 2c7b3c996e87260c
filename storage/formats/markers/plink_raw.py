"""PLINK's --recode A output: six columns about each line, then doses headed marker_allele."""

import re

import numpy as np

from recommender.genomics.doses import from_doses
from storage.formats.contents import FileKind, Genotypes, Hints
from storage.formats.header import find_header, without_trailing_blanks
from storage.formats.markers import numeric, panel
from storage.formats.markers.cells import read_cells
from storage.formats.sheet import Sheet

KIND: FileKind = "markers"
_LABELS = ["FID", "IID", "PAT", "MAT", "SEX", "PHENOTYPE"]
# The include-alt option adds the other allele in brackets.
_HEADING = re.compile(r"(.*?)(?:_([^_()]+)(?:\(/(.*)\))?)?", re.DOTALL)


def recognises(sheet: Sheet, hints: Hints) -> bool:
    return [cell.upper().lstrip("#") for cell in find_header(sheet).cells[: len(_LABELS)]] == _LABELS


def read(sheet: Sheet, hints: Hints) -> Genotypes:
    header = find_header(sheet)
    names = without_trailing_blanks(header.cells)
    cells = read_cells(sheet, header.last_row, names, len(_LABELS), diploid_dose, name_at=1)
    panel.check_names(names, len(_LABELS), cells.column(1), cells.row_numbers, sheet.label)
    headings = [match.groups("") for name in names[len(_LABELS) :] if (match := _HEADING.fullmatch(name))]
    calls = cells.matrix(lambda doses: from_doses(doses, 2), transposed=False)
    # --recode AD follows each dose with a column for dominance.
    if len(headings) > 1 and all(allele == "HET" for _, allele, _ in headings[1::2]):
        headings, calls = headings[::2], np.ascontiguousarray(calls[:, ::2])
    lines, assumed = panel.plink_lines(cells.labels)
    return Genotypes(
        "PLINK raw",
        lines,
        [marker for marker, _, _ in headings],
        calls,
        2,
        *panel.shares(calls, 2),
        counted=[panel.plink_allele(allele) for _, allele, _ in headings],
        other=[panel.plink_allele(allele) for _, _, allele in headings],
        assumed=header.assumed + assumed + cells.assumed + panel.left_out(names[2 : len(_LABELS)]),
    )


def diploid_dose(cell: str) -> float:
    value = numeric.dose(cell)
    if value < 0 or value > 2:
        raise ValueError(cell)
    return value
