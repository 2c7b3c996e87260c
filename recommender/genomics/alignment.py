"""Merging marker panels by marker name, with every panel counting the same allele."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from recommender.arrays import Bools, Calls, Ints
from recommender.genomics.alleles import Claims, MarkerIndex, Markers, Trust
from recommender.genomics.doses import FULL, MISSING
from recommender.genomics.duplicates import differing
from recommender.genomics.filters import slabs
from recommender.genomics.flips import find_flips

OTHER_LINE = 0.2
"""Two platforms agree on one line at a larger share of its calls than this leaves."""
_FEWEST_COMPARED = 10
_TOLERANCE = FULL // 4
"""Repeated calls that differ by more than one tetraploid dose contradict each other."""


@dataclass(frozen=True, eq=False)
class Panel:
    markers: Markers
    calls: Calls
    """(samples, markers)"""
    rows: Ints
    """(samples,) each sample's line. A line may have several samples."""


class Disagreement(NamedTuple):
    """A line whose calls in a panel are not those of the panels before it."""

    row: int
    compared: int
    differing: int

    @property
    def is_other_line(self) -> bool:
        return self.compared >= _FEWEST_COMPARED and self.differing > OTHER_LINE * self.compared


class Alignment(NamedTuple):
    """How one panel's markers met those of the panels before it."""

    shared: int = 0
    swapped: int = 0
    """Turned round because the file names the alleles the other way."""
    inferred: int = 0
    """Turned round on the evidence of the calls, where the alleles' names cannot tell."""
    overruled: int = 0
    """The calls show that the file counts another allele than it says."""
    undecided: int = 0
    """A/T and C/G markers of unknown strand that the calls cannot settle. Their calls are left out."""
    other_alleles: int = 0
    """Named like an earlier marker but with other alleles, and so markers of their own."""
    disagreements: Sequence[Disagreement] = ()

    @property
    def turned(self) -> int:
        return self.swapped + self.inferred + self.overruled


@dataclass(frozen=True, eq=False)
class Merged:
    markers: list[str]
    """In the order first met."""
    calls: Calls
    alignments: list[Alignment]


def merge(panels: Sequence[Panel], lines: int) -> Merged:
    """One table of all panels. A line's earlier calls stand, and later ones fill its gaps."""
    index = MarkerIndex()
    merged = np.empty((lines, 0), dtype=np.uint8)
    placed = np.zeros(lines, dtype=bool)
    alignments = []
    for panel in panels:
        rows, calls = consensus(panel.rows, panel.calls)
        claims = index.add(panel.markers)
        turned, undecided = _turns(merged, placed, rows, calls, claims)
        index.learn(claims, turned)
        calls = turn(calls, turned)
        if undecided.any():
            calls = np.where(undecided, np.uint8(MISSING), calls)
        in_order = np.array_equal(rows, np.arange(lines)) and len(index.names) == calls.shape[1]
        if len(panels) == 1 and in_order:
            merged, disagreements = calls, list[Disagreement]()
        else:
            if new := len(index.names) - merged.shape[1]:
                merged = np.pad(merged, ((0, 0), (0, new)), constant_values=MISSING)
            disagreements = _place(merged, placed, rows, claims.columns, calls)
        placed[rows] = True
        named, against = claims.trust == Trust.NAMED, turned != claims.swapped
        counts = (
            claims.shared,
            named & turned & ~against,
            ~named & turned & ~undecided,
            named & against,
            undecided,
        )
        shared, swapped, inferred, overruled, unsettled = (int(each.sum()) for each in counts)
        alignments.append(
            Alignment(shared, swapped, inferred, overruled, unsettled, claims.other_alleles, disagreements)
        )
    return Merged(index.names, merged, alignments)


def _turns(merged: Calls, placed: Bools, rows: Ints, calls: Calls, claims: Claims) -> tuple[Bools, Bools]:
    """The markers at which the panel counts the other allele, and those at which nothing tells."""
    turned, undecided, shared = claims.swapped.copy(), np.zeros_like(claims.shared), claims.shared
    if shared.any():
        flips = find_flips(
            merged[placed].take(claims.columns[shared], axis=1),
            turn(calls.compress(shared, axis=1), claims.swapped[shared]),
            *np.intersect1d(np.flatnonzero(placed), rows, return_indices=True)[1:],
            claims.trust[shared],
        )
        turned[shared] ^= flips.flipped
        undecided[shared] = flips.undecided
    return turned, undecided


def turn(calls: Calls, markers: Bools) -> Calls:
    """The calls with the other allele counted at these markers."""
    if not markers.any():
        return calls
    turned = np.empty_like(calls)
    # In bytes, FULL - call is call * 255 + FULL.
    factor, offset = np.where(markers, 255, 1).astype(np.uint8), np.where(markers, FULL, 0).astype(np.uint8)
    for rows in slabs(calls):
        turned[rows] = (calls[rows] * factor + offset) | ((calls[rows] == MISSING) * np.uint8(MISSING))
    return turned


def consensus(rows: Ints, calls: Calls) -> tuple[Ints, Calls]:
    """One row a line: repeated samples fill each other's gaps, and a contradiction becomes a gap."""
    distinct, first, counts = np.unique(rows, return_index=True, return_counts=True)
    if len(distinct) == len(rows):
        return rows, calls
    agreed = calls[first]
    groups = np.split(np.argsort(rows, kind="stable"), np.cumsum(counts)[:-1])
    for line in np.flatnonzero(counts > 1):
        repeats = calls[groups[line]]
        known = repeats != MISSING
        mean = np.rint((repeats * known).sum(axis=0) / np.maximum(known.sum(axis=0), 1))
        spread = (repeats * known).max(axis=0).astype(int) - repeats.min(axis=0)
        agreed[line] = np.where(known.any(axis=0) & (spread <= _TOLERANCE), mean, MISSING)
    return distinct, agreed


def _place(merged: Calls, placed: Bools, rows: Ints, columns: Ints, calls: Calls) -> list[Disagreement]:
    """Fill the lines' gaps, except from a sample that cannot be its line."""
    in_order = np.array_equal(columns, np.arange(merged.shape[1]))
    found = []
    for part in slabs(calls):
        cells = rows[part] if in_order else np.ix_(rows[part], columns)
        if not placed[rows[part]].any():
            merged[cells] = calls[part]
            continue
        held = merged[cells]
        counts = (each.tolist() for each in (rows[part], *differing(held, calls[part])))
        lines = list(map(Disagreement, *counts))
        fits = np.array([not line.is_other_line for line in lines])
        merged[cells] = np.where((held == MISSING) & fits[:, None], calls[part], held)
        found += [line for line in lines if line.differing]
    return found
