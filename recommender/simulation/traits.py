"""The simulated traits and their genetics."""

from dataclasses import dataclass

import numpy as np

from recommender.arrays import Bools, Floats

CAUSAL_LOCI = 300
GEBV_ACCURACY = 0.75
YIELD_PROTEIN_CORRELATION = -0.5
PROTEIN_DOUGH_CORRELATION = 0.4


@dataclass(frozen=True)
class SimulatedTrait:
    name: str
    unit: str
    direction: int
    mean: float
    spread: float
    """Genetic standard deviation among unrelated varieties."""


WHEAT_TRAITS = (
    SimulatedTrait("Grain yield", "dt/ha", 1, 82.0, 4.5),
    SimulatedTrait("Protein", "%", 1, 13.4, 0.7),
    SimulatedTrait("Protein yield", "dt/ha", 1, 11.0, 0.6),
    SimulatedTrait("Dough energy", "cm²", 1, 105.0, 16.0),
    SimulatedTrait("Fusarium", "1-9", -1, 5.2, 0.7),
)
YIELD, PROTEIN, PROTEIN_YIELD, DOUGH_ENERGY, FUSARIUM = range(len(WHEAT_TRAITS))


def traits_of(count: int) -> tuple[SimulatedTrait, ...]:
    """The paper's five traits, and numbered ones beyond them."""
    further = (
        SimulatedTrait(f"Trait {i + 1}", "", (-1) ** i, 100.0, 10.0) for i in range(len(WHEAT_TRAITS), count)
    )
    return (*WHEAT_TRAITS, *further)


class Genetics:
    """Additive effects on each trait and on the field impression, which no data file records."""

    def __init__(
        self, traits: tuple[SimulatedTrait, ...], varieties: Bools, rng: np.random.Generator
    ) -> None:
        self._traits = traits
        self._rng = rng
        self._loci = rng.permutation(varieties.shape[1])[:CAUSAL_LOCI]
        self._centre = varieties[:, self._loci].mean(axis=0)
        self._effects = self._draw_effects(varieties)
        self._errors = self._draw_effects(varieties)

    def true_values(self, lines: Bools) -> Floats:
        """(lines, traits) in the traits' units."""
        return self._in_units(self._sum(lines, self._effects))

    def gebvs(self, lines: Bools) -> Floats:
        """(lines, traits) shrunken estimates, whose errors relatives partly share."""
        shared = self._sum(lines, self._errors)
        errors = (shared + self._rng.normal(size=shared.shape)) / np.sqrt(2)
        signal = GEBV_ACCURACY * self._sum(lines, self._effects)
        return self._in_units(GEBV_ACCURACY * (signal + np.sqrt(1 - GEBV_ACCURACY**2) * errors))

    def impression(self, lines: Bools) -> Floats:
        """(lines,) how the plants look in the field, in standard deviations."""
        return self._sum(lines, self._effects)[:, -1]

    def _sum(self, lines: Bools, effects: Floats) -> Floats:
        values: Floats = (lines[:, self._loci] - self._centre) @ effects
        return values

    def _draw_effects(self, varieties: Bools) -> Floats:
        effects = self._rng.normal(size=(len(self._loci), len(self._traits) + 1))
        for trait, cause, correlation in (
            (PROTEIN, YIELD, YIELD_PROTEIN_CORRELATION),
            (DOUGH_ENERGY, PROTEIN, PROTEIN_DOUGH_CORRELATION),
        ):
            own = np.sqrt(1 - correlation**2) * effects[:, trait]
            effects[:, trait] = correlation * effects[:, cause] + own
        scaled: Floats = effects / self._sum(varieties, effects).std(axis=0)
        return scaled

    def _in_units(self, scores: Floats) -> Floats:
        means, spreads = np.array([(trait.mean, trait.spread) for trait in self._traits]).T
        values: Floats = means + spreads * scores[:, :-1]
        values[:, PROTEIN_YIELD] = values[:, YIELD] * values[:, PROTEIN] / 100
        return values
