"""Simulated breeders: who sees which lines as the best of a cohort."""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from recommender.arrays import Bools, Floats, Ints
from recommender.problem import standardise
from recommender.simulation.traits import DOUGH_ENERGY, FUSARIUM, PROTEIN, YIELD, SimulatedTrait

WHEAT_WEIGHTS = (1.0, 0.45, 0.35, 0.45, 0.55)
CULLING_LIMITS = {YIELD: -0.3, PROTEIN: -0.7, DOUGH_ENERGY: -0.6, FUSARIUM: -0.4}
"""The worst score that passes, in standard deviations toward the good direction."""


class Breeder(StrEnum):
    INDEX = "index"
    """Weighs the traits against each other, with an eye on the field and on families."""
    CULLING = "culling"
    """Drops whatever misses a limit on any trait, and hardly minds how far a line clears them."""
    FAMILY = "family"
    """Mostly picks within the crosses that pleased this season."""
    CHANGING = "changing"
    """Has new priorities every season, and changes them again part-way through a selection."""


@dataclass(frozen=True)
class _Habits:
    """Standard deviations of the parts of a line's appeal."""

    index: float
    limits: float
    impression: float
    family: float
    whim: float
    drift: float
    """Of each trait's weight from one season to the next."""


_HABITS = {
    Breeder.INDEX: _Habits(index=1.0, limits=0.25, impression=0.5, family=0.4, whim=0.8, drift=0.15),
    Breeder.CULLING: _Habits(index=0.15, limits=2.5, impression=0.25, family=0.15, whim=0.45, drift=0.1),
    Breeder.FAMILY: _Habits(index=0.55, limits=0.0, impression=0.4, family=1.0, whim=0.7, drift=0.15),
    Breeder.CHANGING: _Habits(index=1.0, limits=0.0, impression=0.4, family=0.3, whim=0.7, drift=0.7),
}


def choose(
    breeder: Breeder,
    traits: tuple[SimulatedTrait, ...],
    gebvs: Floats,
    impression: Floats,
    families: Ints,
    count: int,
    rng: np.random.Generator,
) -> tuple[Bools, Bools]:
    """The `count` lines of a cohort that the breeder wants at first, and those they want later on."""
    habits = _HABITS[breeder]
    merit = standardise(gebvs) * [trait.direction for trait in traits]
    misses = sum(1 - np.tanh(5 * (merit[:, trait] - limit)) for trait, limit in CULLING_LIMITS.items()) / 2
    rest = (
        habits.impression * standardise(impression[:, None])[:, 0]
        + habits.family * rng.normal(size=families.max() + 1)[families]
        + habits.whim * rng.normal(size=len(families))
        - habits.limits * misses
    )
    # Traits beyond the paper's five matter less and less.
    usual = np.r_[WHEAT_WEIGHTS, 0.4 * 0.7 ** np.arange(len(traits) - len(WHEAT_WEIGHTS))]

    def best() -> Bools:
        weights = usual + habits.drift * np.sqrt(usual) * rng.normal(size=len(usual))
        appeal = habits.index * standardise(merit @ weights[:, None])[:, 0] + rest
        chosen: Bools = (-appeal).argsort().argsort() < count
        return chosen

    first = best()
    return first, best() if breeder is Breeder.CHANGING else first
