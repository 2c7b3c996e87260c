"""How many of the unreviewed lines the breeder would accept."""

import numpy as np
from scipy.special import gammaincinv, ndtr

from recommender.arrays import Floats, Ints
from recommender.models.explainer import LinesLeft
from recommender.models.joint.lines import Lines
from recommender.models.joint.rounds import RoundPosterior

RANGE = (0.1, 0.9)


def lines_left(lines: Lines, current: RoundPosterior, margin: Floats, unreviewed: Ints) -> LinesLeft:
    """The count's variance is that of independent lines, plus what shared weights and families add to it."""
    if not len(unreviewed):
        return LinesLeft(0.0, 0, 0)
    posterior, margin = current.posterior, margin[unreviewed]
    chance = ndtr(margin)
    # How fast each line's chance moves with its appeal.
    pull = np.zeros(len(lines.families), dtype=np.float32)
    pull[unreviewed] = np.exp(-0.5 * margin**2) / np.sqrt(2 * np.pi) / current.spread[unreviewed]
    family_pull = np.bincount(lines.families, pull, lines.family_count).astype(np.float32)
    weight_pull = pull @ lines.features - family_pull @ posterior.family_slope
    shared = weight_pull @ posterior.covariance @ weight_pull + family_pull**2 @ posterior.family_variance
    with_itself = pull**2 @ (current.weight_variance + posterior.family_variance[lines.families])
    variance = chance @ (1 - chance) + max(shared - with_itself, 1e-6)

    # A gamma has the skew of a small count. Each whole number stands for the unit interval above it.
    mean = chance.sum() + 0.5
    low, high = np.minimum(gammaincinv(mean**2 / variance, RANGE) * variance / mean, len(unreviewed))
    return LinesLeft(float(chance.sum()), int(low), int(high))
