"""Trait weights and response curves, read from the joint model's posterior."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr, ndtri

from recommender.arrays import Floats
from recommender.models.joint import Joint
from recommender.models.joint.encoding import Part
from recommender.models.joint.rounds import RoundPosterior
from recommender.models.joint.traits import FARTHEST
from recommender.preferences.effects import Effect, LevelChances, level_chances, whole_effects
from recommender.problem import Answers

_RANGE = ndtri(0.9)
"""Standard deviations to either side of an 80% interval."""
_CURVE_POINTS = 40


@dataclass(frozen=True, eq=False)
class Curve:
    """The chance of acceptance along one trait, all else as it comes, with an 80% band."""

    values: Floats
    chance: Floats
    low: Floats
    high: Floats

    @property
    def window(self) -> tuple[float, float] | None:
        """Where the chance is over half its peak, if it clearly falls below that on both sides."""
        peak = int(self.chance.argmax())
        half = self.chance[peak] / 2
        for side in (slice(peak + 1), slice(peak, None)):
            if self.chance[side].min() >= half or self.high[side].min() >= self.low[peak]:
                return None
        inside = self.values[self.chance >= half]
        return float(inside[0]), float(inside[-1])


@dataclass(frozen=True, eq=False)
class Responses:
    weights: Floats
    """(traits,) probit units per standard deviation, among the candidates."""
    margins: Floats
    """(traits,) half the width of their 80% intervals."""
    earlier_weights: list[Floats]
    """For each earlier cohort that has answers."""
    curves: list[Curve | None]
    """None for a trait that does not vary among the candidates."""
    effects: list[Effect]
    """The largest first."""
    levels: list[LevelChances]
    """For each text column."""


def responses(model: Joint, answers: Answers) -> Responses:
    """As the model stands after history and these answers on the candidates."""
    problem, current, terms = model.problem, model.supposing(answers), model.terms(answers)
    slopes = model.encoding.columns(Part.SLOPES)
    return Responses(
        weights=current.posterior.mean[slopes],
        margins=_RANGE * np.sqrt(current.posterior.covariance.diagonal()[slopes]),
        earlier_weights=[mean[slopes] for mean in (model.history.season_means if model.history else ())],
        curves=[_curve(model, current, trait) for trait in range(len(slopes))],
        effects=whole_effects(problem, terms),
        levels=[level_chances(problem, terms, column) for column in range(len(problem.text_columns))],
    )


def _curve(model: Joint, current: RoundPosterior, trait: int) -> Curve | None:
    known = model.problem.candidates.values[:, trait]
    known = known[~np.isnan(known)]
    if not len(known) or known.min() == known.max():
        return None
    low, high = np.quantile(known, [0.01, 0.99])
    levels = np.unique(known)
    values = levels if len(levels) < 10 or low == high else np.linspace(low, high, _CURVE_POINTS)

    lines, posterior, bends = model.encoding.cohorts[-1], current.posterior, model.encoding.bends[trait]
    columns = np.flatnonzero(model.encoding.sources == trait)
    scores = ((values - known.mean()) / known.std()).clip(-FARTHEST, FARTHEST)
    basis = np.column_stack([scores, bends.at(scores) - bends.at(lines.features[:, columns[0]]).mean(axis=0)])
    effect = basis @ posterior.mean[columns]
    posterior_variance = _RANGE * np.sqrt(
        (basis @ posterior.covariance[np.ix_(columns, columns)] * basis).sum(axis=1)
    )

    rest = posterior.appeal(lines) - lines.features[:, columns] @ posterior.mean[columns]
    chances = (
        ndtr((rest + shifted[:, None]) / current.spread).mean(axis=1)
        for shifted in (effect, effect - posterior_variance, effect + posterior_variance)
    )
    return Curve(values, *chances)
