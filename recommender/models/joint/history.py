"""What the earlier cohorts teach about the breeder."""

from collections.abc import Mapping
from dataclasses import dataclass, fields

import numpy as np

from recommender.arrays import Floats
from recommender.models.joint.encoding import Encoding
from recommender.models.joint.inference import fit
from recommender.models.joint.priors import TEMPERAMENTS, general_prior
from recommender.problem import Answers, Problem

SWEEPS = 10
TRIAL_ANSWERS, TRIAL_COHORTS = 900, 4
"""The temperaments are compared on this much of the latest history."""


@dataclass(frozen=True, eq=False)
class History:
    """Plain arrays, so that it can be stored."""

    temperament: Floats
    """The place of the likeliest among `TEMPERAMENTS`."""
    mean: Floats
    covariance: Floats
    """Of the lasting weights."""
    seasonal_variances: Floats
    family_variance: Floats
    season_means: Floats
    """(cohorts with answers, features) the weights of each."""
    held_out: Floats
    """(answers,) the probit of each answered line's chance, given all other answers."""

    def arrays(self) -> dict[str, Floats]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Floats]) -> "History":
        return cls(*(arrays[field.name] for field in fields(cls)))


def fit_history(problem: Problem, encoding: Encoding) -> History:
    decided = [(at, past.answers) for at, past in enumerate(problem.history) if past.answers]
    temperament = _likeliest_temperament(problem, encoding, decided[-TRIAL_COHORTS:])
    prior = general_prior(problem, encoding, TEMPERAMENTS[temperament])
    found = fit([encoding.observations(*each) for each in decided], prior, SWEEPS)
    return History(
        np.array(float(temperament)),
        found.mean,
        found.covariance,
        found.variances.seasonal,
        np.array(found.variances.family),
        np.array([posterior.mean for posterior in found.posteriors]),
        np.concatenate(
            [own[: len(answers)] for own, (_, answers) in zip(found.held_out, decided, strict=True)]
        ),
    )


def _likeliest_temperament(problem: Problem, encoding: Encoding, decided: list[tuple[int, Answers]]) -> int:
    answers = sum(len(each) for _, each in decided)
    # With nearly as many traits as answers, some rule fits any breeder.
    if not 0 < 2 * len(encoding.bends) <= min(answers, TRIAL_ANSWERS):
        return 0
    width, share = encoding.width_without_markers, TRIAL_ANSWERS / answers
    samples = [encoding.observations(at, thinned(each, int(share * len(each)) + 1)) for at, each in decided]
    cohorts = [(lines.narrowed(width), signs) for lines, signs in samples]

    def log_evidence(at: int, to_beat: float = -np.inf) -> float:
        prior = general_prior(problem, encoding, TEMPERAMENTS[at]).narrowed(width)
        return fit(cohorts, prior, SWEEPS, to_beat=to_beat).log_evidence

    # Each is tried only if the one that it sharpens did better than the one before that.
    found, promising = {0: log_evidence(0)}, {0}
    for at, each in enumerate(TEMPERAMENTS):
        if each.sharpens in promising:
            found[at] = log_evidence(at, found[each.sharpens])
            if found[at] > found[each.sharpens]:
                promising.add(at)
    return max(found, key=lambda at: np.log(TEMPERAMENTS[at].chance) + found[at])


def thinned(answers: Answers, most: int) -> Answers:
    """Evenly spaced, so that the share of accepts stays."""
    if len(answers) <= most:
        return answers
    return tuple(answers[place] for place in np.arange(most) * len(answers) // most)
