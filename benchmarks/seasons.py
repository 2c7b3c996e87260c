"""A season played through the loop, and what the breeder was shown on the way."""

from dataclasses import dataclass

import numpy as np

from recommender.arrays import Bools, Floats, Ints
from recommender.loop import Loop
from recommender.models.explainer import Explainer
from recommender.problem import Problem
from recommender.rounds import RoundRule, Rounds

STOPS = (0.05, 0.1, 0.15, 0.25, 0.45)
"""The shares of a cohort reviewed at which the estimate of lines left is checked, and last the end."""
TURN = 0.08
"""The share reviewed at which a breeder may change their mind."""
SMALLEST_ROUND = 20


@dataclass(frozen=True, eq=False)
class Played:
    shown: Floats
    hits: Bools
    """The index of each reviewed line when it was shown, and whether it was accepted."""
    moves: Floats
    """After each decision, the largest change in an unreviewed line's index."""
    ends_round: Bools
    left: Ints
    covered: Bools
    """At each stop where a number was shown: the true number of lines left, and whether the range held it."""


def play(problem: Problem, selected: Bools, selected_later: Bools) -> Played:
    loop, rounds = Loop(problem), Rounds(RoundRule(problem.target, SMALLEST_ROUND))
    assert isinstance(loop.ranker, Explainer)
    unseen, index = np.ones(len(selected), bool), loop.index()
    stops = [round(share * len(selected)) for share in STOPS]
    steps, checks = [], []
    for seen in range(1, stops[-1] + 1):
        wanted = selected if seen <= TURN * len(selected) else selected_later
        row = int(np.argmax(np.where(unseen, index, -1)))
        unseen[row] = False
        rounds.decide([(row, bool(wanted[row]))])
        before, index = index, loop.index(rounds.settled, rounds.recent)
        steps.append((before[row], wanted[row], np.abs(index - before)[unseen].max(), not rounds.recent))
        if seen in stops:
            left = loop.ranker.lines_left(rounds.settled, rounds.recent, np.flatnonzero(unseen))
            if left.supported:
                checks.append((truth := wanted[unseen].sum(), left.low <= truth <= left.high))
    (shown, hits, moves, ends), (counts, covered) = np.array(steps).T, np.array(checks, int).reshape(-1, 2).T
    return Played(shown, hits > 0, moves, ends > 0, counts, covered > 0)
