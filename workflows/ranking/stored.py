"""Keeping a large problem's fit to history on disk, so that it outlasts a restart."""

from recommender.loop import Loop
from recommender.problem import Predictors, Problem
from workflows.catalogue import markers
from workflows.core.cache import StoredArrays
from workflows.core.workspace import Workspace

_CALLS_A_VALUE = 50
"""A trait value costs a model about as much time as so many marker calls."""


def fitted_loop(workspace: Workspace, problem: Problem, model: str, predictors: Predictors) -> Loop:
    """To the last bit the loop that a new fit would give."""
    if not is_large(problem):
        return Loop(problem, model, predictors)
    place = StoredArrays(workspace, "history", problem, model, predictors.value)
    kept = place.read()
    loop = Loop(problem, model, predictors, kept=kept)
    if not kept and (arrays := loop.arrays()):
        place.write(arrays)
    return loop


def is_large(problem: Problem) -> bool:
    """Whether what is learnt from it is worth a file."""
    values = sum(past.cohort.scores.size for past in problem.history) + problem.candidates.scores.size
    return problem.calls.size + _CALLS_A_VALUE * values >= markers.CALLS_WORTH_STORING
