"""HapMap: eleven columns about each marker, then calls of one (IUPAC), two or more letters."""

from collections import defaultdict
from dataclasses import replace

import numpy as np

from storage.formats import words
from storage.formats.contents import FileKind, Genotypes, Hints
from storage.formats.header import find_header, without_trailing_blanks
from storage.formats.markers import alleles, panel, positions
from storage.formats.markers.cells import Vocabulary, read_cells
from storage.formats.sheet import Sheet

KIND: FileKind = "markers"
_LABELS = 11


def recognises(sheet: Sheet, hints: Hints) -> bool:
    header = find_header(sheet)
    keys = [words.key(cell) for cell in header.cells[:_LABELS]]
    if (
        len(keys) < _LABELS
        or "allele" not in keys[1]
        or not (keys[4] == "strand" and keys[6].startswith("cent"))
    ):
        return False
    # Doses under HapMap's columns are a numeric matrix.
    calls = [cell for row in header.sample for cell in row[_LABELS : _LABELS + 50]]
    return not any(cell in ("1", "2") for cell in calls)


def read(sheet: Sheet, hints: Hints) -> Genotypes:
    header = find_header(sheet)
    names, remarks = panel.split_remarks(
        without_trailing_blanks(header.cells), header.sample, alleles.is_call
    )
    vocabulary = Vocabulary(alleles.is_call)
    cells = read_cells(sheet, header.last_row, names + remarks, _LABELS, vocabulary, n_remarks=len(remarks))
    panel.check_names(names, _LABELS, cells.column(0), cells.row_numbers, sheet.label)
    declared = [cell.upper().split("/") for cell in cells.column(1)]
    ids = cells.matrix(np.asarray, transposed=False, dtype=vocabulary.dtype)
    calls = list(vocabulary.ids)
    spelt = _spell_out(calls, ())
    indels = defaultdict(list)
    for marker, listed in enumerate(declared):
        if pair := _indel(listed):
            indels[pair].append(marker)
    ids = ids.astype(np.min_scalar_type(len(calls) * (len(indels) + 1)), copy=False)
    for pair, markers in indels.items():
        ids[markers] += len(spelt)
        spelt += _spell_out(calls, pair)
    found = alleles.count_alleles("HapMap", names[_LABELS:], cells.column(0), ids, spelt, declared)
    return replace(
        found,
        positions=positions.positions_of(cells.column(2), base_pairs=cells.column(3)),
        assumed=header.assumed + cells.assumed + panel.left_out(names[4:_LABELS] + remarks) + found.assumed,
    )


def _indel(listed: list[str]) -> tuple[str, ...]:
    """A marker's deletion or else its insertion, with the commonest other allele; none for a plain SNP."""
    for sign in "-+":
        if sign in listed:
            return sign, next((allele for allele in listed if allele != sign and len(allele) == 1), "+")
    return ()


def _spell_out(calls: list[str], indel: tuple[str, ...]) -> list[tuple[str, ...]]:
    """At an indel a dash is the deletion, and 0 any heterozygote with it. Elsewhere both are missing."""
    spelt = alleles.spell_out(calls, dash_is_allele="-" in indel)
    return [indel if call == "0" else found for call, found in zip(calls, spelt, strict=True)]
