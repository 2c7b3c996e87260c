"""What the model can say beside its ranking: why, how many lines are left, and how narrow the set is."""

from collections.abc import Callable, Iterable
from weakref import ref

import numpy as np

from recommender.loop import best_first
from recommender.models.explainer import Explainer
from workflows.ranking import diversity
from workflows.ranking.ranking import Learner, Ranking
from workflows.ranking.reasons import Reason, lines_left_sentence, reasons
from workflows.selections import limits
from workflows.selections.state import State

EXPLAINED_AHEAD = 8


class Insight:
    """Without a learner, or from a model that cannot explain itself, it has less to say."""

    def __init__(self, state: State, ranking: Ranking, learner: Learner | None = None) -> None:
        cohort = ranking.cohort
        self.narrowing = diversity.breadth(cohort, state, learner.inputs if learner else None).warning
        self.lines_left = ""
        self.reasons: dict[int, list[Reason]] = {}
        """By entry id: for the next lines, and those that `explain` has been asked about."""
        self._learner: Callable[[], Learner | None] = lambda: None
        if learner and isinstance(learner.loop.ranker, Explainer):
            # Weakly, since far more insights are kept than there is memory for models.
            self._learner, self._answers = ref(learner), learner.answers(state)
            waiting = limits.waiting(cohort, state)
            rows = np.flatnonzero(waiting[learner.inputs.candidates.rows])
            with learner.lock:
                left = _explainer(learner).lines_left(*self._answers, rows)
            self.lines_left = lines_left_sentence(left, len(rows))
            self.explain(cohort.entry_ids[best_first(ranking.index, waiting)[:EXPLAINED_AHEAD]].tolist())

    def explain(self, entries: Iterable[int]) -> None:
        """Adds to `reasons`, unless the model is busy or has been let go."""
        if (learner := self._learner()) is None:
            return
        inputs = learner.inputs
        new = [entry for entry in entries if entry not in self.reasons and entry in inputs.candidates.row_of]
        if new and learner.lock.acquire(blocking=False):
            try:
                rows = np.array([inputs.candidates.row_of[entry] for entry in new])
                parts = _explainer(learner).contributions(*self._answers, rows)
            finally:
                learner.lock.release()
            settled, recent = self._answers
            self.reasons = self.reasons | dict(
                zip(new, reasons(inputs, settled + recent, parts), strict=True)
            )


def _explainer(learner: Learner) -> Explainer:
    assert isinstance(learner.loop.ranker, Explainer)
    return learner.loop.ranker
