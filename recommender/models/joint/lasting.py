"""The breeder index of a line that does not exist yet, from what lasts of the breeder's taste in traits."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr

from recommender.arrays import Floats
from recommender.models.directions import level_for
from recommender.models.joint.encoding import Encoding
from recommender.models.joint.mixture import Round
from recommender.models.joint.traits import FARTHEST
from recommender.problem import Problem

_SCORES = np.linspace(-FARTHEST, FARTHEST, 141)


@dataclass(frozen=True, eq=False)
class LastingIndex:
    """chance = Φ(sum of the traits' curves - bar), as if the line stood among today's candidates.

    Values are in the traits' own units. Families, markers and this season's mood count as noise.
    """

    grid: Floats
    """(traits, points) rising values. A curve is level beyond its ends."""
    curves: Floats
    """(traits, points) what each of those values adds."""
    weights: Floats
    """(traits,) the curves' straight-line part, per unit of each trait."""
    bar: float

    def curve(self, trait: int, values: Floats) -> Floats:
        """An unknown value adds nothing."""
        added: Floats = np.nan_to_num(np.interp(values, self.grid[trait], self.curves[trait]))
        return added

    def appeal(self, values: Floats) -> Floats:
        """From (..., traits) to (...)."""
        curves = (self.curve(trait, values[..., trait]) for trait in range(len(self.weights)))
        return sum(curves, np.zeros(values.shape[:-1]))

    def chance(self, values: Floats) -> Floats:
        """From (..., traits) to (...)."""
        chance: Floats = ndtr(self.appeal(values) - self.bar)
        return chance


def lasting_index(problem: Problem, encoding: Encoding, fitted: Round) -> LastingIndex:
    """The bar is the one at which as many candidates pass as the breeder index expects."""
    known = np.ma.masked_invalid(problem.candidates.values)
    centres, spreads = np.ma.filled(known.mean(axis=0), 0.0), np.ma.filled(known.std(axis=0), 0.0)
    units = np.where(spreads > 0, spreads, 1.0)
    likeliest = max(fitted.tracks, key=lambda track: track.start.log_evidence)
    lines, lasting, now = likeliest.start.lines, likeliest.lasting, likeliest.start

    curves, slopes = np.zeros((len(centres), len(_SCORES))), np.zeros(len(centres))
    appeal = np.zeros(len(problem.candidates))
    for trait, bends in enumerate(encoding.bends):
        if spreads[trait] > 0:
            columns = np.flatnonzero(encoding.sources == trait)
            bent = bends.at(_SCORES) - bends.at(lines.features[:, columns[0]]).mean(axis=0)
            curves[trait] = np.column_stack([_SCORES, bent]) @ lasting[columns]
            slopes[trait] = lasting[columns[0]]
            appeal += lines.features[:, columns] @ lasting[columns]

    noise = np.sqrt(np.mean(now.spread**2) + np.var(now.posterior.appeal(lines) - appeal))
    return LastingIndex(
        grid=centres[:, None] + units[:, None] * _SCORES,
        curves=curves / noise,
        weights=slopes / units / noise,
        bar=-level_for(fitted.after(()).index.sum(), appeal / noise, 1.0),
    )
