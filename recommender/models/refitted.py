"""What the models that are refitted each round share: training sets, gaps, tuning and the first ranking."""

from abc import ABC, abstractmethod
from typing import ClassVar, Generic, TypeVar

import numpy as np
from scipy.special import ndtr, ndtri

from recommender.arrays import Bools, Floats, Ints
from recommender.errors import UserError
from recommender.models.directions import level_for, starting_index
from recommender.models.features import Features, features, training_lines
from recommender.models.registry import DEFAULT_MODEL
from recommender.problem import Answers, Predictors, Problem, answer_columns

Tuning = TypeVar("Tuning")

SUREST = 1e-6
"""No classifier is believed closer than this to 0 or 1."""
DIRECTIONS_WORTH = 30
"""With no history, the traits' directions weigh as much as this many answers."""


class Refitted(ABC, Generic[Tuning]):
    """A classifier for each kind of predictor, joined on the probit scale.

    Each says how far a line stands from the other candidates that have that kind of data. A line without it
    stands in their middle, so having been genotyped counts neither for nor against a line.
    """

    learns_per_decision: ClassVar[bool] = False

    def __init__(self, problem: Problem, predictors: Predictors, seed: int) -> None:
        self.seed = seed
        self._problem = problem
        self._kinds = features(problem, predictors)
        self._lines, self._accepted, self._first = training_lines(problem)
        self._tunings: dict[Predictors, Tuning] = {}
        self._last: tuple[Answers, Floats] | None = None
        for kind in self._kinds:
            self._check_size(kind, self._lines)

    @staticmethod
    def can_serve(lines: int, width: int) -> bool:
        """False for a training set that would keep the breeder waiting for a minute every round."""
        return True

    @classmethod
    def require_size(cls, lines: int, width: int, kind: Predictors) -> None:
        if not cls.can_serve(lines, width):
            raise UserError(
                f"This model is too slow for about {lines:,} decided lines with {width:,} {kind}. "
                f"Choose the model '{DEFAULT_MODEL}', which is made for that size."
            )

    @abstractmethod
    def tune(self, train: Floats, accepted: Bools) -> Tuning:
        """The slow choices, such as a penalty. Those made on a large enough history serve every round."""

    @abstractmethod
    def probability(self, tuning: Tuning, train: Floats, accepted: Bools, test: Floats) -> Floats:
        """(test rows,) from a fit on `train`, which holds both kinds of answer."""

    def index(self, settled: Answers, recent: Answers) -> Floats:
        if self._last is None or self._last[0] != settled:
            self._last = settled, self._refit(settled)
        return self._last[1].copy()

    def _refit(self, settled: Answers) -> Floats:
        rows, kept, _ = answer_columns(settled)
        lines = np.append(self._lines, self._first + rows)
        accepted = np.append(self._accepted, kept == 1)
        kinds = [kind for kind in self._kinds if len(np.unique(accepted[kind.known[lines]])) == 2]
        if not kinds:
            return starting_index(self._problem)

        levels, standings = zip(*(self._fit(kind, lines, accepted) for kind in kinds), strict=True)
        # The kinds partly tell the same story: their sum would overstate it, and their mean understate it.
        appeal = np.mean(levels) + np.sum(standings, axis=0) / np.sqrt(len(kinds))
        if not len(self._lines) and kinds[0].kind == Predictors.TRAITS:
            trust = len(lines) / (len(lines) + DIRECTIONS_WORTH)
            appeal = trust * appeal + (1 - trust) * _appeal(starting_index(self._problem))
        # History misjudges the level: each cohort's markers look better than the last's, and often only the
        # best lines were reviewed. So the target sets it, until this cohort's own answers take over.
        unanswered = 1 - len(settled) / len(appeal)
        index: Floats = ndtr(appeal + unanswered * level_for(self._problem.target, appeal, 1.0))
        return index

    def _fit(self, kind: Features, lines: Ints, accepted: Bools) -> tuple[float, Floats]:
        """The candidates' mean appeal, and each one's distance from it."""
        self._check_size(kind, lines)
        usable = kind.known[lines]
        train, outcome = kind.matrix(lines[usable]), accepted[usable]
        rows = np.flatnonzero(kind.known[self._first :])
        tuning = self._tuning(kind, train, outcome)
        appeal = _appeal(self.probability(tuning, train, outcome, kind.matrix(self._first + rows)))
        standing = np.zeros(len(self._problem.candidates))
        standing[rows] = appeal - appeal.mean()
        # Where mostly the kept lines were genotyped, their rate of acceptance is not the programme's.
        return appeal.mean() + ndtri(accepted.mean()) - ndtri(outcome.mean()), standing

    def _check_size(self, kind: Features, lines: Ints) -> None:
        self.require_size(int(kind.known[lines].sum()), kind.width, kind.kind)

    def _tuning(self, kind: Features, train: Floats, accepted: Bools) -> Tuning:
        past = int(kind.known[self._lines].sum())
        if 3 * past < len(train) or len(np.unique(accepted[:past])) < 2:
            return self.tune(train, accepted)
        if kind.kind not in self._tunings:
            self._tunings[kind.kind] = self.tune(train[:past], accepted[:past])
        return self._tunings[kind.kind]


def _appeal(probability: Floats) -> Floats:
    appeal: Floats = ndtri(probability.astype(float).clip(SUREST, 1 - SUREST))
    return appeal
