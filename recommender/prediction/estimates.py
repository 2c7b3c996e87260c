"""What each engine makes of a trait's line means."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.optimize import brentq
from scipy.special import expit, logit

from recommender.arrays import Bools, Floats, Ints
from recommender.errors import UserError
from recommender.prediction.evidence import TrialEvidence
from recommender.prediction.gblup import Gblup, fit_gblup
from recommender.prediction.learners import Regressor
from recommender.prediction.means import FEWEST_LINES, LineMeans
from recommender.prediction.multitrait import Multitrait, correlations, fit_multitrait
from recommender.prediction.population import Population
from recommender.prediction.total import DEFAULT_PARTS, MOST_LINES, fit_total
from recommender.trials.reml import SIGNIFICANT

FEWEST_LINES_A_RESPONSE = 20
MOST_ENVIRONMENTS = 300
CLEARLY_SIGNIFICANT = 6.0
"""The likelihood ratio that markers must pass as a second test, after repeated plots have shown nothing."""
INHERITED_INTERACTION = 0.5
"""The share of line x year and line x site that relatives are taken to have in common."""


@dataclass(frozen=True)
class Estimate:
    values: Floats
    """For every line of the population, on the scale of the line means."""
    reliability: Floats
    """NaN where none is promised."""
    correlations: pd.DataFrame | None = None
    """Genetic correlations between traits or environments, from the engines that learn them."""
    by_environment: pd.DataFrame | None = None
    """Lines by environments, from the engine that tells them apart."""


@dataclass(frozen=True)
class Training:
    """One trait's data, and the fits that several engines share."""

    population: Population
    data: LineMeans
    evidence: TrialEvidence

    @cached_property
    def genotyped(self) -> tuple[Ints, Floats, Floats]:
        """The lines with both plots and markers, their means, and their weights."""
        both = self.population.genotyped[self.data.lines]
        return self.data.lines[both], self.data.means[both], self.data.marker_weights[both]

    @property
    def has_markers(self) -> bool:
        lines, means, _ = self.genotyped
        return len(lines) >= FEWEST_LINES and bool(np.ptp(means))

    @cached_property
    def has_pedigree(self) -> bool:
        return bool((self.population.parents[self.data.lines] >= 0).any())

    @cached_property
    def known(self) -> Bools:
        """The lines of which plots or markers say anything."""
        known = self.population.genotyped & self.has_markers
        known[self.data.lines] = True
        return known

    @cached_property
    def differences_shown(self) -> bool:
        needed = CLEARLY_SIGNIFICANT if self.evidence.variances else SIGNIFICANT
        by_plots = not np.isnan(self.evidence.reliability)
        return by_plots or (self.has_markers and self._gblup_fit.likelihood_ratio > needed)

    def promise(self, estimate: Estimate, *, hears_own_record: bool) -> Estimate:
        """With reliabilities for the years to come, in place of those under the estimate's own model.

        What a line's own record gives is held to the trials' evidence. Of the doubt that is left, relatives
        remove the share that the model says, less what they owe to the same years and sites.
        """
        data, evidence, modelled = self.data, self.evidence, estimate.reliability
        if not self.differences_shown:
            return replace(estimate, reliability=np.full(len(modelled), np.nan))
        own = np.zeros(len(modelled))
        own[data.lines] = data.reliability.clip(1e-6, 0.999)
        usual = own[data.lines].mean()
        shown, alone = usual, own
        if not np.isnan(evidence.reliability):
            shown, alone = evidence.reliability, np.zeros(len(own))
            alone[data.lines] = _with_mean(own[data.lines], shown)
            modelled = np.maximum(modelled, own) if hears_own_record else modelled
        lasting = data.genetic_variance / (
            data.genetic_variance + INHERITED_INTERACTION * data.passing_variance
        )
        relatives = (modelled - own) / (1 - own) * lasting * min(shown / usual, 1)
        held = np.where(modelled > own, alone + (1 - alone) * relatives, alone * modelled / own.clip(1e-6))
        return replace(estimate, reliability=held * (1 - evidence.year_share))

    @cached_property
    def own_record(self) -> Estimate:
        """What plots and families say without markers. An untested line is average."""
        data, (values, reliability) = self.data, np.zeros((2, len(self.population)))
        family, between = self.population.family[data.lines], data.family_variance
        noise = data.error_variance / data.weights
        told = (family >= 0) / (data.genetic_variance - between + noise)
        by_sibs = between * (np.bincount(family + 1, told)[family + 1] - told)
        left = data.genetic_variance - between * by_sibs / (1 + by_sibs)
        values[data.lines] = data.shrunk
        reliability[data.lines] = 1 - left * noise / (left + noise) / data.genetic_variance
        return Estimate(values, reliability)

    @cached_property
    def genetic_values(self) -> Estimate:
        return total(self, DEFAULT_PARTS)

    @cached_property
    def breeding_values(self) -> Estimate:
        """GBLUP's. It takes the markers for all that is inherited; the total knows how much they miss."""
        if not self.has_markers:
            return self.genetic_values
        most = self.genetic_values.reliability
        promised = self.promise(self.gblup, hears_own_record=False).reliability
        return Estimate(self.gblup_values, np.minimum(promised, most))

    @cached_property
    def _gblup_fit(self) -> Gblup:
        related = self.population.kept_relationships(len(self.genotyped[0]))
        return fit_gblup(self.population.features, *self.genotyped, related)

    @property
    def additive_variance(self) -> float:
        """Of an average genotyped line."""
        return self._gblup_fit.genetic_variance * self.population.mean_relationship

    @property
    def marker_heritability(self) -> float:
        if not self.has_markers:
            return np.nan
        return self.additive_variance / (self.additive_variance + self._gblup_fit.error_variance)

    @property
    def _additive_share(self) -> float:
        """Of an ungenotyped line's record: the same as of the others'."""
        return min(self.additive_variance / self.data.genetic_variance, 1)

    @cached_property
    def gblup_values(self) -> Floats:
        """Only where it `has_markers`, as is the next."""
        fit = self._gblup_fit
        own = self._additive_share * (self.own_record.values - fit.mean)
        return fit.mean + np.where(self.population.genotyped, fit.gebv, own)

    @cached_property
    def gblup(self) -> Estimate:
        own = self._additive_share * self.own_record.reliability
        return Estimate(
            self.gblup_values, np.where(self.population.genotyped, self._gblup_fit.reliability, own)
        )

    @cached_property
    def environments(self) -> tuple[list[str], Multitrait]:
        """A fit with each environment that has enough genotyped lines as a response."""
        records = self.data.records[self.population.genotyped[self.data.records["line"]]]
        records = records[records.groupby("env")["line"].transform("size") >= FEWEST_LINES_A_RESPONSE]
        if not 2 <= records["env"].nunique() <= MOST_ENVIRONMENTS:
            raise UserError(
                f"Telling environments apart needs 2 to {MOST_ENVIRONMENTS} of them with at least "
                f"{FEWEST_LINES_A_RESPONSE} genotyped lines each, and there are {records['env'].nunique()}."
            )
        table = records.pivot(index="line", columns="env").reindex(range(len(self.population)))
        fit = fit_multitrait(
            self.population.features,
            self.population.components,
            table["deviation"].to_numpy(),
            table["weight"].to_numpy(),
            environments=True,
        )
        return list(table["deviation"].columns), fit

    def with_markers(self, values: Floats) -> Estimate:
        """These values for the genotyped lines and GBLUP's for the others, with no reliability."""
        values = np.where(self.population.genotyped, values, self.gblup_values)
        return Estimate(values, np.full(len(values), np.nan))


def _with_mean(shares: Floats, mean: float) -> Floats:
    """The shares with their odds all multiplied by the factor that gives them this mean."""
    logits = logit(shares)
    shift = brentq(lambda by: expit(logits + by).mean() - np.clip(mean, 1e-6, 0.999), -40, 40)
    return np.asarray(expit(logits + shift))


def total(training: Training, parts: Sequence[str]) -> Estimate:
    if not (training.has_markers or training.has_pedigree):
        estimate = training.own_record
    elif len(training.data.lines) > MOST_LINES:
        estimate = markers_and_own_record(training)
    else:
        estimate = Estimate(*fit_total(training.population, training.data, parts))
    return training.promise(estimate, hears_own_record=True)


def markers_and_own_record(training: Training) -> Estimate:
    """The total for any number of lines: the GEBV, and the heritable share of what it leaves of a mean."""
    if not training.has_markers:
        return training.own_record
    data, gblup, additive = training.data, training.gblup, training.additive_variance
    own = max(data.genetic_variance - additive, 0)
    values, unexplained = gblup.values.copy(), additive * (1 - gblup.reliability) + own
    noise = data.error_variance / data.weights
    share = own / (own + noise)
    values[data.lines] += share * (data.means - values[data.lines])
    unexplained[data.lines] = (1 - share) ** 2 * (unexplained[data.lines] - own) + share * noise
    genotyped, alone = training.population.genotyped, training.own_record
    return Estimate(
        np.where(genotyped, values, alone.values),
        np.where(genotyped, 1 - unexplained / (additive + own), alone.reliability),
    )


def learnt(training: Training, learner: Regressor) -> Estimate:
    if not training.has_markers:
        return training.genetic_values
    lines, means, weights = training.genotyped
    features = training.population.features
    scaled = ((means - means.mean()) / means.std()).astype(np.float32)
    predicted = learner(features[lines], scaled, weights.astype(np.float32), features)
    return training.with_markers(means.mean() + means.std() * predicted)


def across_environments(training: Training) -> Estimate:
    names, fit = training.environments
    values = fit.gebv + fit.means.mean()
    estimate = training.with_markers(values.mean(axis=1))
    values = np.where(training.population.genotyped[:, None], values, estimate.values[:, None])
    related = pd.DataFrame(correlations(fit.genetic), names, names)
    return replace(estimate, correlations=related, by_environment=pd.DataFrame(values, columns=names))


def across_traits(trainings: dict[str, Training]) -> dict[str, Estimate]:
    if len(trainings) < 2:
        raise UserError("Multi-trait GBLUP needs at least two traits. Name another that was measured.")
    population = next(iter(trainings.values())).population
    y, weights = np.full((2, len(population), len(trainings)), np.nan)
    for column, (trait, training) in enumerate(trainings.items()):
        lines, y[lines, column], weights[lines, column] = training.genotyped
        if len(lines) < FEWEST_LINES_A_RESPONSE:
            raise UserError(
                f"Multi-trait GBLUP needs {FEWEST_LINES_A_RESPONSE} genotyped lines with plots for each "
                f"trait, and {trait} has {len(lines)}."
            )
    fit = fit_multitrait(population.features, population.components, y, weights)
    related = pd.DataFrame(correlations(fit.genetic), list(trainings), list(trainings))
    alone = np.column_stack([training.breeding_values.reliability for training in trainings.values()])
    # Traits of the same plots share their years, so one makes up for none of another's line x year.
    lasting = np.array([1 - training.evidence.year_share for training in trainings.values()])
    pooled = lasting * _pooled_reliability(np.nan_to_num(alone) / lasting, related.to_numpy())
    together = np.where(population.genotyped[:, None] & ~np.isnan(alone), pooled, alone)
    return {
        trait: Estimate(training.with_markers(fit.means[k] + fit.gebv[:, k]).values, together[:, k], related)
        for k, (trait, training) in enumerate(trainings.items())
    }


def _pooled_reliability(alone: Floats, related: Floats) -> Floats:
    """Selection-index theory, with each trait's own GEBV as one independent record of it."""
    information = (alone / (1 - alone).clip(1e-6))[:, :, None] * np.eye(len(related))
    errors = np.linalg.inv(np.linalg.inv(related) + information)
    return np.asarray(1 - errors.diagonal(axis1=1, axis2=2)).clip(0, 1)
