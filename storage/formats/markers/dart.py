"""DArT's reports: SNPs in one row or two, DArTag allele doses, and dominant SilicoDArT markers.

All four have rows of stars above the columns about markers, and all but the doses are told apart by
those columns. In the one-row report 1 is the SNP homozygote and 2 the heterozygote.
"""

import math
import re
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from recommender.arrays import Calls
from recommender.errors import UserError
from recommender.genomics.doses import FULL, MISSING, from_doses
from storage.formats import words
from storage.formats.contents import FileKind, Genotypes, Hints
from storage.formats.header import without_trailing_blanks
from storage.formats.markers import numeric, panel, positions
from storage.formats.markers.cells import Cells, read_cells
from storage.formats.sheet import Sheet

KIND: FileKind = "markers"
_NAMES = words.listed("alleleid markername markerid cloneid")
_SNP_COLUMNS = words.listed("snp variant freqhets freqhomref oneratiosnp snpposition")
_ABOUT_MARKERS = re.compile(
    r"(?:allele|clone|marker|trimmed|cluster|chrom|aln|strand|oneratio|freqh|avg|stdev|totalpic|ratioavg)\D.*"
    r"|snp|snpposition|variant|callrate|pic(?:ref|snp)?|repavg|rdepth|qpmr|reproducibility|chrom|oneratio"
)
_LETTERS = re.compile(r"[ACGT](?:[:/]?[ACGT])?")
_CHANGE = re.compile(r"([ACGT]+)>([ACGT]+)$")


def _header_position(sheet: Sheet) -> int | None:
    for at, row in enumerate(sheet.head[:20]):
        keys = {words.key(cell) for cell in row[:60]}
        starred = at > 0 and "*" in sheet.head[at - 1][:2] and "*" not in row[:2]
        telling = keys.intersection(_NAMES) and keys & {
            "repavg",
            "reproducibility",
            "avgcountsnp",
            "freqhets",
        }
        if (starred and len(keys) > 2) or telling or keys >= {"alleleid", "cloneid"}:
            return at
    return None


def recognises(sheet: Sheet, hints: Hints) -> bool:
    at = _header_position(sheet)
    # DArT also sends its calls as letters, under the same stars.
    if at is None or any(_LETTERS.fullmatch(cell) for row in sheet.head[at + 1 :] for cell in row[-2:]):
        return False
    starred = sum(row[:2] == ["*", "*"] for row in sheet.head[:at]) > 1
    return starred or words.find(sheet.head[at][:60], (*_NAMES, *_SNP_COLUMNS)) is not None


def read(sheet: Sheet, hints: Hints) -> Genotypes:
    at = _header_position(sheet) or 0
    header_row, names = sheet.numbered_head[at]
    names, remarks = panel.split_remarks(without_trailing_blanks(names), sheet.head[at + 1 :], _is_count)
    stars = [row for row in sheet.head[:at] if "*" in row[:2]]
    if stars:
        n_labels = min(max(i for i, cell in enumerate(row, 1) if cell == "*") for row in stars if "*" in row)
    else:
        n_labels = max(i for i, cell in enumerate(names[:60], 1) if _ABOUT_MARKERS.fullmatch(words.key(cell)))
        # Scripts add columns of their own.
        while any(row[n_labels:] and not _is_count(row[n_labels]) for row in sheet.head[at + 1 : at + 3]):
            n_labels += 1
    if any(
        cell.isdigit() and int(cell[:9]) > numeric.MOST_PLOIDY
        for row in sheet.head[at + 1 :]
        for cell in row[n_labels:][:50]
    ):
        raise UserError(
            f"{sheet.label} holds DArT's read counts, not genotypes. Import the SNP or allele dose report."
        )
    cells = read_cells(sheet, header_row, names + remarks, n_labels, _whole_dose, n_remarks=len(remarks))

    def column(wanted: Callable[[str], object]) -> list[str] | None:
        position = next((i for i, name in enumerate(names[:n_labels]) if wanted(words.key(name))), None)
        return None if position is None else cells.column(position)

    markers = next(filter(None, (column(key.__eq__) for key in _NAMES)), cells.column(0))
    panel.check_names(names, n_labels, markers, cells.row_numbers, sheet.label)
    changes = column(("snp", "variant").__contains__)
    starts = _pair_starts(markers, changes, column("cloneid".__eq__))
    highest = float(np.nanmax(cells.tally()[0], initial=0))
    has_snps = (
        words.find(names[:n_labels], _SNP_COLUMNS) is not None or _CHANGE.search(markers[-1]) is not None
    )
    lines, ploidy, rows = names[n_labels:], 2, slice(None)
    if highest <= 1 and has_snps and 3 * sum(starts) > len(starts):
        name, calls, rows = "DArT two-row", _from_pairs(cells, starts, sheet), slice(1, None, 2)
    elif highest <= 2 and has_snps:
        name = "DArT one-row"
        calls = cells.matrix(lambda v: from_doses(np.where(v > 0, 3 - v, v), 2), transposed=True)
    elif highest <= 1 and words.find(names[:n_labels], ["markerid"]) is None:
        name, calls = "SilicoDArT", cells.matrix(lambda v: from_doses(v, 1), transposed=True)
    else:
        name, ploidy = "DArTag allele dose", numeric.ploidy_of(highest, hints, sheet.label)
        # The report counts the reference allele.
        calls = cells.matrix(lambda v: from_doses(ploidy - v, ploidy), transposed=True)
        # Its header holds the lab's order numbers.
        if stars and all(map(str.isdigit, lines)) and len(stars[-1]) >= len(names):
            lines = [own or order for own, order in zip(stars[-1][n_labels:], lines, strict=False)]

    missing, het = panel.shares(calls, ploidy)
    placed, units = positions.from_columns(names[:n_labels], lambda at: cells.column(at)[rows])
    used = {words.find(names[:n_labels], keys) for keys in (_NAMES, ("snp", "variant"))}
    used |= {names[at] for at in positions.find_columns(names[:n_labels]).values()}
    found = Genotypes(
        name,
        lines,
        markers[rows],
        calls,
        ploidy,
        missing,
        None if name == "SilicoDArT" else het,
        positions=placed,
        assumed=units
        + cells.assumed
        + panel.left_out([each for each in names[:n_labels] + remarks if each not in used]),
    )
    if at:
        found.assumed.append(f"The {at:,} rows above the header, on plates and orders, hold no calls.")
    if name == "DArTag allele dose":
        found.assumed.append(f"Doses were read with ploidy {ploidy}.")
    alleles = [_CHANGE.search(change) for change in (changes or markers)[rows]]
    if any(alleles):
        found = replace(
            found, counted=[m[2] if m else "" for m in alleles], other=[m[1] if m else "" for m in alleles]
        )
    return found


def _is_count(cell: str) -> bool:
    return cell.removesuffix(".0").isdigit() or cell == "X" or words.is_missing(cell)


def _whole_dose(cell: str) -> float:
    # The older array reports write X for no call.
    value = math.nan if cell == "X" else numeric.dose(cell)
    if not math.isnan(value) and (value < 0 or not value.is_integer()):
        raise ValueError(cell)
    return value


def _pair_starts(markers: list[str], changes: list[str] | None, clones: list[str] | None) -> list[bool]:
    """For each row, whether it is a reference allele, which names no change, and the next row its SNP."""
    tags = [name.partition("|")[0] for name in clones or markers]
    return [
        tags[i] == tags[i + 1] and (changes is None or markers[i] == markers[i + 1] or not changes[i])
        for i in range(len(tags) - 1)
    ] + [False]


def _from_pairs(cells: Cells, starts: list[bool], sheet: Sheet) -> Calls:
    if not all(starts[::2]):
        raise UserError(
            f"{sheet.label} has two rows a marker, but row {cells.row_numbers[2 * starts[::2].index(False)]} "
            "has no partner. Import the report as DArT sent it, unsorted."
        )
    seen = cells.matrix(lambda values: np.nan_to_num(values, nan=2), transposed=True)
    by_pair = np.full((3, 3), MISSING, np.uint8)
    by_pair[1, 0], by_pair[1, 1], by_pair[0, 1] = 0, FULL // 2, FULL
    calls: Calls = by_pair[seen[:, ::2], seen[:, 1::2]]
    return calls
