"""Fits the model to the answers of one or many cohorts, and learns its variances from them.

    weights of cohort c = lasting weights + deviation of c,    deviation ~ N(0, seasonal variances)

Answers enter by parallel expectation propagation. Between its sweeps the variances take one step toward the
mode of their marginal posterior. Each cohort's families and then its deviation are integrated out on their
own, so a sweep costs lines x features^2 + cohorts x features^3.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import csr_array

from recommender.algebra import inverse_and_log_determinant
from recommender.arrays import Floats, Ints
from recommender.models.joint.lines import Lines
from recommender.models.joint.posterior import Posterior
from recommender.models.joint.variances import Firmness, Variances, surprise
from recommender.models.probit import evidence, log_chance

DAMPING = 0.85
FEWEST_REJECTS = 0.2
"""As a share of the answers. With fewer, variances stay: ever larger effects explain accepts ever better."""
_NO_EFFECT = 1e-6


@dataclass(frozen=True, eq=False)
class Prior:
    groups: Ints
    """(features,) the group of each."""
    variances: Variances
    firmness: Firmness
    mean: Floats
    """(features,) of the lasting weights."""
    covariance: Floats | None = None
    """Of the lasting weights, if earlier cohorts have settled it; otherwise their variances are learnt."""

    def narrowed(self, width: int) -> "Prior":
        """Of the first `width` features only."""
        covariance = None if self.covariance is None else self.covariance[:width, :width]
        return replace(self, groups=self.groups[:width], mean=self.mean[:width], covariance=covariance)


@dataclass(frozen=True, eq=False)
class Fit:
    variances: Variances
    mean: Floats
    covariance: Floats
    """Of the lasting weights."""
    posteriors: list[Posterior]
    log_evidence: float
    """The log chance of all the answers and the learnt variances under the prior."""
    sites: list[Floats]
    """For each cohort, (2, answers) the precision and shift of the Gaussians that stand in for them."""
    held_out: list[Floats]
    """For each cohort, (answers,) the probit of each line's chance, given all the other answers."""


def fit(
    cohorts: list[tuple[Lines, Floats]],
    prior: Prior,
    sweeps: int,
    start: Fit | None = None,
    to_beat: float = -np.inf,
) -> Fit:
    """`cohorts` pairs the answered lines of each cohort with their signs, +1 for an accept.

    `start` is a fit to the same answers, perhaps with fewer features. The fit is left unfinished once its
    log evidence is too far below `to_beat` to get there at its present pace.
    """
    sites = start.sites if start else [_first_sites(*cohort, prior) for cohort in cohorts]
    seasons = [_CohortFit(*cohort, prior.groups, own) for cohort, own in zip(cohorts, sites, strict=True)]
    variances, unexpected = start.variances if start else prior.variances, 0.0
    settled = None if prior.covariance is None else inverse_and_log_determinant(prior.covariance)
    shows_the_bar = sum((signs < 0).sum() - FEWEST_REJECTS * len(signs) for _, signs in cohorts) >= 0
    trail: list[float] = []
    for sweep in range(sweeps):
        if settled:
            precision, log_size = settled[0].copy(), settled[1]
        else:
            lasting = variances.lasting[prior.groups]
            precision, log_size = np.diag(1 / lasting), np.log(lasting).sum()
        shift = precision @ prior.mean
        log_evidence = -(log_size + shift @ prior.mean) / 2 - unexpected
        log_evidence += sum(season.add_message(precision, shift, variances) for season in seasons)
        covariance, log_size = inverse_and_log_determinant(precision)
        mean = covariance @ shift
        log_evidence += (shift @ mean - log_size) / 2
        log_evidence += sum(season.absorb(mean, covariance) for season in seasons)
        trail.append(float(log_evidence))
        if sweep >= 2 and log_evidence + (sweeps - sweep) * abs(log_evidence - trail[-2]) < to_beat:
            break
        if sweep < sweeps - 1 and shows_the_bar:
            variances, unexpected = _relearn(prior, variances, mean, covariance, seasons)
    return Fit(
        variances,
        mean,
        covariance,
        [season.posterior for season in seasons],
        float(log_evidence),
        [season.sites for season in seasons],
        [season.held_out for season in seasons],
    )


def _first_sites(lines: Lines, signs: Floats, prior: Prior) -> Floats:
    """As if each line lay near the bar, so that every answer has a say in the first sweep."""
    if not len(signs):
        return np.empty((2, 0))
    # Where effects are large the stand-ins begin wide too, or they would take many sweeps to let go.
    variances = (prior.variances.lasting + prior.variances.seasonal)[prior.groups]
    width = max(np.square(lines.features).mean(axis=0) @ variances / 3, 1) ** 0.4
    guess = (lines.features @ prior.mean / width).clip(-2, 2)
    precision, shift = evidence(signs, guess, np.full_like(guess, 0.5))
    return np.array([precision / width**2, shift / width])


class _CohortFit:
    """One cohort's Gaussian stand-ins for its answers, and what follows from them."""

    def __init__(self, lines: Lines, signs: Floats, groups: Ints, sites: Floats) -> None:
        self._lines, self._signs, self._groups, self.sites = lines, signs, groups, sites
        order = np.argsort(lines.families, kind="stable")
        starts = np.searchsorted(lines.families[order], np.arange(lines.family_count + 2))
        self._members = csr_array(
            (np.zeros(len(order), np.float32), order, starts), (len(starts) - 1, len(order))
        )
        self._answered = np.unique(lines.families[lines.families < lines.family_count])

    def add_message(self, precision: Floats, shift: Floats, variances: Variances) -> float:
        """Add this cohort's message to the lasting weights' precision and shift, and give its log scale."""
        lines, (site_precision, site_shift) = self._lines, self.sites
        expected = np.append(np.full(lines.family_count, variances.family), _NO_EFFECT)
        self._members.data[:] = site_precision[self._members.indices]
        family_variance = 1 / (1 / expected + np.bincount(lines.families, site_precision, len(expected)))
        family_shift = np.bincount(lines.families, site_shift, len(expected))
        family_mean = family_shift * family_variance
        slope = (self._members @ lines.features) * family_variance[:, None].astype(np.float32)
        self._families: tuple[Floats, Floats, Floats] = family_mean, slope, family_variance

        # Sums of squares about the family's share stay positive definite in single precision.
        self._within = lines.features - slope[lines.families]
        weighed, answered = (
            self._within * np.sqrt(site_precision, dtype=np.float32)[:, None],
            slope[self._answered],
        )
        own = (weighed.T @ weighed).astype(float) + (answered.T @ answered) / variances.family
        own_shift = (site_shift - site_precision * family_mean[lines.families]) @ lines.features

        tightness = 1 / variances.seasonal[self._groups]
        np.einsum("ii->i", own)[:] += tightness
        self._given_lasting, log_size = inverse_and_log_determinant(own)
        self._own_mean = self._given_lasting @ own_shift
        self._carry = self._given_lasting * tightness
        precision -= tightness[:, None] * self._carry
        np.einsum("ii->i", precision)[:] += tightness
        shift += tightness * self._own_mean
        of_families = np.log(family_variance / expected).sum() + family_shift @ family_mean
        return float(of_families + np.log(tightness).sum() - log_size + own_shift @ self._own_mean) / 2

    def absorb(self, mean: Floats, covariance: Floats) -> float:
        """Given the lasting weights, work out this cohort's posterior and renew its stand-ins.

        Gives the log of how much likelier the answers are than their stand-ins.
        """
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

        lines, (precision, shift), within = self._lines, self.sites, self._within
        variance = np.einsum("ij,ij->i", within @ posterior.covariance.astype(np.float32), within)
        variance = np.maximum(variance, 0) + posterior.family_variance[lines.families]
        # Each answer is weighed against the posterior that all the others give.
        widening = 1 / np.maximum(1 - variance * precision, 1e-3)
        appeal, variance = (posterior.appeal(lines) - variance * shift) * widening, variance * widening
        noise = posterior.noise(lines)
        self.held_out: Floats = appeal / np.sqrt(variance + noise)
        self.sites = self.sites + DAMPING * (evidence(self._signs, appeal, variance, noise) - self.sites)
        del self._within

        stand_ins = (shift**2 * variance + 2 * shift * appeal - precision * appeal**2) / widening
        stand_ins -= np.log(widening)
        return float(log_chance(self._signs, appeal, variance + noise).sum() - stand_ins.sum() / 2)

    def family_sums(self, variance: float) -> tuple[float, float]:
        """The family effects' sum of squares, and how many of them the answers have pinned down."""
        slope = self.posterior.family_slope[self._answered]
        unsure = self.posterior.family_variance[self._answered].sum()
        unsure += np.vdot(slope @ self.posterior.covariance.astype(np.float32), slope)
        return float(np.square(self.posterior.family_effects()).sum()), len(slope) - unsure / variance


def _relearn(
    prior: Prior, now: Variances, mean: Floats, covariance: Floats, seasons: list[_CohortFit]
) -> tuple[Variances, float]:
    """The next variances, and minus their log prior."""
    expected, firmness = prior.variances, prior.firmness

    def step(
        start: Floats, variance: Floats, effects: list[Floats], unsure: list[Floats]
    ) -> tuple[Floats, float]:
        squares = np.bincount(prior.groups, np.square(effects).sum(axis=0), len(variance))
        pinned = np.bincount(prior.groups, (1 - unsure / variance[prior.groups]).sum(axis=0), len(variance))
        return firmness.step(start, squares.astype(float), np.maximum(pinned, 0))

    lasting, of_lasting = now.lasting, 0.0
    if prior.covariance is None:
        lasting, of_lasting = step(expected.lasting, lasting, [mean - prior.mean], [covariance.diagonal()])
    deviations, unsure = [each.deviation for each in seasons], [each.deviation_variance for each in seasons]
    seasonal, of_seasonal = step(expected.seasonal, now.seasonal, deviations, unsure)
    squares, pinned = np.sum([season.family_sums(now.family) for season in seasons], axis=0)
    family = (squares + firmness.family * expected.family) / (pinned + firmness.family)
    of_family = surprise(firmness.family, family / expected.family)
    return Variances(lasting, seasonal, family), of_lasting + of_seasonal + of_family
