"""What crosses are predicted from."""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from recommender.arrays import Calls, Floats, Ints
from recommender.genomics.doses import FULL

_MOST_HETEROZYGOUS_INBRED = 0.5
"""As a share of the heterozygosity that random mating would give. An F2 plant has this much."""


class Progeny(StrEnum):
    DH = "dh"
    """Doubled haploids from the F1."""
    RIL = "ril"
    """Inbred lines, selfed from the F1 until they are fixed."""
    F1 = "f1"
    """The F1 plants themselves, as clones or hybrids."""


@dataclass(frozen=True, eq=False)
class CrossingLines:
    """The parents, and the other lines from which marker effects and linkage are learnt."""

    values: Floats
    """(lines, traits) as the breeder sees them, with NaN in the gaps."""
    calls: Calls | None = None
    """(genotyped lines, markers) without gaps."""
    genotypes: Ints | None = None
    """(lines,) each line's row in `calls`, or -1. None if the rows are the same."""
    ploidy: int = 2
    chromosomes: Ints | None = None
    """(markers,) a code for each, or -1."""
    centimorgans: Floats | None = None
    """(markers,) NaN where unknown."""
    base_pairs: Floats | None = None
    families: Ints | None = None
    """(lines,) a code for each, or -1."""
    pedigree: Ints | None = None
    """(lines + further ancestors, 2) the rows of the female and the male, or -1."""

    @property
    def call_rows(self) -> Ints:
        """(lines,) each line's row in `calls`, or -1."""
        if self.calls is None or not self.calls.size:
            return np.full(len(self.values), -1)
        return np.arange(len(self.values)) if self.genotypes is None else self.genotypes


def evenly(items: Ints, most: int) -> Ints:
    """All the items, or `most` of them at even steps."""
    return items if len(items) <= most else items[np.linspace(0, len(items) - 1, most).round().astype(int)]


def heterozygosity(doses: Floats, ploidy: int) -> Floats:
    """Of each signed dose: 0 for a homozygote, 1 with both alleles alike in number.

    Imputed calls are rounded first, so that doubt about a call does not pass for a second allele.
    """
    whole: Floats = np.rint((doses + 1) * (ploidy / 2)) * (2 / ploidy) - 1
    return 1 - whole**2


def are_inbred(lines: CrossingLines) -> bool | None:
    """None where no markers tell."""
    rows = lines.call_rows[lines.call_rows >= 0]
    if lines.calls is None or not len(rows):
        return False if lines.ploidy > 2 else None
    markers = evenly(np.arange(lines.calls.shape[1]), 1000)
    doses = lines.calls[np.ix_(evenly(rows, 500), markers)] * (2 / FULL) - 1
    expected = np.mean(1 - doses.mean(axis=0) ** 2) * (1 - 1 / lines.ploidy)
    return bool(heterozygosity(doses, lines.ploidy).mean() <= _MOST_HETEROZYGOUS_INBRED * expected)


def usual_progeny(lines: CrossingLines) -> Progeny:
    return Progeny.F1 if are_inbred(lines) is False else Progeny.DH
