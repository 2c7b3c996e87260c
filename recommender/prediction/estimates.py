"""What each engine makes of a trait's line means."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from recommender.arrays import Floats, Ints
from recommender.errors import UserError
from recommender.prediction.gblup import Gblup, fit_gblup
from recommender.prediction.learners import Regressor
from recommender.prediction.means import FEWEST_LINES, LineMeans
from recommender.prediction.multitrait import Multitrait, correlations, fit_multitrait
from recommender.prediction.population import Population
from recommender.prediction.total import MOST_LINES, fit_total

FEWEST_LINES_A_RESPONSE = 20
MOST_ENVIRONMENTS = 300


@dataclass(frozen=True)
class Estimate:
    values: Floats
    """For every line of the population, on the scale of the line means."""
    reliability: Floats
    correlations: pd.DataFrame | None = None
    """Genetic correlations between traits or environments, from the engines that learn them."""
    by_environment: pd.DataFrame | None = None
    """Lines by environments, from the engine that tells them apart."""


@dataclass(frozen=True)
class Training:
    """One trait's data, and the fits that several engines share."""

    population: Population
    data: LineMeans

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
    def own_record(self) -> Estimate:
        """What plots and families say without markers. An untested line is average."""
        values, reliability = np.zeros((2, len(self.population)))
        values[self.data.lines], reliability[self.data.lines] = self.data.shrunk, self.data.reliability
        return Estimate(values, reliability)

    @cached_property
    def _gblup_fit(self) -> Gblup:
        return fit_gblup(self.population.features, *self.genotyped)

    @property
    def additive_variance(self) -> float:
        """Of an average genotyped line."""
        return self._gblup_fit.genetic_variance * self.population.mean_relationship

    @cached_property
    def gblup(self) -> Estimate:
        if not self.has_markers:
            return self.own_record
        fit, genotyped = self._gblup_fit, self.population.genotyped
        # Of an ungenotyped line's record, the same share is additive as of the others'.
        share, own = min(self.additive_variance / self.data.genetic_variance, 1), self.own_record
        return Estimate(
            fit.mean + np.where(genotyped, fit.gebv, share * (own.values - fit.mean)),
            np.where(genotyped, fit.reliability, share * own.reliability),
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
        """GBLUP's estimate, with these values for the genotyped lines."""
        return replace(self.gblup, values=np.where(self.population.genotyped, values, self.gblup.values))


def total(training: Training, parts: Sequence[str]) -> Estimate:
    population = training.population
    if not training.has_markers and (population.parents < 0).all():
        return training.own_record
    if len(training.data.lines) > MOST_LINES:
        return markers_and_own_record(training)
    return Estimate(*fit_total(population, training.data, parts))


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
    """A learner has no formula for its reliability, so GBLUP's stands in."""
    if not training.has_markers:
        return training.own_record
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
    alone = np.column_stack([training.gblup.reliability for training in trainings.values()])
    together = np.where(population.genotyped[:, None], _pooled_reliability(alone, related.to_numpy()), alone)
    return {
        trait: Estimate(training.with_markers(fit.means[k] + fit.gebv[:, k]).values, together[:, k], related)
        for k, (trait, training) in enumerate(trainings.items())
    }


def _pooled_reliability(alone: Floats, related: Floats) -> Floats:
    """Selection-index theory, with each trait's own GEBV as one independent record of it."""
    information = (alone / (1 - alone).clip(1e-6))[:, :, None] * np.eye(len(related))
    errors = np.linalg.inv(np.linalg.inv(related) + information)
    return np.asarray(1 - errors.diagonal(axis1=1, axis2=2)).clip(0, 1)
