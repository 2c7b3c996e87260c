"""Which markers of two panels are the same, and what their alleles' names say about the allele counted."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from recommender.arrays import Bools, Ints

Alleles = tuple[str, str]
"""The counted allele and the other, each "" where unknown."""

_COMPLEMENT = str.maketrans("ACGT", "TGCA")
_BASES = re.compile(r"[ACGT]*")
_COPY = re.compile(r" \(\d+\)$")
"""Readers number the markers that share a name, as the alleles of a split site do."""
_STRAY = 0.02
_PLACEHOLDERS = 0.2
"""Where a larger share of markers has other alleles, a script has made the alleles up."""


class Markers(NamedTuple):
    names: list[str]
    counted: list[str]
    other: list[str]


class Trust(IntEnum):
    """How far the names of a marker's alleles say which one a panel counts."""

    UNNAMED = 0
    STRAND_UNKNOWN = 1
    """A/T or C/G, in files that are not read off one strand."""
    NAMED = 2


@dataclass(frozen=True, eq=False)
class Claims:
    """A panel against those before it. Each array has one item a marker."""

    columns: Ints
    shared: Bools
    swapped: Bools
    trust: Ints
    alleles: list[Alleles]
    """On the strand of the earlier panels, where that is known."""
    other_alleles: int
    """How many markers have an earlier one's name but not its alleles."""


class MarkerIndex:
    """The markers of the panels so far, in the order first met."""

    def __init__(self) -> None:
        self.names: list[str] = []
        self._alleles: list[Alleles] = []

    def add(self, markers: Markers) -> Claims:
        """Give each marker a column. Follow it with `learn`."""
        alleles, count = _alleles(markers), len(self.names)
        if not count:
            self.names += markers.names
            self._alleles += alleles
            no = np.zeros(len(alleles), dtype=bool)
            return Claims(np.arange(len(no)), no, no, np.zeros(len(no), dtype=int), alleles, 0)
        namesakes = self._namesakes(markers.names)
        alone = [
            (self._alleles[each[0]], pair)
            for each, pair in zip(namesakes, alleles, strict=True)
            if len(each) == 1
        ]
        if sum(_conflict(*pairs) for pairs in alone) > max(_PLACEHOLDERS * len(alone), 10):
            alleles = [("", "")] * len(alleles)

        columns, taken, names, other_alleles = [], set(), set(self.names), 0
        for name, pair, candidates in zip(markers.names, alleles, namesakes, strict=True):
            free = [column for column in candidates if column not in taken]
            column = next(
                (each for each in free if not _conflict(self._alleles[each], pair)), len(self.names)
            )
            if column == len(self.names):
                other_alleles += bool(free)
                self.names.append(_numbered(name, names))
                self._alleles.append(pair)
                names.add(self.names[-1])
            columns.append(column)
            taken.add(column)
        return self._claims(np.array(columns), count, alleles, other_alleles)

    def learn(self, claims: Claims, turned: Bools) -> None:
        """Note the alleles that this panel is the first to show."""
        for at in np.flatnonzero(claims.shared).tolist():
            known = self._alleles[claims.columns[at]]
            if not all(known):
                counted, other = claims.alleles[at]
                pair = (other, counted) if turned[at] else (counted, other)
                if not any(known) or _sign(known, pair) > 0:
                    self._alleles[claims.columns[at]] = known[0] or pair[0], known[1] or pair[1]

    def _namesakes(self, names: list[str]) -> list[list[int]]:
        """For each name, the columns that may be its marker, the one of just that name first."""
        sites = defaultdict(list)
        for column, name in enumerate(self.names):
            sites[_site(name)].append(column)
        same = respelt({_site(name) for name in names}, sites)
        found = []
        for name in names:
            columns = sites.get(same.get(site := _site(name), site), [])
            found.append(sorted(columns, key=lambda at: self.names[at] != name) if columns[1:] else columns)
        return found

    def _claims(self, columns: Ints, count: int, alleles: list[Alleles], other_alleles: int) -> Claims:
        shared = columns < count
        known = [self._alleles[column] for column in columns.tolist()]
        direct, opposite = np.array(list(map(_signs, known, alleles))).T * shared
        on_same, on_other = (direct != 0) & (opposite == 0), (direct == 0) & (opposite != 0)
        # The markers that fit on one strand alone show which strand the others are on.
        whole = np.array([all(ours) and all(theirs) for ours, theirs in zip(known, alleles, strict=True)])
        same, other = int((on_same & whole).sum()), int((on_other & whole).sum())
        reversed_ = on_other | (~on_same & (other > same))
        mixed = min(same, other) > _STRAY * (same + other) or 0 < other < 1 / _STRAY
        signs = np.where(reversed_, opposite, direct)
        trust = np.select(
            [signs == 0, (direct * opposite < 0) & mixed], [Trust.UNNAMED, Trust.STRAND_UNKNOWN], Trust.NAMED
        )
        alleles = [_complement(pair) if turn else pair for pair, turn in zip(alleles, reversed_, strict=True)]
        return Claims(columns, shared, signs < 0, trust, alleles, other_alleles)


def respelt(names: Collection[str], known: Collection[str]) -> dict[str, str]:
    """The known name of each marker that R has renamed: AX.12 is AX-12, if no other name is like either."""
    new = _by_plain_name(name for name in names if name not in known)
    earlier = _by_plain_name(name for name in known if name not in names) if new else {}
    return {new[key][0]: earlier[key][0] for key in new if len(new[key]) == len(earlier.get(key, ())) == 1}


def _site(name: str) -> str:
    return _COPY.sub("", name) if name[-1:] == ")" else name


def _numbered(name: str, taken: set[str]) -> str:
    copy, numbered = 1, name
    while numbered in taken:
        copy += 1
        numbered = f"{_site(name)} ({copy})"
    return numbered


def _by_plain_name(names: Iterable[str]) -> dict[str, list[str]]:
    """R turns punctuation into points, and puts an X before a digit."""
    groups: dict[str, list[str]] = {}
    for name in names:
        groups.setdefault(re.sub(r"^x(?=\d)", "", re.sub(r"\W", ".", name.casefold())), []).append(name)
    return groups


def _alleles(markers: Markers) -> list[Alleles]:
    pairs = [
        (counted.upper(), other.upper())
        for counted, other in zip(markers.counted, markers.other, strict=True)
    ]
    if {allele for pair in pairs for allele in pair} - {"", "A"} == {"B"}:
        # In A/B coding, A is not adenine.
        return [(counted.lower(), other.lower()) for counted, other in pairs]
    return pairs


def _complement(pair: Alleles) -> Alleles:
    """Only bases have another strand."""
    counted, other = (allele[::-1].translate(_COMPLEMENT) for allele in pair)
    return (counted, other) if _BASES.fullmatch("".join(pair)) else pair


@lru_cache(4096)
def _signs(known: Alleles, new: Alleles) -> tuple[int, int]:
    """If both are on one strand, and if not."""
    return _sign(known, new), _sign(known, _complement(new))


def _sign(known: Alleles, new: Alleles) -> int:
    """+1 where `new` counts the allele counted so far, -1 where the other, 0 where names cannot tell."""
    seen = {*known, *new} - {""}
    if not any(known) or not any(new) or len(seen) > 2:
        return 0
    for sign, pair in ((1, new), (-1, new[::-1])):
        if any(allele and allele == theirs for allele, theirs in zip(pair, known, strict=True)):
            return sign
    if seen <= set("ACGT"):
        # Each file shows one allele, and they differ: so they are the marker's two.
        return -1 if bool(known[0]) == bool(new[0]) else 1
    return 0


@lru_cache(4096)
def _conflict(known: Alleles, new: Alleles) -> bool:
    """Whether both name two sequences, and these are not the same two on either strand."""
    return (
        all((*known, *new)) and bool(_BASES.fullmatch("".join(known + new))) and not any(_signs(known, new))
    )
