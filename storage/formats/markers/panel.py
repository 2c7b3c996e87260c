"""The last step of every genotype reader: checking the names, and counting what is missing."""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from recommender.arrays import Calls
from recommender.errors import UserError
from recommender.genomics.doses import FULL, MISSING
from storage.formats import limits, words
from storage.formats.contents import Genotypes
from storage.formats.header import made_unique

CONTROLS = frozenset({"NTC", "BLANK", "EMPTY", "WATER", "H2O"})
"""Wells without DNA."""
_MOST_REMARKS = 5


def shares(calls: Calls, ploidy: int) -> tuple[float, float]:
    """The share of calls that are missing, and of the others that round to a heterozygote."""
    margin = FULL // (2 * ploidy)
    missing = mixed = 0
    step = max(1, 1_000_000 // calls.shape[1])
    for start in range(0, len(calls), step):
        block = calls[start : start + step]
        missing += int(np.count_nonzero(block == MISSING))
        mixed += int(np.count_nonzero((block > margin) & (block < FULL - margin)))
    return missing / calls.size, mixed / max(1, calls.size - missing)


def plink_allele(cell: str) -> str:
    """PLINK writes 0 or a point for an allele that it never saw."""
    return "" if cell in ("0", ".") else cell.upper()


def plink_lines(rows: list[list[str]]) -> tuple[list[str], list[str]]:
    """The names of rows that start with FID and IID, and what was assumed.

    An IID is unique only within its family, and PLINK 1.9 makes family W24 and IID 7 of a VCF's W24_7.
    """
    families = Counter(own for _, own in {(row[0], row[1]) for row in rows})
    shared = [own for own in sorted(families) if families[own] > 1]
    if not shared:
        return [row[1] for row in rows], []
    names = [
        f"{family}_{own}" if family not in ("0", own) and (families[own] > 1 or own.isdigit()) else own
        for family, own, *_ in rows
    ]
    return names, [f"Families share the IIDs {words.some(shared)}, so these and numbered lines are FID_IID."]


def split_remarks(
    headers: list[str], rows: list[list[str]], is_call: Callable[[str], object]
) -> tuple[list[str], list[str]]:
    """The headers up to the last column of calls, and those of the remarks that someone added after it."""
    end = len(headers)
    while end > max(len(headers) - _MOST_REMARKS, 1):
        cells = [row[end - 1] for row in rows if row[end - 1 :] and row[end - 1]]
        if not cells or 2 * sum(bool(is_call(cell)) for cell in cells) >= len(cells):
            break
        end -= 1
    return headers[:end], headers[end:]


def left_out(columns: list[str]) -> list[str]:
    """The sentence on columns that were not read, if any has a header."""
    named = list(filter(None, columns))
    return [f"Columns left out: {words.some(named, 40)}."] if named else []


def check_names(
    header: list[str], n_labels: int, row_names: list[str], row_numbers: list[int], label: str
) -> None:
    """Refuse a row or a column of calls that has no name."""
    if "" in header[n_labels:]:
        place = f"column {header.index('', n_labels) + 1}"
    elif "" in row_names:
        place = f"row {row_numbers[row_names.index('')]}"
    else:
        return
    raise UserError(f"{label}, {place} has no name. Name it or delete it.")


def checked(panel: Genotypes, label: str) -> Genotypes:
    limits.check_panel(len(panel.lines), len(panel.markers), label)
    if panel.missing_share == 1:
        raise UserError(f"{label}: every call is missing. Ask for the file again with its genotypes.")
    assumed = panel.assumed.copy()
    if repeated := [name for name, count in Counter(panel.markers).items() if count > 1]:
        assumed.append(f"Markers that share a name were numbered: {words.some(repeated)}.")
    return replace(panel, markers=made_unique(panel.markers), assumed=assumed)
