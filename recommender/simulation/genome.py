"""Inbred genomes. A line is one row of booleans: whether it carries the counted allele at each locus."""

import numpy as np

from recommender.arrays import Bools, Floats, Ints

CHROMOSOMES = 21
MORGANS_PER_CHROMOSOME = 1.5
ANCESTORS = 24


class Genome:
    def __init__(self, loci: int, rng: np.random.Generator) -> None:
        self._rng = rng
        self.chromosomes: Ints = np.arange(loci) * CHROMOSOMES // max(loci, 1)
        self._morgans_per_locus = CHROMOSOMES * MORGANS_PER_CHROMOSOME / max(loci, 1)
        self.centimorgans: Floats = (
            100
            * self._morgans_per_locus
            * (np.arange(loci) - np.searchsorted(self.chromosomes, self.chromosomes))
        )
        self._ancestors = rng.random((ANCESTORS, loci)) < rng.uniform(0.25, 0.75, loci)

    def varieties(self, count: int) -> Bools:
        """Unrelated lines, as mosaics of a few ancestors, so that neighbouring loci are associated."""
        segments = self._crossovers(count, generations=4).cumsum(axis=1)
        sources = self._rng.integers(ANCESTORS, size=(count, segments.max() + 1))
        ancestors = np.take_along_axis(sources, segments, axis=1)
        return np.take_along_axis(self._ancestors, ancestors, axis=0)

    def cross(self, mother: Bools, father: Bools, count: int) -> Bools:
        """Doubled haploids from the F1 of two inbred parents."""
        return np.where(np.logical_xor.accumulate(self._crossovers(count), axis=1), mother, father)

    def _crossovers(self, count: int, generations: int = 1) -> Bools:
        chance: Floats = np.where(
            np.diff(self.chromosomes, prepend=-1) > 0,
            0.5,
            (1 - np.exp(-2 * generations * self._morgans_per_locus)) / 2,  # Haldane's map function
        )
        return self._rng.random((count, len(chance)), dtype=np.float32) < chance.astype(np.float32)
