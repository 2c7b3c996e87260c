"""The paper's studies, each on one random sample of one cohort. Sizes count groups of eight lines."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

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


@dataclass(frozen=True, eq=False)
class StudySample:
    """Every model and predictor set is given the same lines in the same repeat."""

    case: Case
    plan: EvaluationPlan
    model: str
    predictors: Predictors
    repeat: int

    def scores(self, study: Study) -> list[Score]:
        studies = {
            Study.FORWARD: self._forward,
            Study.TRAINING_SIZE: self._training_size,
            Study.FINE_TUNING: self._fine_tuning,
        }
        return list(studies[study]())

    def _forward(self) -> Iterator[Score]:
        yield from self._predict(Study.FORWARD, "A", TRAINING_GROUPS)
        yield from self._predict(Study.FORWARD, "B", TRAINING_GROUPS)

    def _training_size(self) -> Iterator[Score]:
        """Both schemes with the same number of lines, which tells more lines from fresher lines."""
        for size in SIZES if self.plan.full else SIZES[::2]:
            yield from self._predict(Study.TRAINING_SIZE, "A", size / GROUP / PAST_COHORTS, size)
            yield from self._predict(Study.TRAINING_SIZE, "B", size / GROUP / (PAST_COHORTS + 1), size)

    def _predict(self, study: Study, scheme: str, each: float, size: int | None = None) -> Iterator[Score]:
        """Train on `each` groups of every cohort, or as many fewer as the cohort is small."""
        own, share = self._groups[-1], each / TRAINING_GROUPS
        spare = min(TRAINING_GROUPS, len(own) - min(VALIDATION_GROUPS, max(len(own) // 3, 1)))
        known = own[: _part(spare, share) if scheme == "B" else 0].ravel()
        hidden = own[spare:][: VALIDATION_GROUPS if self.plan.full else _QUICK_VALIDATION_GROUPS].ravel()
        rows = self._random().permutation(np.r_[known, hidden])
        case = narrowed(self.case, rows, self._history(share))

        tested = np.isin(rows, hidden)
        settled = tuple(Answer(int(row), bool(case.selected[row])) for row in np.flatnonzero(~tested))
        hits = case.selected[best_first(self._loop(case).index(settled), tested)]
        lines = len(settled) + sum(len(past.answers) for past in case.problem.history)
        for measure in (metrics.precision, metrics.mcc, metrics.auc):
            yield Score(study, measure.__name__, measure(hits), scheme, size, lines)

    def _fine_tuning(self) -> Iterator[Score]:
        if self.plan.full:
            rows = self._groups[-1][: TRAINING_GROUPS + VALIDATION_GROUPS].ravel()
            case = narrowed(self.case, self._random().permutation(rows), self._history(1))
        else:
            case = thinned(self.case, _QUICK_CANDIDATES, _QUICK_HISTORY, self._random())
        replayed = replay(self._loop(case), case.selected)
        yield from _progress(case.selected[replayed.rows], replayed.rounds)

    def _history(self, share: float) -> list[tuple[PastCohort, Ints]]:
        drawn = zip(self.case.problem.history[-PAST_COHORTS:], self._groups[:-1], strict=True)
        return [
            (past, groups[: _part(min(len(groups), TRAINING_GROUPS), share)].ravel())
            for past, groups in drawn
        ]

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


def _part(groups: int, share: float) -> int:
    return max(round(groups * share), 1)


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
