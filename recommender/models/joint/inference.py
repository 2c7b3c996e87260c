"""Fits the model to the answers of one or many cohorts, and learns its variances from them.

    weights of cohort c = lasting weights + deviation of c,    deviation ~ N(0, seasonal variances)

Answers enter by parallel expectation propagation. Between its sweeps the variances take one step of
MacKay's fixed-point rule toward the mode of their marginal posterior. Each cohort's families and then its
deviation are integrated out on their own, so a sweep costs lines x features^2 + cohorts x features^3.
"""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from recommender.algebra import inverse
from recommender.arrays import Floats, Ints
from recommender.models.joint.lines import Lines
from recommender.models.joint.posterior import Posterior
from recommender.models.probit import evidence

DAMPING = 0.85


@dataclass(frozen=True, eq=False)
class Variances:
    """Of the effects in each group of features."""

    lasting: Floats
    seasonal: Floats
    family: float


@dataclass(frozen=True, eq=False)
class Prior:
    groups: Ints
    """(features,) the group of each."""
    variances: Variances
    firmness: Floats
    """(groups,) how many exactly known effects the prior variances are worth."""
    family_firmness: float
    mean: Floats
    """(features,) of the lasting weights."""
    covariance: Floats | None = None
    """Of the lasting weights, if earlier cohorts have settled it; otherwise their variances are learnt."""


@dataclass(frozen=True, eq=False)
class Fit:
    variances: Variances
    mean: Floats
    covariance: Floats
    """Of the lasting weights."""
    posteriors: list[Posterior]


def fit(cohorts: list[tuple[Lines, Floats]], prior: Prior, sweeps: int) -> Fit:
    """`cohorts` pairs the answered lines of each cohort with their signs, +1 for an accept."""
    seasons = [_CohortFit(lines, signs, prior) for lines, signs in cohorts]
    variances = prior.variances
    settled = None if prior.covariance is None else inverse(prior.covariance)
    for sweep in range(sweeps):
        precision = np.diag(1 / variances.lasting[prior.groups]) if settled is None else settled.copy()
        shift = precision @ prior.mean
        for season in seasons:
            season.add_message(precision, shift, variances)
        covariance = inverse(precision)
        mean = covariance @ shift
        for season in seasons:
            season.absorb(mean, covariance)
        if sweep < sweeps - 1:
            variances = _relearn(prior, variances, mean, covariance, seasons)
    return Fit(variances, mean, covariance, [season.posterior for season in seasons])


class _CohortFit:
    """One cohort's Gaussian stand-ins for its answers, and what follows from them."""

    def __init__(self, lines: Lines, signs: Floats, prior: Prior) -> None:
        self._lines, self._signs, self._groups = lines, signs, prior.groups
        guess = lines.features @ prior.mean
        self._precision, self._shift = evidence(signs, guess, np.full_like(guess, 0.5), np.ones_like(guess))

    def add_message(self, precision: Floats, shift: Floats, variances: Variances) -> None:
        """Add what this cohort says about the lasting weights to their precision and shift."""
        lines, count = self._lines, self._lines.family_count
        rows = np.arange(len(lines.families))
        members = csr_array((self._precision.astype(np.float32), (lines.families, rows)), (count, len(rows)))
        totals = members @ lines.features
        family_variance = 1 / (1 / variances.family + np.bincount(lines.families, self._precision, count))
        family_mean = np.bincount(lines.families, self._shift, count).astype(float) * family_variance
        slope = totals * family_variance[:, None].astype(np.float32)
        self._families: tuple[Floats, Floats, Floats] = family_mean, slope, family_variance

        # Sums of squares about the family's share stay positive definite in single precision.
        within = lines.features - slope[lines.families]
        within *= np.sqrt(self._precision)[:, None].astype(np.float32)
        answered = slope[np.unique(lines.families)]
        own = (within.T @ within).astype(float) + (answered.T @ answered) / variances.family
        own_shift = (self._shift - self._precision * family_mean[lines.families]) @ lines.features

        tightness = 1 / variances.seasonal[self._groups]
        own[np.diag_indices_from(own)] += tightness
        self._given_lasting = inverse(own)
        self._own_mean = self._given_lasting @ own_shift
        self._carry = self._given_lasting * tightness
        precision -= tightness[:, None] * self._carry
        precision[np.diag_indices_from(precision)] += tightness
        shift += tightness * self._own_mean

    def absorb(self, mean: Floats, covariance: Floats) -> None:
        """Given the lasting weights, work out this cohort's posterior and renew its stand-ins."""
        carried = self._carry @ covariance
        self.posterior = posterior = Posterior(
            self._own_mean + self._carry @ mean,
            self._given_lasting + carried @ self._carry.T,
            *self._families,
        )
        self.deviation: Floats = posterior.mean - mean
        self.deviation_variance: Floats = (
            posterior.covariance.diagonal() - 2 * carried.diagonal() + covariance.diagonal()
        )

        lines = self._lines
        appeal = posterior.appeal(lines)
        posterior_variance = posterior.weight_variance(lines) + posterior.family_variance[lines.families]
        # Each answer is weighed against the posterior that all the others give.
        widening = 1 / np.maximum(1 - posterior_variance * self._precision, 1e-3)
        held_out = (appeal - posterior_variance * self._shift) * widening
        precision, shift = evidence(
            self._signs, held_out, posterior_variance * widening, posterior.noise(lines)
        )
        self._precision += DAMPING * (precision - self._precision)
        self._shift += DAMPING * (shift - self._shift)

    def family_sums(self, variance: float) -> tuple[float, float]:
        """The family effects' sum of squares, and how many of them the answers have pinned down."""
        answered = np.unique(self._lines.families)
        slope = self.posterior.family_slope[answered]
        posterior_variance = self.posterior.family_variance[answered].sum()
        posterior_variance += np.vdot(slope @ self.posterior.covariance.astype(np.float32), slope)
        return float(np.square(self.posterior.family_effects()).sum()), len(
            answered
        ) - posterior_variance / variance


def _relearn(
    prior: Prior, now: Variances, mean: Floats, covariance: Floats, seasons: list[_CohortFit]
) -> Variances:
    def step(
        expected: Floats, variance: Floats, effects: list[Floats], posterior_variances: list[Floats]
    ) -> Floats:
        squares = np.bincount(prior.groups, np.square(effects).sum(axis=0), len(variance))
        pinned = np.bincount(
            prior.groups, (1 - posterior_variances / variance[prior.groups]).sum(axis=0), len(variance)
        )
        learnt: Floats = (squares + prior.firmness * expected) / (pinned + prior.firmness)
        return learnt

    lasting = now.lasting
    if prior.covariance is None:
        lasting = step(prior.variances.lasting, lasting, [mean - prior.mean], [covariance.diagonal()])
    deviations, posterior_variances = [s.deviation for s in seasons], [s.deviation_variance for s in seasons]
    squares, pinned = np.sum([season.family_sums(now.family) for season in seasons], axis=0)
    return Variances(
        lasting,
        step(prior.variances.seasonal, now.seasonal, deviations, posterior_variances),
        (squares + prior.family_firmness * prior.variances.family) / (pinned + prior.family_firmness),
    )
