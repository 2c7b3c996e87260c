"""The variances of the groups of effects, and how answers move them (MacKay's fixed-point rule)."""

from dataclasses import dataclass

import numpy as np

from recommender.arrays import Floats, Ints


@dataclass(frozen=True, eq=False)
class Variances:
    """Of the effects in each group of features."""

    lasting: Floats
    seasonal: Floats
    family: float


@dataclass(frozen=True, eq=False)
class Firmness:
    """How many exactly known effects the expected variances are worth.

    The groups of one part, such as the traits' slopes, may all prove larger than expected, or one alone.
    """

    parts: Ints
    """(groups,) the part of each."""
    together: Floats
    """(parts,)"""
    alone: Floats
    """(groups,)"""
    family: float

    def step(self, expected: Floats, squares: Floats, pinned: Floats) -> tuple[Floats, float]:
        """The groups' variances, and the log of how much less likely they were beforehand than `expected`.

        Each group's effects have this sum of `squares`, and so many of them are `pinned` down by answers.
        """
        size = len(self.together)
        # A group that stands out from its part has less say in what the others are like.
        say = self.alone / (self.alone + pinned)
        ratios = (np.bincount(self.parts, say * squares / expected, size) + self.together) / (
            np.bincount(self.parts, say * pinned, size) + self.together
        )
        usual = ratios[self.parts] * expected
        learnt = (squares + self.alone * usual) / (pinned + self.alone)
        return learnt, surprise(self.together, ratios) + surprise(self.alone, learnt / usual)


def surprise(firmness: Floats | float, ratios: Floats | float) -> float:
    """Minus the log prior of variances that are `ratios` times their expected values."""
    return float(np.sum(firmness * (1 / ratios - 1 + np.log(ratios))) / 2)
