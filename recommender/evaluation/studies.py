"""The paper's studies, each on one random sample of one cohort. Sizes count groups of eight lines."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from recommender.arrays import Bools, Ints
from recommender.evaluation import metrics
from recommender.evaluation.cases import GROUP, Case, draw_groups, narrowed, thinned
from recommender.evaluation.plans import EvaluationPlan, Score, Study
from recommender.loop import PAPER_ROUNDS, Loop, best_first, replay
from recommender.models.features import available
from recommender.problem import Answer, PastCohort, Predictors

PAST_COHORTS = 2
TRAINING_GROUPS = 50
"""From each cohort: 350 rejected and 50 accepted lines."""
VALIDATION_GROUPS = 10
FEWEST_GROUPS = 2
SIZES = (400, 500, 600, 700, 800)

_QUICK_VALIDATION_GROUPS = 50
"""The same top eighth of more lines: as much is learnt from one fit as from five of the paper's."""
_QUICK_CANDIDATES = 900
_QUICK_HISTORY = 2500
_SampledLoop = tuple[Ints, Case, Loop]
"""The sampled rows of the cohort, the case of those, and its loop."""


class _StudyPoint(NamedTuple):
    """One prediction of the hidden lines."""

    study: Study
    scheme: str
    groups: float
    """To train on, of every cohort, or as many fewer as the cohort is small."""
    size: int | None = None


@dataclass(frozen=True, eq=False)
class StudySample:
    """Every model and predictor set is given the same lines in the same repeat."""

    case: Case
    plan: EvaluationPlan
    model: str
    predictors: Predictors
    repeat: int

    def scores(self, *studies: Study) -> list[Score]:
        points = [point for point in self._points() if point.study in studies]
        # Learning the history is the slow part, so points that have the same one follow each other.
        pose = lru_cache(1)(self._pose)
        found = {point: self._predict(point, pose) for point in sorted(points, key=self._history_sizes)}
        replayed = self._fine_tuning() if Study.FINE_TUNING in studies else ()
        return [*(score for point in points for score in found[point]), *replayed]

    def _points(self) -> Iterator[_StudyPoint]:
        yield from (_StudyPoint(Study.FORWARD, scheme, TRAINING_GROUPS) for scheme in "AB")
        # Both schemes with the same number of lines, which tells more lines from fresher lines.
        for size in SIZES if self.plan.full else SIZES[::2]:
            yield _StudyPoint(Study.TRAINING_SIZE, "A", size / GROUP / PAST_COHORTS, size)
            yield _StudyPoint(Study.TRAINING_SIZE, "B", size / GROUP / (PAST_COHORTS + 1), size)

    def _predict(
        self, point: _StudyPoint, pose: Callable[[tuple[int, ...], int], _SampledLoop]
    ) -> list[Score]:
        known = _part(self._spare, point.groups) if point.scheme == "B" else 0
        # The paper's model sees only the lines that it trains on or predicts. In a quick run, as in the app,
        # it also sees those without an answer, and one model then serves both schemes.
        rows, case, loop = pose(self._history_sizes(point), known if self.plan.full else self._spare)
        trained, tested = np.isin(rows, self._groups[-1][:known]), np.isin(rows, self._hidden)
        settled = tuple(Answer(int(row), bool(case.selected[row])) for row in np.flatnonzero(trained))
        hits = case.selected[best_first(loop.index(settled), tested)]
        lines = len(settled) + sum(len(past.answers) for past in case.problem.history)
        return [
            Score(point.study, measure.__name__, measure(hits), point.scheme, point.size, lines)
            for measure in (metrics.precision, metrics.mcc, metrics.auc)
        ]

    def _pose(self, history_sizes: tuple[int, ...], shown: int) -> _SampledLoop:
        rows = self._random().permutation(np.r_[self._groups[-1][:shown].ravel(), self._hidden])
        case = narrowed(self.case, rows, self._history(history_sizes))
        return rows, case, self._loop(case)

    def _fine_tuning(self) -> Iterator[Score]:
        if self.plan.full:
            rows = self._groups[-1][: TRAINING_GROUPS + VALIDATION_GROUPS].ravel()
            case = narrowed(
                self.case,
                self._random().permutation(rows),
                self._history([TRAINING_GROUPS] * (len(self._groups) - 1)),
            )
        else:
            case = thinned(self.case, _QUICK_CANDIDATES, _QUICK_HISTORY, self._random())
        replayed = replay(self._loop(case), case.selected)
        yield from _progress(case.selected[replayed.rows], replayed.rounds)

    def _history_sizes(self, point: _StudyPoint) -> tuple[int, ...]:
        return tuple(_part(min(len(groups), TRAINING_GROUPS), point.groups) for groups in self._groups[:-1])

    def _history(self, sizes: Sequence[int]) -> list[tuple[PastCohort, Ints]]:
        drawn = zip(self.case.problem.history[-PAST_COHORTS:], self._groups[:-1], sizes, strict=True)
        return [(past, groups[:size].ravel()) for past, groups, size in drawn]

    @property
    def _spare(self) -> int:
        """How many of the cohort's own groups may be trained on."""
        own = len(self._groups[-1])
        return min(TRAINING_GROUPS, own - min(VALIDATION_GROUPS, max(own // 3, 1)))

    @property
    def _hidden(self) -> Ints:
        count = VALIDATION_GROUPS if self.plan.full else _QUICK_VALIDATION_GROUPS
        return self._groups[-1][self._spare :][:count].ravel()

    @cached_property
    def _groups(self) -> list[Ints]:
        """Of the earlier cohorts, and last of the cohort itself."""
        random, history = self._random(), self.case.problem.history[-PAST_COHORTS:]
        return [
            draw_groups(each, random) for each in (*(past.answers for past in history), self.case.answers)
        ]

    def _random(self) -> np.random.Generator:
        return np.random.default_rng([self.plan.seed, self.repeat, *self.case.name.encode()])

    def _loop(self, case: Case) -> Loop:
        # A sample in which no line has the predictors can only be put in random order.
        model = self.model if available(case.problem, self.predictors) else "random"
        return Loop(case.problem, model, self.predictors, int(self._random().spawn(1)[0].integers(2**31)))


def score_rows(runs: Sequence[tuple[StudySample, Sequence[Study]]]) -> list[tuple[object, ...]]:
    """The cohort, repeat, model and predictors, and then the fields of each score."""
    return [
        (sample.case.name, sample.repeat + 1, sample.model, sample.predictors, *score)
        for sample, studies in runs
        for score in sample.scores(*studies)
    ]


def _part(held: int, wanted: float) -> int:
    """Of a cohort that holds fewer than the paper's groups, the same share."""
    return max(round(held * (wanted / TRAINING_GROUPS)), 1)


def _progress(hits: Bools, rounds: Ints) -> Iterator[Score]:
    study = Study.FINE_TUNING
    yield Score(study, "auc", metrics.auc(hits))
    yield Score(study, "reviewed_to_find_90", metrics.share_reviewed(hits))
    yield Score(study, "work_saved", metrics.work_saved(hits))
    found = np.r_[0, np.cumsum(hits)] / hits.sum()
    for number in range(1, PAPER_ROUNDS + 1):
        seen = np.count_nonzero((rounds > 0) & (rounds <= number))
        yield Score(study, "found_by_round", found[seen], round=number)
        yield Score(study, "reviewed_by_round", seen / len(hits), round=number)
    for percent in range(0, 101, 5):
        yield Score(
            study, "found_by_effort", found[round(len(hits) * percent / 100)], percent_reviewed=percent
        )
