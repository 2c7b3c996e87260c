"""Reciprocal fine-tuning: recommend, take the answers, learn, recommend again.

The app, the command line and every evaluation rank through this one loop.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from recommender.arrays import Bools, Floats, Ints
from recommender.models.ranker import Ranker, Storable
from recommender.models.registry import DEFAULT_MODEL, ranker_type
from recommender.problem import Answers, Predictors, Problem
from recommender.rounds import RoundRule, Rounds

PAPER_ROUNDS = 20


class Loop:
    def __init__(
        self,
        problem: Problem,
        model: str = DEFAULT_MODEL,
        predictors: Predictors = Predictors.ALL,
        seed: int = 0,
        kept: Mapping[str, Floats] | None = None,
    ) -> None:
        """`kept` are the `arrays` of an earlier loop with the same arguments. They spare the first fit."""
        self.problem = problem
        make: Callable[..., Ranker] = ranker_type(model)
        self.ranker = make(problem, predictors, seed, kept) if kept else make(problem, predictors, seed)
        self._last: tuple[tuple[Answers, Answers], Floats] | None = None

    def arrays(self) -> dict[str, Floats]:
        """What the model has learnt from history. Empty for a model that cannot take it back."""
        return self.ranker.arrays() if isinstance(self.ranker, Storable) else {}

    def index(self, settled: Answers = (), recent: Answers = ()) -> Floats:
        """(candidates,) the breeder index, given the answers at the last refit and those since."""
        answers = (settled, recent if self.ranker.learns_per_decision else ())
        if self._last is None or self._last[0] != answers:
            self._last = (answers, self.ranker.index(*answers))
        return self._last[1]


def best_first(index: Floats, among: Bools) -> Ints:
    """The rows marked in `among`, highest index first. The earlier row wins a tie."""
    rows = np.flatnonzero(among)
    return rows[np.argsort(-index[rows], kind="stable")]


@dataclass(frozen=True, eq=False)
class Replay:
    """One value per line, in the order of review."""

    rows: Ints
    rounds: Ints
    """0 for a line that was still unseen at the end; these follow in rank order."""
    shown_index: Floats


def replay(loop: Loop, selected: Bools, among: Bools | None = None, max_rounds: int = PAPER_ROUNDS) -> Replay:
    """Run the loop with known decisions standing in for the breeder, until all picks are found.

    Only the lines marked in `among` are shown. A line's answer is read after the line has been chosen.
    """
    unseen = np.ones(len(selected), dtype=bool) if among is None else among.copy()
    rounds = Rounds(RoundRule(target=int(selected[unseen].sum())))
    steps: list[tuple[int, int, float]] = []
    while rounds.accepted < rounds.rule.target and rounds.number <= max_rounds:
        index = loop.index(rounds.settled, rounds.recent)
        row = int(np.argmax(np.where(unseen, index, -np.inf)))
        steps.append((row, rounds.number, index[row]))
        unseen[row] = False
        rounds.decide([(row, bool(selected[row]))])
    if unseen.any():
        index = loop.index(rounds.settled, rounds.recent)
        steps += [(int(row), 0, index[row]) for row in best_first(index, unseen)]
    table = np.array(steps).reshape(-1, 3)
    return Replay(table[:, 0].astype(int), table[:, 1].astype(int), table[:, 2])
