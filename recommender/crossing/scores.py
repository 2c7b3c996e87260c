"""What each cross is worth to the breeder."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.special import binom

from recommender.arrays import Bools, Floats, Ints
from recommender.crossing.acceptance import MOST_DRAWS, Acceptance, even_draws
from recommender.crossing.lines import Progeny
from recommender.crossing.progeny import CrossModel

BEST_TENTH = 1.7549833193248685
"""How far the best tenth of a normal distribution lies above its mean, in standard deviations."""
LEAST_SHARE = 0.05
"""A cross can meet the limits if this share of its progeny does."""


@dataclass(frozen=True, eq=False)
class CrossGoal:
    weights: Floats
    """(traits,) the linear index, for one unit of each trait."""
    index: Callable[[Floats], Floats] | None = None
    """From (lines, traits) to the chance that each is accepted. Without it, all within the limits are."""
    lower: Floats | None = None
    """(traits,) the limits, infinite where there is none."""
    upper: Floats | None = None
    genes: Floats | None = None
    """(lines, required genes) the share of each line's alleles that is the wanted one; NaN if unknown."""


@dataclass(frozen=True, eq=False)
class CrossScores:
    """One item a pair."""

    female: Ints
    male: Ints
    mean: Floats
    """(pairs, traits)"""
    sd: Floats
    index_mean: Floats
    index_sd: Floats
    coancestry: Floats
    carriers: Floats
    """The share of the progeny with every required gene."""
    within_limits: Floats
    share_accepted: Floats
    """Within the limits, with the genes, and to the breeder's taste."""

    @property
    def merit(self) -> Floats:
        """The usefulness on the linear index: the mean of the best tenth of the progeny."""
        return self.index_mean + BEST_TENTH * self.index_sd

    @property
    def possible(self) -> Bools:
        """Whether the progeny can meet the limits and carry the genes."""
        return (self.within_limits >= LEAST_SHARE) & (self.carriers > 0)

    def usefulness(self, directions: Floats | Ints) -> Floats:
        """(pairs, traits) the mean of the best tenth in each trait; its direction is -1 if less is better."""
        return self.mean + BEST_TENTH * directions * self.sd


def score_crosses(model: CrossModel, female: Ints, male: Ints, goal: CrossGoal) -> CrossScores:
    mean = model.mean(female, male)
    sd, (index_sd, within, accepted) = np.empty(mean.shape), np.empty((3, len(mean)))
    acceptance = _acceptance(model, goal, len(mean))
    for pairs, covariance in model.covariances(female, male):
        sd[pairs] = np.sqrt(covariance.diagonal())
        index_sd[pairs] = np.sqrt(np.maximum(goal.weights @ np.tensordot(goal.weights, covariance, 1), 0))
        within[pairs], accepted[pairs] = acceptance.shares(mean[pairs], covariance)
    carriers = np.ones(len(mean))
    for gene in () if goal.genes is None else goal.genes.T:
        carriers *= carrying(gene, female, male, model.progeny, model.inheritance.lines.ploidy)
    coancestry = model.coancestry(female, male)
    return CrossScores(
        female,
        male,
        mean,
        sd,
        mean @ goal.weights,
        index_sd,
        coancestry,
        carriers,
        within,
        accepted * carriers,
    )


def carrying(gene: Floats, female: Ints, male: Ints, progeny: Progeny, ploidy: int) -> Floats:
    """The share of each pair's progeny that is fixed for the wanted allele, or in an F1 has a copy of it.

    A parent that was not tested is taken to be like the average of those that were.
    """
    known = ~np.isnan(gene)
    passed: Floats = np.where(known, gene, 0)
    if progeny == Progeny.F1:
        others, gamete = np.rint(ploidy * (1 - passed)), max(ploidy // 2, 1)
        passed = 1 - binom(others, gamete) / binom(ploidy, gamete)
    passed = np.where(known, passed, passed.sum() / max(known.sum(), 1))
    if progeny == Progeny.F1:
        return 1 - (1 - passed[female]) * (1 - passed[male])
    return (passed[female] + passed[male]) / 2


def progeny_to_raise(share: Floats, wanted: int) -> Floats:
    """How many give `wanted` accepted ones on average; infinite where none would be accepted."""
    with np.errstate(divide="ignore"):
        return np.ceil(wanted / share - 1e-9)


def _acceptance(model: CrossModel, goal: CrossGoal, pairs: int) -> Acceptance:
    """Its curves depend on the parents and not on the pairs asked for, so a card agrees with the table."""
    known = model.inheritance
    values = known.values[model.parents]
    spread = np.sqrt((np.maximum(known.covariance, known.releasable) + known.unexplained).diagonal())
    span = values.min(axis=0) - 4 * spread, values.max(axis=0) + 4 * spread
    parents = np.random.default_rng(0).integers(len(values), size=(2, MOST_DRAWS))
    typical = values[parents].mean(axis=0) + 1.25 * spread * even_draws(MOST_DRAWS, len(spread)).T
    lower = np.full(len(spread), -np.inf) if goal.lower is None else goal.lower
    upper = np.full(len(spread), np.inf) if goal.upper is None else goal.upper
    return Acceptance(goal.index, (lower, upper), span, np.clip(typical, *span), pairs)
