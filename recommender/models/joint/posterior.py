"""A Gaussian posterior of one cohort's effects, in a form that never grows with lines squared.

A line's appeal is features @ weights + its family's effect. Given the weights, family effects are
independent, so they are kept as regressions on the weights rather than in the covariance matrix:

    weights ~ N(mean, covariance)
    effect of family f | weights ~ N(family_mean[f] - family_slope[f] @ weights, family_variance[f])
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.linalg.blas import dger

from recommender.arrays import Floats
from recommender.models.joint.lines import Lines
from recommender.models.probit import evidence, log_chance


@dataclass(eq=False)
class Posterior:
    mean: Floats
    covariance: Floats
    family_mean: Floats
    family_slope: Floats
    """(families, features) float32."""
    family_variance: Floats

    def copy(self) -> "Posterior":
        return Posterior(*(array.copy() for array in vars(self).values()))

    def family_effects(self) -> Floats:
        effects: Floats = self.family_mean - self.family_slope @ self.mean.astype(np.float32)
        return effects

    def appeal(self, lines: Lines) -> Floats:
        """(lines,) the expected appeal."""
        appeal: Floats = lines.features @ self.mean.astype(np.float32) + self.family_effects()[lines.families]
        return appeal

    def weight_variance(self, lines: Lines) -> Floats:
        """(lines,) the variance of the appeal that comes from the weights. The family's own adds to it."""
        within = lines.features - self.family_slope[lines.families]
        posterior_variance: Floats = np.einsum(
            "ij,ij->i", within @ self.covariance.astype(np.float32), within
        )
        return np.maximum(posterior_variance, 0, dtype=float)

    def noise(self, lines: Lines) -> Floats:
        """(lines,) the variance of what the model cannot see: 1, plus the effects of missing data.

        Without the latter, lines with more data would reach higher probabilities for that reason alone.
        """
        noise: Floats = 1 + lines.unknown @ (
            lines.source_variances @ (self.mean**2 + self.covariance.diagonal())
        )
        return noise

    def observe(self, features: Floats, family: int, sign: Floats, noise: Floats | float) -> float:
        """Take in one more answer by a rank-one update, and give the log of the chance that it had."""
        within = features - self.family_slope[family].astype(float)
        reach = self.covariance @ within
        posterior_variance, family_variance = within @ reach, self.family_variance[family]
        appeal = within @ self.mean + self.family_mean[family]
        precision, shift = evidence(sign, appeal, posterior_variance + family_variance, noise)

        damping = 1 / (1 + precision * (posterior_variance + family_variance))
        self.mean += reach * (shift - precision * appeal) * damping
        # The transpose of a symmetric C-ordered matrix is the Fortran-ordered one that BLAS updates in place.
        self.covariance = dger(-precision * damping, reach, reach, a=self.covariance.T, overwrite_a=True).T
        narrowed = family_variance / (1 + precision * family_variance)
        self.family_mean[family] += narrowed * (shift - precision * self.family_mean[family])
        self.family_slope[family] += narrowed * precision * within
        self.family_variance[family] = narrowed
        return float(log_chance(sign, appeal, posterior_variance + family_variance + noise))

    def widened(self, width: int) -> "Posterior":
        """With further features, whose weights are known to be 0."""
        more = (0, width - len(self.mean))
        return replace(
            self,
            mean=np.pad(self.mean, more),
            covariance=np.pad(self.covariance, more),
            family_slope=np.pad(self.family_slope, ((0, 0), more)),
        )
