"""The posterior of the candidates within one round: a full fit, then one quick update per answer."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import ndtr

from recommender.arrays import Floats
from recommender.models.joint.encoding import Encoding
from recommender.models.joint.inference import Fit
from recommender.models.joint.lines import Lines
from recommender.models.joint.posterior import Posterior
from recommender.problem import Answers

RENEWAL_WORK = 3e6
STRIDES = 4, 64
"""The lines' variances move slowly, so the more they cost, the more answers pass before they are renewed."""


@dataclass(frozen=True, eq=False)
class RoundPosterior:
    """One scenario's posterior after some answers. `margin` and `spread` have one value a candidate."""

    answers: Answers
    lines: Lines
    posterior: Posterior
    log_evidence: float
    noise: Floats
    renewed: "RoundPosterior | None" = None
    """The earlier posterior whose variances stand in for this one's."""

    @cached_property
    def weight_variance(self) -> Floats:
        return self.renewed.weight_variance if self.renewed else self.posterior.weight_variance(self.lines)

    @cached_property
    def spread(self) -> Floats:
        """The standard deviation of appeal plus noise."""
        family = self.posterior.family_variance[self.lines.families]
        spread: Floats = np.sqrt(self.noise + self.weight_variance + family)
        return spread

    @cached_property
    def margin(self) -> Floats:
        """Expected appeal over `spread`: the probit of the line's chance."""
        return self.posterior.appeal(self.lines) / self.spread

    @cached_property
    def index(self) -> Floats:
        index: Floats = ndtr(self.margin)
        return index


class Track:
    """One scenario through a round. Whatever was asked before, it takes the same steps in the same order."""

    def __init__(self, encoding: Encoding, fitted: Fit, posterior: Posterior, log_evidence: float) -> None:
        self.lasting = fitted.mean
        self._encoding = encoding
        lines = encoding.cohorts[-1].narrowed(len(posterior.mean))
        # A copy has the memory layout of all later posteriors, on which the last bit of a product can depend.
        posterior = posterior.copy()
        self.start = RoundPosterior((), lines, posterior, log_evidence, posterior.noise(lines))
        self._renewed = self._last = self.start
        work = lines.features.size * lines.features.shape[1]
        self._stride = int(np.clip(work / RENEWAL_WORK, *STRIDES))

    def after(self, recent: Answers) -> RoundPosterior:
        if self._last.answers != recent:
            strides = recent[: len(recent) - len(recent) % self._stride]
            if self._renewed.answers != strides:
                self._renewed = self._continue(strides)
            exact = len(recent) == len(strides)
            self._last = self._renewed if exact else self._continue(recent, self._renewed)
        return self._last

    def _continue(self, answers: Answers, renewed: RoundPosterior | None = None) -> RoundPosterior:
        """From the known posterior that has come furthest along `answers`."""
        passed = (
            each for each in (self._last, self._renewed) if each.answers == answers[: len(each.answers)]
        )
        begin = max(passed, key=lambda each: len(each.answers), default=self.start)
        posterior, lines, log_evidence = begin.posterior.copy(), begin.lines, begin.log_evidence
        for row, accepted, fault in answers[len(begin.answers) :]:
            features, sign = lines.features[row], np.array(2.0 * accepted - 1)
            log_evidence += posterior.observe(features, lines.families[row], sign, begin.noise[row])
            if 0 <= fault < len(self._encoding.bends):
                named = self._encoding.fault_features(features[None], np.array([fault]))[0]
                log_evidence += posterior.observe(named, lines.family_count, sign, 1.0)
        return RoundPosterior(answers, lines, posterior, log_evidence, begin.noise, renewed)
