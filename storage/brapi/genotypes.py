"""From a fetched marker set to a genotype file's records. Calls are numbered alleles, letters or doses."""

from dataclasses import replace

import numpy as np

from recommender.arrays import Calls
from recommender.errors import UserError
from recommender.genomics.doses import FULL, MISSING, from_doses
from storage.brapi.markers import MarkerData
from storage.brapi.matrices import CallGrid
from storage.formats import numbers, words
from storage.formats.contents import Genotypes, Hints
from storage.formats.markers import alleles, numeric, panel, positions

_NO_CALL = ("", ".", "-1", "-9", "9")


def read_genotypes(data: MarkerData, hints: Hints) -> Genotypes:
    grid, label, markers = data.grid, data.set.name, [each.name for each in data.variants]
    used = np.zeros(len(grid.cells), bool)
    for row in grid.ids:
        used[row] = True
    cells = [
        cell if own and not _is_missing(cell) else "" for cell, own in zip(grid.cells, used, strict=True)
    ]
    numbered = [cell for cell in cells if cell and all(map(numbers.is_plain, cell.split("/")))]
    if len(numbered) == sum(map(bool, cells)):
        found = _from_numbers(data, cells, markers, hints)
    elif numbered or not all(map(alleles.is_call, cells)):
        odd = [cell for cell in cells if not alleles.is_call(cell)] or numbered
        raise UserError(
            f"{label} has calls such as {words.some(odd, 3)} that cannot be read. Pull without it."
        )
    else:
        declared = [[each.reference, *each.alternatives] for each in data.variants]
        spelt = alleles.spell_out(cells)
        found = alleles.count_alleles("BrAPI calls", data.lines, markers, grid.ids, spelt, declared)
    if grid.disputed:
        found.assumed.append(
            f"{grid.disputed:,} calls disagree with a repeat of their sample and count as missing."
        )
    placed = positions.positions_of(
        [each.chromosome for each in data.variants], (), [each.position for each in data.variants]
    )
    return panel.checked(replace(found, positions=placed), label)


def _is_missing(cell: str) -> bool:
    return words.is_missing(cell) or any(
        each in _NO_CALL or words.is_missing(each) for each in cell.split("/")
    )


def _from_numbers(data: MarkerData, cells: list[str], markers: list[str], hints: Hints) -> Genotypes:
    """As in a VCF, the first alternative allele is counted."""
    spelt = [cell.split("/") if cell else [] for cell in cells]
    ploidy = max(map(len, spelt))
    codes = np.array(
        [round(FULL * each.count("1") / len(each)) if each else MISSING for each in spelt], np.uint8
    )
    bare, assumed = np.array([len(each) == 1 for each in spelt]), []
    doses = bare.any() and _are_doses(data.grid, cells, spelt_out=ploidy > 1)
    if doses:
        values = np.array([float(cell) for cell, own in zip(cells, bare, strict=True) if own])
        if values.min() < 0:
            raise UserError(
                f"{data.set.name} has a dose of {values.min():g}, which cannot be read. Pull without it."
            )
        told = replace(hints, ploidy=hints.ploidy or (ploidy if ploidy > 1 else None))
        ploidy = numeric.ploidy_of(float(values.max()), told, data.set.name)
        codes[bare] = from_doses(np.minimum(values, ploidy), ploidy)
        assumed.append(f"The calls were read as doses, with ploidy {ploidy}.")
    elif ploidy < 2:
        ploidy = hints.ploidy or 2
    if several := sum(len(each.alternatives) > 1 for each in data.variants):
        assumed.append(f"{several:,} markers have more than two alleles; the first alternative is counted.")
    calls = _by_line(codes, data.grid)
    found = Genotypes(
        "BrAPI calls", data.lines, markers, calls, ploidy, *panel.shares(calls, ploidy), assumed=assumed
    )
    # A dose does not say which allele it counts, and Breedbase has counted either.
    if doses or not any(each.reference for each in data.variants):
        return found
    counted = [next(iter(each.alternatives), "").strip(".") for each in data.variants]
    return replace(found, counted=counted, other=[each.reference.strip(".") for each in data.variants])


def _are_doses(grid: CallGrid, cells: list[str], *, spelt_out: bool) -> bool:
    """Gigwa writes a homozygote as its one allele, so its 1 is what Breedbase calls 2."""
    if grid.holds == "DS" or not all(cell.isdecimal() for cell in cells if cell and "/" not in cell):
        return True
    if not (grid.holds or spelt_out):
        return True
    # A third allele is rare, but most markers have a dose of 2.
    high = np.array([cell.isdecimal() and int(cell) > 1 for cell in cells])
    return bool(2 * sum(high[row].any() for row in grid.ids) > len(grid.ids))


def _by_line(codes: Calls, grid: CallGrid) -> Calls:
    calls = np.empty(grid.ids.shape[::-1], np.uint8)
    for start in range(0, len(grid.ids), 256):
        calls[:, start : start + 256] = codes[grid.ids[start : start + 256]].T
    return calls
