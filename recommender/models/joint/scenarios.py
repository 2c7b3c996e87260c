"""The ways in which this season may go. The decisions weigh them, and the index is their weighted mean."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import ndtri

from recommender.arrays import Floats
from recommender.models.directions import level_for
from recommender.models.joint.encoding import Encoding, Part
from recommender.models.joint.history import History
from recommender.models.joint.inference import Prior
from recommender.models.joint.lines import Lines
from recommender.models.joint.priors import TEMPERAMENTS, Temperament, general_prior, wished_slopes
from recommender.models.joint.variances import Variances
from recommender.problem import Problem

SHARE_SD = 0.18
"""On the probit scale: the share of lines that the breeder likes may be off the target by about a third."""
STRENGTH_SD = 0.25
"""All lasting effects may be this much stronger or weaker in a new season."""
NEW_PRIORITIES = 0.25
"""This share of a slope's lasting variance is added to this season's: a steady past rules out no change."""
CARRY_OVER = 0.4
"""The share of last season's change in `CARRIED` that is expected to stay. It halves each season."""
LEAST_SPREAD = 0.1
"""Of the appeal under the breeder's weights. Those on a trait that few lines have must not be blown up."""
STEADY, STEADY_VARIANCE = 0.6, 0.01
"""The chance that a sharp breeder keeps their rule, and what is then left of the seasonal variances."""
CARRIED = Part.SLOPES, Part.SERIES, Part.CATEGORIES


@dataclass(frozen=True, eq=False)
class Scenario:
    log_chance: float
    prior: Prior
    """Of the first features only, where the markers are left out."""
    pivot: Floats
    """(features,) how the level moves with each weight if the share of lines that pass is to stay."""


def scenarios(problem: Problem, encoding: Encoding, history: History | None) -> list[Scenario]:
    priors = _after(problem, encoding, history) if history else _unacquainted(problem, encoding)
    return [_at_target(chance, prior, encoding.cohorts[-1], problem.target) for chance, prior in priors]


def _unacquainted(problem: Problem, encoding: Encoding) -> Iterator[tuple[float, Prior]]:
    for temperament in TEMPERAMENTS if encoding.bends else TEMPERAMENTS[:1]:
        prior = _anew(problem, encoding, temperament)
        yield (
            temperament.chance,
            prior if temperament.markers else prior.narrowed(encoding.width_without_markers),
        )


def _after(problem: Problem, encoding: Encoding, history: History) -> Iterator[tuple[float, Prior]]:
    temperament = TEMPERAMENTS[int(history.temperament)]
    general = general_prior(problem, encoding, temperament)
    carried, slopes = encoding.columns(*CARRIED), encoding.columns(Part.SLOPES)
    shares = CARRY_OVER * 0.5 ** np.arange(len(history.season_means))[::-1]
    mean = history.mean.copy()
    mean[carried] += (shares @ (history.season_means - history.mean))[carried]
    if problem.weights is not None:
        wished = wished_slopes(problem, encoding)
        usual, stated = (
            float(np.std(encoding.cohorts[-1].features[:, slopes] @ w)) for w in (mean[slopes], wished)
        )
        # Weights on traits in which the candidates do not differ leave history's ranking as it is.
        if stated > 1e-6:
            mean[slopes] = wished * max(usual / max(stated, LEAST_SPREAD), temperament.slopes)
    # Past levels say nothing about this one, which follows from the target.
    mean[0] = 0
    covariance = history.covariance + STRENGTH_SD**2 * np.outer(mean, mean)
    covariance[0, 1:] = covariance[1:, 0] = 0
    variances = Variances(
        general.variances.lasting, history.seasonal_variances, float(history.family_variance)
    )
    prior = replace(general, variances=variances, mean=mean, covariance=covariance)
    rest = 1.0
    if temperament != TEMPERAMENTS[0]:
        steady = replace(variances, seasonal=variances.seasonal * STEADY_VARIANCE)
        yield rest * STEADY, replace(prior, variances=steady)
        rest *= 1 - STEADY
    yield rest, _open_to_change(prior, encoding)
    for other in TEMPERAMENTS if encoding.bends else ():
        if other.anew and other != temperament:
            yield other.anew, _anew(problem, encoding, other).narrowed(encoding.width_without_markers)


def _anew(problem: Problem, encoding: Encoding, temperament: Temperament) -> Prior:
    return _open_to_change(general_prior(problem, encoding, temperament), encoding)


def _open_to_change(prior: Prior, encoding: Encoding) -> Prior:
    slopes = np.array([part == Part.SLOPES for part in encoding.parts])
    seasonal = prior.variances.seasonal + slopes * NEW_PRIORITIES * prior.variances.lasting
    return replace(prior, variances=replace(prior.variances, seasonal=seasonal))


def _at_target(chance: float, prior: Prior, lines: Lines, target: int) -> Scenario:
    """With the level at which the candidates' chances add up to the target."""
    variances, lines = prior.variances, lines.narrowed(len(prior.mean))
    features, mean, seasonal = lines.features, prior.mean.copy(), variances.seasonal.copy()
    mean[0] = seasonal[0] = 0
    lasting = np.diag(variances.lasting[prior.groups]) if prior.covariance is None else prior.covariance
    covariance = lasting + np.diag(seasonal[prior.groups])
    appeal = features @ mean.astype(np.float32)
    noise = (
        1 + variances.family + lines.unknown @ (lines.source_variances @ (mean**2 + covariance.diagonal()))
    )
    reach = features @ covariance.astype(np.float32)
    variance = noise + np.einsum("ij,ij->i", reach, features)

    total = variance.mean() + appeal.var()
    share = np.clip(target, 0.5, len(appeal) - 0.5) / len(appeal)
    pivot = ndtri(share) * (appeal @ features) / len(appeal) / np.sqrt(total)
    pivot[0], seasonal[0] = 0, SHARE_SD**2 * total
    variance += seasonal[0] + 2 * reach @ pivot + pivot @ covariance @ pivot
    level = level_for(target, appeal / np.sqrt(total), np.sqrt(np.maximum(variance, 1) / total))
    mean[0] = level * np.sqrt(total) - pivot @ mean
    prior = replace(prior, mean=mean, variances=replace(variances, seasonal=seasonal))
    return Scenario(float(np.log(chance)), prior, pivot)
