"""What a model is given: a cohort to rank and the decided cohorts before it."""

import re
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

import numpy as np

from recommender.arrays import Bools, Calls, Floats, Ints


class Predictors(StrEnum):
    ALL = "all"
    TRAITS = "traits"
    MARKERS = "markers"


class Answer(NamedTuple):
    """A decision that trains: the line's row in its cohort, and whether it was accepted."""

    row: int
    accepted: bool


Answers = tuple[Answer, ...]


@dataclass(frozen=True, eq=False)
class Cohort:
    """Every candidate of one cohort, reviewed or not. Checks are left out.

    `values` and `scores` are (lines, traits), NaN where unknown, with the same columns in every cohort of
    a problem. A decided line's row holds its traits as they stood at the decision.
    """

    values: Floats
    """Traits in their own units."""
    scores: Floats
    """Traits standardised within the cohort."""
    families: Ints
    """(lines,) a code shared by all cohorts of the problem, or -1 for no family."""
    genotypes: Ints
    """(lines,) the row in `Problem.calls`, or -1 for a line without markers."""

    def __len__(self) -> int:
        return len(self.families)


@dataclass(frozen=True, eq=False)
class PastCohort:
    cohort: Cohort
    answers: Answers
    """In the order given. History made in the app covers only the lines that were reviewed."""

    @property
    def traits_decided_on(self) -> Bools:
        """(traits,) those that a line with an answer has a value of."""
        return np.asarray(~np.isnan(self.cohort.scores[[row for row, _ in self.answers]]).all(axis=0))


@dataclass(frozen=True, eq=False)
class Problem:
    candidates: Cohort
    history: tuple[PastCohort, ...]
    """Oldest first."""
    calls: Calls
    """(genotyped lines, markers), filtered and imputed on these cohorts alone. Either size may be 0."""
    directions: Floats
    """(traits,) +1 where higher is better, -1 where lower is, 0 where neither."""
    target: int
    """How many candidates the breeder means to accept."""
    family_names: tuple[str, ...] = ()
    """By the cohorts' family codes."""


def series_of(family: str) -> str:
    """The letters that a family's name begins with. They tend to name its programme, project or mother."""
    return re.split(r"[\W\d_]", family, maxsplit=1)[0].upper()


def standardise(values: Floats, among: Bools | None = None) -> Floats:
    """Each column of one cohort as z-scores (the paper's eq. 1). Gaps stay NaN; a constant scores 0.

    The rows marked in `among`, by default all, give the mean and the spread.
    """
    known = np.ma.masked_invalid(values if among is None else values[among])
    varies = np.ma.filled(known.max(axis=0) > known.min(axis=0), False) if len(known) else False
    spread = np.where(varies, np.ma.filled(known.std(axis=0), 1.0), np.inf)
    scores: Floats = (values - np.ma.filled(known.mean(axis=0), 0.0)) / spread
    return scores
