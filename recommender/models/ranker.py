"""The interface that every model offers to the loop."""

from typing import ClassVar, Protocol, runtime_checkable

from recommender.arrays import Floats
from recommender.problem import Answers, Predictors, Problem


class Ranker(Protocol):
    learns_per_decision: ClassVar[bool]
    """Whether `recent` answers count. If not, the index holds still until the round ends."""

    def __init__(self, problem: Problem, predictors: Predictors, seed: int) -> None: ...

    def index(self, settled: Answers, recent: Answers) -> Floats:
        """(candidates,) the probability that the breeder accepts each line.

        `settled` are this cohort's answers at the last refit and `recent` those given since. A model may
        remember work between calls, but the result depends on the arguments alone, to the last bit:
        that is why undoing and reopening restore a ranking.
        """
        ...


@runtime_checkable
class Storable(Protocol):
    """A ranker that takes its `arrays` back as a fourth argument, and then ranks the same to the last bit."""

    def arrays(self) -> dict[str, Floats]: ...
