"""How closely markers are inherited together: from a map, from physical positions, or from the calls."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from recommender.arrays import Bools, Calls, Floats, Ints
from recommender.crossing.unmapped import groups_from_calls, unit_columns

CHROMOSOME_CENTIMORGANS = 150
"""The length taken for each chromosome where only physical positions are known."""
_LEAST_PLACED = 0.3
"""With a smaller share of the markers placed, the positions are not used."""
_LOOSE_TOGETHER = 200


class LinkageSource(StrEnum):
    MAP = "map"
    POSITIONS = "positions"
    FAMILIES = "families"
    """Markers that segregate together within families."""
    LINES = "lines"
    """Markers that are correlated among all the lines."""


@dataclass(frozen=True, eq=False)
class LinkageGroup:
    markers: Ints
    correlation: Floats
    """(markers, markers) in one gamete: 1 - 2c, with c the recombination fraction."""


@dataclass(frozen=True, eq=False)
class Linkage:
    source: LinkageSource
    groups: list[LinkageGroup]
    """Every marker is in one. Groups are inherited independently."""
    unplaced: int = 0
    """Markers that a map or positions left out. Each stands with the placed marker that it is most like."""


def find_linkage(
    calls: Calls, families: Ints, chromosomes: Ints, centimorgans: Floats, base_pairs: Floats
) -> Linkage:
    """`calls` is (lines, markers). An unknown family or chromosome is -1, and an unknown position NaN."""
    for source, positions in (
        (LinkageSource.MAP, _filled_from(base_pairs, centimorgans, chromosomes)),
        (LinkageSource.POSITIONS, _stretched(base_pairs, chromosomes)),
    ):
        placed = (chromosomes >= 0) & ~np.isnan(positions)
        # Formats with a column for the genetic position fill it with zeros when there is no map.
        if placed.mean() >= _LEAST_PLACED and np.ptp(positions[placed]) > 0:
            beside = _most_alike(calls, placed, chromosomes)
            on = np.where(beside >= 0, chromosomes[beside], -1)
            groups = [_along(markers, positions[beside[markers]]) for markers in _by_chromosome(on)]
            return Linkage(source, [*groups, *_independent(np.flatnonzero(on < 0))], int(np.sum(~placed)))
    within_families, found = groups_from_calls(calls, families)
    source = LinkageSource.FAMILIES if within_families else LinkageSource.LINES
    return Linkage(source, [LinkageGroup(*group) for group in found])


def _by_chromosome(chromosomes: Ints) -> Iterator[Ints]:
    for chromosome in np.unique(chromosomes[chromosomes >= 0]):
        yield np.flatnonzero(chromosomes == chromosome)


def _along(markers: Ints, centimorgans: Floats) -> LinkageGroup:
    """By Haldane's map function."""
    distances = np.abs(centimorgans[:, None] - centimorgans) / 100
    return LinkageGroup(markers, np.exp(-2 * distances).astype(np.float32))


def _independent(markers: Ints) -> Iterator[LinkageGroup]:
    for start in range(0, len(markers), _LOOSE_TOGETHER):
        some = markers[start : start + _LOOSE_TOGETHER]
        yield LinkageGroup(some, np.eye(len(some), dtype=np.float32))


def _filled_from(base_pairs: Floats, centimorgans: Floats, chromosomes: Ints) -> Floats:
    """The map, with the markers that have only a physical position put between their mapped neighbours."""
    filled = centimorgans.copy()
    for markers in _by_chromosome(chromosomes):
        markers = markers[~np.isnan(base_pairs[markers])]
        markers = markers[np.argsort(base_pairs[markers], kind="stable")]
        mapped = ~np.isnan(centimorgans[markers])
        if mapped.sum() > 1:
            known, wanted = markers[mapped], markers[~mapped]
            filled[wanted] = np.interp(base_pairs[wanted], base_pairs[known], centimorgans[known])
    return filled


def _stretched(base_pairs: Floats, chromosomes: Ints) -> Floats:
    """Centimorgans from physical positions."""
    positions = np.full(len(base_pairs), np.nan)
    for markers in _by_chromosome(chromosomes):
        markers = markers[~np.isnan(base_pairs[markers])]
        if len(markers):
            along = base_pairs[markers] - base_pairs[markers].min()
            positions[markers] = CHROMOSOME_CENTIMORGANS * along / (along.max() or 1)
    return positions


def _most_alike(calls: Calls, placed: Bools, chromosomes: Ints) -> Ints:
    """For each marker, itself if it is placed; else the placed one that it follows beyond chance, or -1."""
    beside = np.where(placed, np.arange(len(placed)), -1)
    if not placed.all():
        doses = unit_columns(calls)
        likeness = np.square(doses[:, ~placed].T @ doses[:, placed])
        stated = chromosomes[~placed, None]
        likeness[(stated >= 0) & (stated != chromosomes[placed])] = 0
        linked = likeness.max(axis=1) * len(doses) > 2 * np.log(placed.sum()) + 4
        beside[~placed] = np.where(linked, np.flatnonzero(placed)[likeness.argmax(axis=1)], -1)
    return beside
