"""Traits and markers as plain matrices, for the models that are refitted each round.

The two kinds stay apart, since a few traits drown among thousands of markers. A line that lacks a kind
altogether is left out of it rather than filled in: a tree would recognise the filling.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from recommender.arrays import Bools, Floats, Ints
from recommender.errors import UserError
from recommender.genomics import doses
from recommender.problem import Predictors, Problem


@dataclass(frozen=True, eq=False)
class Features:
    """One kind of predictor. Lines are numbered through the history's cohorts and then the candidates."""

    kind: Predictors
    width: int
    known: Bools
    """(lines,) who has this kind of data."""
    matrix: Callable[[Ints], Floats]
    """From numbers of known lines to their float32 rows, without gaps."""


def available(problem: Problem, predictors: Predictors) -> list[Features]:
    """The kinds asked for that some candidate has."""
    return [
        kind
        for kind in (_traits(problem), marker_features(problem))
        if predictors in (kind.kind, Predictors.ALL) and kind.known[-len(problem.candidates) :].any()
    ]


def features(problem: Problem, predictors: Predictors) -> list[Features]:
    """As `available`, but it is an error to ask for just one kind that no candidate has."""
    kinds = available(problem, predictors)
    if not kinds and predictors != Predictors.ALL:
        raise UserError(
            f"No line of this cohort has usable {predictors}. Import them, or choose the predictors 'all'."
        )
    return kinds


def training_lines(problem: Problem) -> tuple[Ints, Bools, int]:
    """The history's decided lines, whether each was accepted, and the first candidate's number."""
    lines: list[int] = []
    accepted: list[bool] = []
    first = 0
    for past in problem.history:
        lines += [first + answer.row for answer in past.answers]
        accepted += [answer.accepted for answer in past.answers]
        first += len(past.cohort)
    return np.array(lines, int), np.array(accepted, bool), first


def _traits(problem: Problem) -> Features:
    """A gap counts as the cohort's mean. Traits that do not vary among the candidates cannot rank them."""
    scores = np.vstack([past.cohort.scores for past in problem.history] + [problem.candidates.scores])
    scores = scores[:, np.nan_to_num(problem.candidates.scores).any(axis=0)]
    filled = np.nan_to_num(scores).astype(np.float32)
    known = np.isfinite(scores).sum(axis=1) > 0
    return Features(Predictors.TRAITS, scores.shape[1], known, filled.__getitem__)


def marker_features(problem: Problem) -> Features:
    rows = np.hstack([past.cohort.genotypes for past in problem.history] + [problem.candidates.genotypes])
    width = problem.calls.shape[1]
    known = (rows >= 0) & (width > 0)
    return Features(Predictors.MARKERS, width, known, lambda lines: doses.signed(problem.calls[rows[lines]]))
