"""Where every model starts before it has decisions to learn from: the traits' good directions."""

import numpy as np
from scipy.special import ndtr

from recommender.arrays import Floats
from recommender.problem import Answers, Problem

DIRECTION_STRENGTH = 0.6
"""Probit units per standard deviation of the equal-weight index: traits explain a quarter of a decision."""


def has_both_answers(problem: Problem, answers: Answers) -> bool:
    """Whether history and `answers` together hold an accept and a reject, the least a classifier needs."""
    groups = (answers, *(past.answers for past in problem.history))
    return all(any(answer.accepted == kind for group in groups for answer in group) for kind in (True, False))


def starting_index(problem: Problem) -> Floats:
    """(candidates,) probabilities from the directions alone, which add up to the target."""
    scores = np.nan_to_num(problem.candidates.scores)
    appeal = scores @ starting_weights(scores, wishes(problem))
    index: Floats = ndtr(appeal + level_for(problem.target, appeal, 1.0))
    return index


def wishes(problem: Problem) -> Floats:
    """(traits,) the breeder's own weights, the largest being 1, or else the traits' good directions."""
    if problem.weights is None or not problem.weights.any():
        return problem.directions
    relative: Floats = problem.weights / np.abs(problem.weights).max()
    return relative


def starting_weights(scores: Floats, directions: Floats) -> Floats:
    """(traits,) probit weights for the complete `scores`, in the ratios of `directions`."""
    spread = (scores @ directions).std() if len(scores) else 0.0
    # Traits that cancel each other out leave a small spread, which must not inflate the weights.
    weights: Floats = DIRECTION_STRENGTH * directions / max(spread, 1.0)
    return weights


def level_for(target: float, appeal: Floats, spread: Floats | float) -> float:
    """The intercept at which the probabilities Φ((appeal + intercept) / spread) add up to `target`."""
    target = min(max(target, 0.5), len(appeal) - 0.5)
    low, high = -50.0, 50.0
    for _ in range(32):
        level = (low + high) / 2
        low, high = (level, high) if ndtr((appeal + level) / spread).sum() < target else (low, level)
    return level
