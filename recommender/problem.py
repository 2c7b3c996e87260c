"""What a model is given: a cohort to rank and the decided cohorts before it."""

import re
from dataclasses import dataclass, fields, replace
from enum import StrEnum
from functools import cached_property
from typing import NamedTuple

import numpy as np

from recommender.arrays import Bools, Calls, Floats, Ints

NO_FAULT = -1
ANCESTORS = 6
"""Mother, father, the mother's two parents and the father's two."""


class Predictors(StrEnum):
    ALL = "all"
    TRAITS = "traits"
    MARKERS = "markers"


class Answer(NamedTuple):
    """A decision that trains: the line's row in its cohort, and whether it was accepted."""

    row: int
    accepted: bool
    fault: int = NO_FAULT
    """For a rejection, the column of the trait that the breeder named as its cause."""


Answers = tuple[Answer, ...]


def answers_from(selected: Bools) -> Answers:
    """An answer on every row."""
    return tuple(Answer(row, accepted) for row, accepted in enumerate(selected.tolist()))


def answer_columns(answers: Answers) -> Ints:
    """(3, answers) the rows, 1 for each accept, and the faults."""
    return np.array(answers, dtype=int).reshape(-1, 3).T


class TextColumn(NamedTuple):
    """A column of categories, such as a gene call, a class, or a tag given at an earlier stage."""

    name: str
    levels: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Cohort:
    """Every candidate of one cohort, reviewed or not. Checks are left out.

    `values` and `scores` are (lines, traits), NaN where unknown, with the same columns in every cohort of
    a problem. A decided line's row holds its traits as they stood at the decision. The optional arrays are
    None where the cohort has nothing of the kind.
    """

    values: Floats
    """Traits in their own units."""
    scores: Floats
    """Traits standardised within the cohort."""
    families: Ints
    """(lines,) a code shared by all cohorts of the problem, or -1 for no family."""
    genotypes: Ints
    """(lines,) the row in `Problem.calls`, or -1 for a line without markers."""
    categories: Ints | None = None
    """(lines, text columns) the place among the levels of each of `Problem.text_columns`, or -1 if blank."""
    ancestors: Ints | None = None
    """(lines, ANCESTORS) the place in `Problem.ancestor_names`, or -1 if unknown."""
    ancestor_verdicts: Ints | None = None
    """(lines, ANCESTORS) +1 for one that was accepted before this cohort, -1 if rejected, else 0."""
    earlier: Floats | None = None
    """(lines, results) each of `Problem.earlier_names`, standardised at its own stage; NaN if unknown."""
    reliabilities: Floats | None = None
    """(lines, traits) how sure each value is, from 0 to 1; NaN where that is not known."""
    failed: Bools | None = None
    """(lines, traits) the gaps in traits that the whole cohort was grown to be measured for."""

    def __len__(self) -> int:
        return len(self.families)

    def only(self, rows: Ints) -> "Cohort":
        arrays = {field.name: getattr(self, field.name) for field in fields(self)}
        return replace(self, **{name: array[rows] for name, array in arrays.items() if array is not None})


@dataclass(frozen=True, eq=False)
class PastCohort:
    cohort: Cohort
    answers: Answers
    """In the order given. History made in the app covers only the lines that were reviewed."""

    @cached_property
    def traits_decided_on(self) -> Bools:
        """(traits,) those that a line with an answer has a value of."""
        return np.asarray(~np.isnan(self.cohort.scores[answer_columns(self.answers)[0]]).all(axis=0))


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
    text_columns: tuple[TextColumn, ...] = ()
    ancestor_names: tuple[str, ...] = ()
    earlier_names: tuple[str, ...] = ()
    """Of the results that lines bring from earlier stages."""
    weights: Floats | None = None
    """(traits,) the breeder's own, signed, per standard deviation. The ranking starts from their ratios."""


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
