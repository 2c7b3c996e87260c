"""The posterior of the candidates within one round: a full fit, then one quick update per answer."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr

from recommender.arrays import Floats
from recommender.models.joint.encoding import Encoding
from recommender.models.joint.inference import Prior, fit
from recommender.models.joint.posterior import Posterior
from recommender.models.joint.priors import SWEEPS
from recommender.problem import Answers

REFIT_SWEEPS = 6
STRIDE = 16
"""The lines' variances, which are costly and move slowly, are renewed after this many answers."""


@dataclass(frozen=True, eq=False)
class RoundPosterior:
    """The posterior after some answers. `margin` and `spread` have one value a candidate."""

    answers: Answers
    posterior: Posterior
    weight_variance: Floats
    spread: Floats
    """The standard deviation of appeal plus noise."""
    margin: Floats
    """Expected appeal over `spread`: the probit of the breeder index."""

    @property
    def index(self) -> Floats:
        index: Floats = ndtr(self.margin)
        return index


class Round:
    """Whatever was asked before, a round's posterior comes from the same steps in the same order."""

    def __init__(
        self, encoding: Encoding, prior: Prior, settled: Answers, *, in_sequence: bool = True
    ) -> None:
        self.settled = settled
        self._lines = lines = encoding.cohorts[-1]
        sweeps = SWEEPS if prior.covariance is None else REFIT_SWEEPS
        answered = encoding.in_sequence(settled) if in_sequence else lines.answered(settled)
        # A copy has the memory layout of all later posteriors, on which the last bit of a product can depend.
        self.fit = fit([answered], prior, sweeps if settled else 1)
        posterior = self.fit.posteriors[0].copy()
        self._noise = posterior.noise(lines)
        self.start = self._stride = self._last = self._after((), posterior, posterior.weight_variance(lines))

    def after(self, recent: Answers) -> RoundPosterior:
        last, stride = self._last, self._stride
        if last.answers == recent:
            return last
        strides = recent[: len(recent) - len(recent) % STRIDE]
        if stride.answers != strides:
            posterior = self._continue(strides, last, stride)
            stride = self._stride = self._after(strides, posterior, posterior.weight_variance(self._lines))
        last = self._last = self._after(recent, self._continue(recent, last, stride), stride.weight_variance)
        return last

    def _continue(self, answers: Answers, *known: RoundPosterior) -> Posterior:
        """From the known posterior that has come furthest along `answers`."""
        passed = [each for each in known if each.answers == answers[: len(each.answers)]]
        begin = max(passed, key=lambda each: len(each.answers), default=self.start)
        posterior, lines = begin.posterior.copy(), self._lines
        for row, accepted, _ in answers[len(begin.answers) :]:
            posterior.observe(
                lines.features[row], lines.families[row], np.array(2.0 * accepted - 1), self._noise[row]
            )
        return posterior

    def _after(self, answers: Answers, posterior: Posterior, weight_variance: Floats) -> RoundPosterior:
        spread = np.sqrt(self._noise + weight_variance + posterior.family_variance[self._lines.families])
        return RoundPosterior(
            answers, posterior, weight_variance, spread, posterior.appeal(self._lines) / spread
        )
