"""Season after season of crossing, estimating and selecting."""

from dataclasses import dataclass

import numpy as np

from recommender.arrays import Bools, Calls, Floats, Ints
from recommender.genomics.doses import FULL
from recommender.simulation.breeders import Breeder, choose
from recommender.simulation.genome import Genome
from recommender.simulation.traits import CAUSAL_LOCI, DOUGH_ENERGY, Genetics, SimulatedTrait, traits_of

VARIETIES = 120
CHECKS = ("Check Alba", "Check Bruno", "Check Cora")
OUTSIDE_PARENT_SHARE = 0.4
"""Crossing to outside varieties keeps the programme's diversity up."""
MARKET_CLASSES = ("Feed", "Bread", "Premium")
MARKET_CLASS_LIMITS = (95.0, 118.0)
"""Dough energy at which the next class starts."""


@dataclass(frozen=True)
class Design:
    """The defaults are the shape of the programme in Michel et al. (2025)."""

    sizes: tuple[int, ...] = (653, 640, 883, 532, 1966)
    markers: int = 2219
    traits: int = 5
    """At least the paper's five."""
    family_size: int = 16
    selected_share: float = 0.125
    breeder: Breeder = Breeder.INDEX
    first_year: int = 2015


@dataclass(frozen=True, eq=False)
class SimulatedLines:
    """One cohort's candidates, or the check varieties. Every field has one row a line."""

    names: tuple[str, ...]
    families: tuple[str, ...]
    """Empty for a check, as are its parents."""
    parents: tuple[tuple[str, str], ...]
    market_classes: tuple[str, ...]
    calls: Calls
    gebvs: Floats
    true_values: Floats
    """Genetic values, which no breeder sees."""
    selected: Bools
    selected_later: Bools
    """The picks after a change of mind within the season; the same for a breeder who has none."""


@dataclass(frozen=True, eq=False)
class SimulatedProgramme:
    traits: tuple[SimulatedTrait, ...]
    markers: tuple[str, ...]
    chromosomes: Ints
    """(markers,) from 0."""
    centimorgans: Floats
    cohorts: dict[str, SimulatedLines]
    """By year, oldest first."""
    checks: SimulatedLines
    """Grown beside every cohort, and never candidates."""


def simulate(design: Design | None = None, seed: int = 0) -> SimulatedProgramme:
    """The same design and seed always give the same programme."""
    design = design or Design()
    nursery = _Nursery(design, np.random.default_rng(seed))
    years = enumerate(design.sizes, start=design.first_year)
    return SimulatedProgramme(
        traits=nursery.traits,
        markers=tuple(f"SNP{number:05}" for number in range(1, design.markers + 1)),
        chromosomes=nursery.chromosomes,
        centimorgans=nursery.centimorgans,
        checks=nursery.checks(),
        cohorts={str(year): nursery.season(year, size) for year, size in years},
    )


class _Nursery:
    def __init__(self, design: Design, rng: np.random.Generator) -> None:
        self._design = design
        self._rng = rng
        self.traits = traits_of(design.traits)
        loci = max(design.markers, CAUSAL_LOCI)
        self._markers = np.linspace(0, loci, design.markers, endpoint=False, dtype=int)
        self._genome = Genome(loci, rng)
        self.chromosomes = self._genome.chromosomes[self._markers]
        self.centimorgans = self._genome.centimorgans[self._markers]
        varieties = self._genome.varieties(VARIETIES)
        self._genetics = Genetics(self.traits, varieties, rng)
        self._varieties = {f"Variety {number}": line for number, line in enumerate(varieties, start=1)}
        self._elite: dict[str, Bools] = {}

    def checks(self) -> SimulatedLines:
        lines = self._genome.varieties(len(CHECKS))
        never = np.zeros(len(CHECKS), dtype=bool)
        origins = [("", ("", ""))] * len(CHECKS)
        return self._describe(CHECKS, origins, lines, self._genetics.gebvs(lines), (never, never))

    def season(self, year: int, size: int) -> SimulatedLines:
        families = self._families(size)
        crosses = [self._parents() for _ in range(families.max() + 1)]
        stock = self._varieties | self._elite
        lines = np.concatenate(
            [
                self._genome.cross(stock[mother], stock[father], count)
                for (mother, father), count in zip(crosses, np.bincount(families), strict=True)
            ]
        )
        gebvs = self._genetics.gebvs(lines)
        count = max(round(size * self._design.selected_share), 1)
        impression = self._genetics.impression(lines)
        picks = choose(self._design.breeder, self.traits, gebvs, impression, families, count, self._rng)

        names = tuple(f"SIM{year % 100:02}-{number + 1:04}" for number in range(size))
        self._elite = {names[row]: lines[row] for row in np.flatnonzero(picks[0])}
        origins = [(f"X{year % 100:02}-{family + 1:03}", crosses[family]) for family in families]
        return self._describe(names, origins, lines, gebvs, picks)

    def _families(self, size: int) -> Ints:
        """Each line's family, in order; families differ in size and none is empty."""
        shares = self._rng.dirichlet(np.full(max(size // self._design.family_size, 1), 3.0))
        counts = 1 + self._rng.multinomial(size - len(shares), shares)
        return np.repeat(np.arange(len(counts)), counts)

    def _parents(self) -> tuple[str, str]:
        pair: list[str] = []
        while len(pair) < 2:
            outside = len(self._elite) < 2 or self._rng.random() < OUTSIDE_PARENT_SHARE
            names = list(self._varieties if outside else self._elite)
            if (name := names[self._rng.integers(len(names))]) not in pair:
                pair.append(name)
        return pair[0], pair[1]

    def _describe(
        self,
        names: tuple[str, ...],
        origins: list[tuple[str, tuple[str, str]]],
        lines: Bools,
        gebvs: Floats,
        picks: tuple[Bools, Bools],
    ) -> SimulatedLines:
        classes = np.digitize(gebvs[:, DOUGH_ENERGY], MARKET_CLASS_LIMITS)
        return SimulatedLines(
            names=names,
            families=tuple(family for family, _ in origins),
            parents=tuple(parents for _, parents in origins),
            market_classes=tuple(MARKET_CLASSES[index] for index in classes),
            calls=lines.take(self._markers, axis=1).view(np.uint8) * np.uint8(FULL),
            gebvs=gebvs.round(2),
            true_values=self._genetics.true_values(lines),
            selected=picks[0],
            selected_later=picks[1],
        )
