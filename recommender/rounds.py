"""The paper's rounds: which answers a refit has taken in, and when the next one is due."""

from collections.abc import Iterable
from copy import copy
from dataclasses import dataclass

from recommender.problem import Answer, Answers


@dataclass(frozen=True)
class RoundRule:
    """A round has as many decisions as the target still lacks, at least `smallest`, unless `fixed`."""

    target: int
    smallest: int = 1
    fixed: int | None = None

    def size(self, accepted: int) -> int:
        return self.fixed or max(self.target - accepted, self.smallest)


class Rounds:
    """Follows one selection's decisions. The same steps always lead to the same state."""

    def __init__(self, rule: RoundRule) -> None:
        self.rule = rule
        self.number = 1
        self.size = rule.size(0)
        self.done = 0
        self.accepted = 0
        self._decided: set[int] = set()
        self._settled: dict[int, Answer] = {}
        self._recent: dict[int, Answer] = {}

    def __copy__(self) -> "Rounds":
        twin = Rounds(self.rule)
        vars(twin).update({name: copy(value) for name, value in vars(self).items()})
        return twin

    @property
    def left(self) -> int:
        return self.size - self.done

    @property
    def settled(self) -> Answers:
        """The answers that the last refit took in and that still stand, oldest first."""
        return tuple(self._settled.values())

    @property
    def recent(self) -> Answers:
        """The answers given since, oldest first."""
        return tuple(self._recent.values())

    def decide(self, decisions: Iterable[tuple[int, bool | None] | Answer]) -> None:
        """Take one step of (row, accepted) pairs; None is a decision that does not train, such as a hold.

        Changing a line's decision replaces its answer and does not use up the round. A rejection that
        names the trait at fault comes as an `Answer`.
        """
        for row, accepted, *fault in decisions:
            self.done += row not in self._decided
            self._decided.add(row)
            earlier = self._settled.pop(row, None) or self._recent.pop(row, None)
            self.accepted += bool(accepted) - bool(earlier and earlier.accepted)
            if accepted is not None:
                self._recent[row] = Answer(row, accepted, *fault)
        if self.left <= 0:
            self.refit()

    def refit(self, rule: RoundRule | None = None) -> None:
        """End the round here, and go on under `rule` if one is given."""
        self.rule = rule or self.rule
        self._settled |= self._recent
        self._recent = {}
        self.number += self.done > 0
        self.size = self.rule.size(self.accepted)
        self.done = 0
