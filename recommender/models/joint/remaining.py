"""How many of the unreviewed lines the breeder would accept."""

import numpy as np
from scipy.special import gammainc

from recommender.arrays import Floats, Ints
from recommender.models.explainer import LinesLeft
from recommender.models.joint.mixture import Mixture
from recommender.models.joint.rounds import RoundPosterior
from recommender.problem import Answers

RANGE = (0.1, 0.9)
FEWEST_ANSWERS, FEWEST_REJECTS = 10, 3
"""Until the decisions have shown where the bar lies, the count would only repeat the target."""


def lines_left(mixture: Mixture, answers: Answers, unreviewed: Ints) -> LinesLeft:
    accepts = sum(answer.accepted for answer in answers)
    supported = len(answers) >= FEWEST_ANSWERS and 0 < accepts <= len(answers) - FEWEST_REJECTS
    if not len(unreviewed):
        return LinesLeft(0.0, 0, 0, supported)
    means, variances = np.array([_count(each, unreviewed) for each in mixture.posteriors]).T
    # A gamma has the skew of a small count. Each whole number stands for the unit interval above it.
    rates, counts = (means + 0.5) / variances, np.arange(1, len(unreviewed) + 1)[:, None]
    at_most = gammainc((means + 0.5) * rates, counts * rates) @ mixture.weights
    low, high = np.searchsorted(at_most, RANGE).tolist()
    return LinesLeft(float(means @ mixture.weights), low, high, supported)


def _count(current: RoundPosterior, unreviewed: Ints) -> tuple[float, float]:
    """Its mean and variance: that of independent lines, plus what shared weights and families add."""
    lines, posterior = current.lines, current.posterior
    margin, chance = current.margin[unreviewed], current.index[unreviewed]
    # How fast each line's chance moves with its appeal.
    pull: Floats = np.zeros(len(lines.families), dtype=np.float32)
    pull[unreviewed] = np.exp(-0.5 * margin**2) / np.sqrt(2 * np.pi) / current.spread[unreviewed]
    family_pull = np.bincount(lines.families, pull, lines.family_count + 1).astype(np.float32)
    weight_pull = pull @ lines.features - family_pull @ posterior.family_slope
    shared = weight_pull @ posterior.covariance @ weight_pull + family_pull**2 @ posterior.family_variance
    with_itself = pull**2 @ (current.weight_variance + posterior.family_variance[lines.families])
    return float(chance.sum()), float(chance @ (1 - chance)) + max(float(shared - with_itself), 1e-6)
