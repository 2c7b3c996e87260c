"""What one accept or reject says about a line's appeal, as a Gaussian (expectation propagation)."""

import numpy as np
from scipy.special import log_ndtr

from recommender.arrays import Floats


def evidence(
    signs: Floats, mean: Floats, variance: Floats, noise: Floats | float = 1
) -> tuple[Floats, Floats]:
    """Precision and precision times mean of the Gaussian that moves a posterior as the answer does.

    The line is accepted (sign +1) if its appeal, believed to be N(mean, variance), plus `noise` exceeds 0.
    """
    spread = np.sqrt(variance + noise)
    margin = signs * mean / spread
    hazard = np.exp(-0.5 * margin**2 - 0.5 * np.log(2 * np.pi) - log_ndtr(margin))
    slope = signs * hazard / spread
    curvature = hazard * (margin + hazard) / spread**2
    gain = 1 / (1 - variance * curvature)
    return curvature * gain, (slope + mean * curvature) * gain


def log_chance(signs: Floats, mean: Floats, variance: Floats) -> Floats:
    """Of these answers, where appeal plus noise is N(mean, variance)."""
    chance: Floats = log_ndtr(signs * mean / np.sqrt(variance))
    return chance
