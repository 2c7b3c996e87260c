"""Grids of letters such as A, A/G, A:G, AB or TTTG, as Flapjack, KASP, Agriplex and T3 write them."""

import re
from dataclasses import replace

import numpy as np

from storage.formats import words
from storage.formats.contents import FileKind, Genotypes, Hints, Positions
from storage.formats.directions import names_a_trait
from storage.formats.markers import alleles, naming, panel
from storage.formats.markers.cells import Vocabulary
from storage.formats.markers.grid import find_grid, read_grid
from storage.formats.sheet import Sheet

KIND: FileKind = "markers"
_SURE_CALL = re.compile(r"[ABCGTHN]+|.+[/:|].+|FAM|HEX|HET", re.IGNORECASE)


def _is_lettered(cell: str) -> bool:
    return alleles.is_call(cell) and not cell.isdigit()


def _is_scored_call(cell: str) -> bool:
    return alleles.is_call(alleles.without_score(cell))


def recognises(sheet: Sheet, hints: Hints) -> bool:
    grid = find_grid(sheet, _is_scored_call)
    sample = map(alleles.without_score, grid.sample)
    called = [cell for cell in sample if not words.is_missing(cell) and cell.upper() not in ("N", "NN")]
    sure = {cell for cell in set(called) if _is_lettered(cell) and _SURE_CALL.fullmatch(cell)}
    # Flapjack's numbered alleles show as such only in heterozygotes like 1/2.
    if any("/" in cell and cell[0].isdigit() for cell in sure):
        sure |= {cell for cell in set(called) if cell.isdigit()}
    if 2 * sum(cell in sure for cell in called) <= len(called):
        return False
    if hints.kind == "markers" or len(grid.names) >= 100:
        return True
    if grid.describes_lines:
        return False
    if grid.names_markers:
        return True
    # A few columns of letters may be grades, so they have to look like pairs of bases.
    paired = sum(len(cell) > 1 for cell in called) > len(called) / 2
    return (
        len(grid.names) >= 2 if paired else len(grid.names) >= 8 and not any(map(names_a_trait, grid.names))
    )


def read(sheet: Sheet, hints: Hints) -> Genotypes:
    vocabulary = Vocabulary(alleles.is_call)
    grid = find_grid(sheet, _is_scored_call)
    axes = read_grid(grid, hints, lambda cell: vocabulary(alleles.without_score(cell)))
    ids = axes.cells.matrix(np.asarray, transposed=axes.lines_in == "rows", dtype=vocabulary.dtype)
    lines, assumed = axes.lines, axes.assumed
    samples = [i for i, line in enumerate(lines) if line.upper() not in panel.CONTROLS]
    if 0 < len(samples) < len(lines):
        assumed.append(f"{len(lines) - len(samples):,} wells without DNA were left out.")
        lines, ids = [lines[i] for i in samples], ids[:, samples]
    placed = axes.positions
    markers, spelt = axes.markers, alleles.spell_out(list(vocabulary.ids))
    if all(len(each) < 2 for each in spelt) and (paired := naming.paired_markers(markers)):
        assumed.append("Each marker's two alleles, written apart, were joined.")
        markers, ids = paired, ids[::2].astype(np.min_scalar_type(len(spelt) ** 2)) * len(spelt) + ids[1::2]
        spelt = [one + other if one and other else () for one in spelt for other in spelt]
        placed = placed and Positions(
            placed.chromosomes[::2], placed.centimorgans[::2], placed.base_pairs[::2]
        )
    found = alleles.count_alleles("letter grid", lines, markers, ids, spelt)
    return replace(
        found,
        lines_in=axes.lines_in,
        positions=placed,
        assumed=assumed + found.assumed,
        questions=axes.questions,
    )
