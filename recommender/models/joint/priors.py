"""What the model expects of any breeder, and of this one after their earlier seasons."""

from dataclasses import replace

import numpy as np

from recommender.arrays import Ints
from recommender.models.directions import level_for, starting_weights
from recommender.models.joint.encoding import Encoding, Part
from recommender.models.joint.inference import Fit, Prior, Variances, fit
from recommender.problem import Problem

# Lasting variance, seasonal variance, and how many exactly known effects these guesses are worth.
_EXPECTED = {
    Part.LEVEL: (1e-4, 1.0, 1e9),
    Part.SLOPES: (0.08, 0.02, 3.0),
    Part.BENDS: (0.008, 0.0016, 1.5),
    Part.SIBS: (0.03, 0.01, 3.0),
    Part.FAMILY_SIZE: (0.03, 0.01, 3.0),
    Part.SERIES: (0.1, 0.03, 5.0),
    Part.FORMER_SLOPES: (1e-4, 0.03, 3.0),
    Part.MARKERS: (0.15, 0.15, 10.0),
}
_PER_TRAIT = Part.SLOPES, Part.BENDS, Part.SIBS, Part.FORMER_SLOPES
_FAMILY_VARIANCE, _FAMILY_FIRMNESS = 0.2, 15.0
_USUAL_TRAITS = 5
_USUAL_LEVEL = -1.0

LEVEL_SD = 0.25
"""The target hints at how many lines the breeder will like; this lets it be off by about a third."""
STRENGTH_SD = 0.25
"""All lasting effects may be this much stronger or weaker in a new season."""
NEW_PRIORITIES = 0.03
"""Added to the variance of this season's slopes, since a steady past does not rule out a change."""
CARRY_OVER = 0.4
"""The share of last season's change in slopes that is expected to stay. It halves with each season back."""
SWEEPS = 12


def general_prior(problem: Problem, encoding: Encoding) -> Prior:
    lasting, seasonal, firmness = np.array([_EXPECTED[part] for part in encoding.parts]).T
    per_trait = np.array([part in _PER_TRAIT for part in encoding.parts])
    share = np.where(per_trait, _trait_share(encoding), 1)
    slopes = encoding.columns(Part.SLOPES)
    mean = np.zeros(len(encoding.groups))
    mean[0] = _USUAL_LEVEL
    mean[slopes] = starting_weights(
        encoding.cohorts[-1].features[:, slopes], problem.directions[: len(slopes)]
    )
    variances = Variances(lasting * share, seasonal * share, _FAMILY_VARIANCE)
    return Prior(encoding.groups, variances, firmness, _FAMILY_FIRMNESS, mean)


def fit_history(problem: Problem, encoding: Encoding) -> Fit | None:
    """With one posterior for each earlier cohort that has answers; None if none has."""
    history = zip(encoding.cohorts, problem.history, strict=False)
    answered = [lines.answered(past.answers) for lines, past in history if past.answers]
    return fit(answered, general_prior(problem, encoding), SWEEPS) if answered else None


def season_prior(problem: Problem, encoding: Encoding, history: Fit | None) -> Prior:
    """For the candidates, before any answer on them."""
    prior = general_prior(problem, encoding)
    if history:
        prior = _after(prior, history, encoding.columns(Part.SLOPES))

    seasonal = prior.variances.seasonal.copy()
    seasonal[encoding.parts.index(Part.LEVEL)] = LEVEL_SD**2
    seasonal[encoding.parts.index(Part.SLOPES)] += NEW_PRIORITIES * _trait_share(encoding)
    prior = replace(prior, variances=replace(prior.variances, seasonal=seasonal))

    lines = encoding.cohorts[-1]
    (posterior,) = fit([lines.answered(())], prior, sweeps=1).posteriors
    spread = np.sqrt(posterior.noise(lines) + posterior.weight_variance(lines) + prior.variances.family)
    mean = prior.mean.copy()
    mean[0] += level_for(problem.target, posterior.appeal(lines), spread)
    return replace(prior, mean=mean)


def _after(prior: Prior, history: Fit, slopes: Ints) -> Prior:
    carried = CARRY_OVER * 0.5 ** np.arange(len(history.posteriors))[::-1]
    mean = history.mean.copy()
    mean[slopes] += (carried @ [posterior.mean - history.mean for posterior in history.posteriors])[slopes]
    # Past levels say nothing about this one, which follows from the target.
    mean[0] = 0
    covariance = history.covariance + STRENGTH_SD**2 * np.outer(mean, mean)
    return replace(prior, variances=history.variances, mean=mean, covariance=covariance)


def _trait_share(encoding: Encoding) -> float:
    """More traits than usual share the same total variance."""
    return _USUAL_TRAITS / max(len(encoding.bends), _USUAL_TRAITS)
