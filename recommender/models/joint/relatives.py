"""The decided lines that a candidate resembles most, by the marker features that the model itself uses."""

import numpy as np

from recommender.arrays import Floats, Ints
from recommender.models.explainer import Relative
from recommender.models.joint.encoding import Encoding, Part
from recommender.problem import Answers, PastCohort

NEAREST = 5
LEAST_LIKENESS = 0.2
"""About the genomic correlation of half sibs."""


class Relatives:
    def __init__(self, encoding: Encoding, history: tuple[PastCohort, ...]) -> None:
        markers = slice(len(encoding.groups) - len(encoding.columns(Part.MARKERS)), None)
        self._markers = [lines.features[:, markers] for lines in encoding.cohorts]
        self._earlier = [self._decided(number, past.answers) for number, past in enumerate(history)]

    def nearest(self, answers: Answers, rows: Ints) -> list[tuple[Relative, ...]]:
        """For each of the candidates' `rows`, among the history and these answers on the candidates."""
        asked, now = _unit_length(self._markers[-1][rows]), len(self._earlier)
        found: list[list[tuple[float, Relative]]] = [[] for _ in rows]
        for number, (given, markers) in enumerate([*self._earlier, self._decided(now, answers)]):
            for row, near, alike in zip(rows, found, asked @ markers.T, strict=True):
                close = np.flatnonzero(alike >= LEAST_LIKENESS)
                closest = close[np.argsort(-alike[close])[: NEAREST + 1]]
                near += [
                    (-alike[i], Relative(number, given[i].row, given[i].accepted))
                    for i in closest
                    if (number, given[i].row) != (now, row)
                ]
        return [tuple(relative for _, relative in sorted(near)[:NEAREST]) for near in found]

    def _decided(self, cohort: int, answers: Answers) -> tuple[Answers, Floats]:
        return answers, _unit_length(self._markers[cohort][[answer.row for answer in answers]])


def _unit_length(features: Floats) -> Floats:
    unit: Floats = features / np.maximum(np.sqrt(np.einsum("ij,ij->i", features, features)), 1e-9)[:, None]
    return unit
