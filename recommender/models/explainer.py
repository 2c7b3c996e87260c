"""What a model may offer beyond its ranking: why a line ranks where it does, and when to stop."""

from dataclasses import dataclass
from typing import NamedTuple, Protocol, runtime_checkable

from recommender.arrays import Floats, Ints
from recommender.problem import Answers


class Relative(NamedTuple):
    """A decided line that resembles another by its markers."""

    cohort: int
    """Its cohort's place in the history; the candidates follow the last."""
    row: int
    accepted: bool


@dataclass(frozen=True, eq=False)
class Contributions:
    """One row per line asked for, in probit units: all parts add up to the probit of the breeder index."""

    rows: Ints
    base: Floats
    """What an average line of the cohort would get."""
    traits: Floats
    """(rows, traits) from the line's own values."""
    sibs: Floats
    """From its sibs' traits."""
    family_size: Floats
    series: Floats
    """From decisions on families whose names begin like its own."""
    family: Floats
    """From this selection's decisions on its family."""
    markers: Floats
    other_models: Floats
    relatives: list[tuple[Relative, ...]]
    """The closest first."""
    categories: Floats
    """(rows, text columns)"""
    ancestors: Floats
    """(rows, ANCESTORS) from how each one's other descendants have fared."""
    ancestor_verdicts: Floats
    """From whether its parents and grandparents were accepted."""
    earlier: Floats
    """(rows, results) from its results at earlier stages."""
    failed: Floats
    """From the traits that could not be measured on it."""
    sureness: Floats
    """From how sure its values are."""


class LinesLeft(NamedTuple):
    """How many of some unreviewed lines the breeder would accept, with an 80% range."""

    expected: float
    low: int
    high: int
    supported: bool = True
    """False while the decisions are too few, or too one-sided, for the number to be shown."""


@runtime_checkable
class Explainer(Protocol):
    """`settled` and `recent` are those of `Ranker.index`."""

    def contributions(self, settled: Answers, recent: Answers, rows: Ints) -> Contributions: ...

    def lines_left(self, settled: Answers, recent: Answers, unreviewed: Ints) -> LinesLeft: ...
