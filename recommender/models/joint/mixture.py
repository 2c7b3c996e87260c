"""A round under all scenarios at once, each weighed by how well it foresaw the answers."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.special import ndtr, ndtri

from recommender.arrays import Floats
from recommender.models.joint.encoding import Encoding
from recommender.models.joint.inference import Fit, fit
from recommender.models.joint.lines import Lines
from recommender.models.joint.posterior import Posterior
from recommender.models.joint.rounds import RoundPosterior, Track
from recommender.models.joint.scenarios import Scenario
from recommender.problem import Answers

SWEEPS, MARKER_SWEEPS = 8, 3
OUT_OF_THE_RUNNING = 6.0
"""A scenario whose log chance is this far behind the best sits out the round."""
HOPELESS = 8.0
"""The fit of one that will stay this far behind is not finished."""
NEGLIGIBLE = 0.004
START_SAY = 0.5
SLIPS = 0.002
"""The share of decisions that follow no rule. It keeps even the surest lines apart and in order."""


@dataclass(frozen=True, eq=False)
class Mixture:
    weights: Floats
    posteriors: list[RoundPosterior]
    """Of the scenarios that count, the likeliest first."""
    start: Floats | None = None
    """The index before any answer, given while the order is to stay near it."""
    genes: Floats | None = None
    """What major genes add to the probit of each line's index."""

    @cached_property
    def index(self) -> Floats:
        leading = self.posteriors[0].margin
        chance = sum(weight * each.index for weight, each in zip(self.weights, self.posteriors, strict=True))
        index: Floats = (1 - SLIPS) * chance + SLIPS * (0.5 + 0.5 * leading / (1 + np.abs(leading)))
        if self.genes is not None:
            index = ndtr(ndtri(index) + self.genes)
        return index if self.start is None else _near(self.start, index)


def _near(start: Floats, index: Floats) -> Floats:
    """The values of `index`, in an order between its own and that of `start`.

    A run of accepts fits any taste that likes those lines. Left alone, the model would show more of whatever
    they happen to share, see those accepted too, and wander off.
    """
    first, now = (np.sort(each).searchsorted(each) for each in (start, index))
    return in_order_of(START_SAY * first + (1 - START_SAY) * now, index)


def in_order_of(order: Floats, values: Floats) -> Floats:
    """The same values, the highest going to the highest in `order`. Ties get the same."""
    reordered: Floats = np.interp(order, np.sort(order), np.sort(values))
    return reordered


class Round:
    def __init__(
        self, encoding: Encoding, scenarios: list[Scenario], settled: Answers, *, in_sequence: bool = True
    ) -> None:
        self.settled = settled
        answered = encoding.in_sequence(settled) if in_sequence else encoding.observations(-1, settled)
        # Markers cost the most, so all scenarios are first fitted without them.
        narrow = encoding.width_without_markers
        wide = [at for at, each in enumerate(scenarios) if len(each.prior.mean) > narrow]
        fits: list[Fit] = []
        scores: list[float] = []
        for at, each in enumerate(scenarios):
            # One that has yet to see the markers may still catch up.
            best = -np.inf if at in wide else max(scores, default=-np.inf)
            to_beat = best - HOPELESS - each.log_chance
            fits.append(_fit(each, *answered, narrow, SWEEPS if settled else 1, to_beat=to_beat))
            scores.append(each.log_chance + fits[at].log_evidence)
        best_wide = max((scores[at] for at in wide), default=0)
        for at in wide:
            if scores[at] > best_wide - OUT_OF_THE_RUNNING:
                sweeps = MARKER_SWEEPS if settled else 1
                fits[at] = _fit(scenarios[at], *answered, len(encoding.groups), sweeps, fits[at])
                scores[at] = scenarios[at].log_chance + fits[at].log_evidence
        self.tracks = [
            Track(encoding, found, _unpivoted(found.posteriors[0], scenario.pivot), score)
            for scenario, found, score in zip(scenarios, fits, scores, strict=True)
            if score > max(scores) - OUT_OF_THE_RUNNING
        ]
        self._last: tuple[Answers, Mixture] | None = None

    @property
    def likeliest(self) -> RoundPosterior:
        """At the round's start."""
        return max((track.start for track in self.tracks), key=lambda each: each.log_evidence)

    def after(self, recent: Answers) -> Mixture:
        if self._last is None or self._last[0] != recent:
            posteriors = sorted((track.after(recent) for track in self.tracks), key=lambda p: -p.log_evidence)
            weights = np.exp(
                np.array([each.log_evidence for each in posteriors]) - posteriors[0].log_evidence
            )
            weights = weights[weights > NEGLIGIBLE * weights.sum()]
            self._last = recent, Mixture(weights / weights.sum(), posteriors[: len(weights)])
        return self._last[1]


def _fit(
    scenario: Scenario,
    lines: Lines,
    signs: Floats,
    width: int,
    sweeps: int,
    start: Fit | None = None,
    to_beat: float = -np.inf,
) -> Fit:
    """Features are measured from the pivot, which makes the level independent of the weights beforehand."""
    lines, prior = lines.narrowed(width), scenario.prior.narrowed(width)
    pivot = scenario.pivot[:width].astype(np.float32)
    left_out = scenario.pivot[width:] @ scenario.prior.mean[width:]
    prior = replace(prior, mean=np.r_[prior.mean[0] + left_out, prior.mean[1:]])
    pivoted = replace(lines, features=lines.features + lines.features[:, :1] * pivot)
    return fit([(pivoted, signs)], prior, sweeps, start, to_beat)


def _unpivoted(posterior: Posterior, pivot: Floats) -> Posterior:
    posterior, pivot = posterior.copy(), pivot[: len(posterior.mean)]
    posterior.mean[0] += pivot @ posterior.mean
    posterior.covariance[0] += pivot @ posterior.covariance
    posterior.covariance[:, 0] += posterior.covariance @ pivot
    posterior.family_slope -= posterior.family_slope[:, :1] * pivot
    return posterior
