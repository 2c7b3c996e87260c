"""Telling the columns that a breeder decided on from those that were written once the decision was made.

A decision made in the app has a time, so what stood then is known. An imported one has none, and its sheet
has often been worked on since: only the column's likeness to the decisions can give it away.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from recommender.arrays import Bools, Floats, Ints
from workflows.selections.history import DecidedCohort

_FEW = 0.25
"""Of the accepted lines' share of filled cells, what the others have in a column made for the kept ones."""
_TELLING = 3
"""The fewest cells that must be lacking for their lack to mean something."""
_EXCEPTIONS = 0.1
"""Of the rarer verdict, the share on which a copy of the decisions may differ from them."""
_FLUKE = 0.001
_MOST_CODES = 3
"""A column of numbers with no more values than this may be a code, such as the stage reached."""


@dataclass(frozen=True, eq=False)
class FileVerdicts:
    """The imported decisions on a cohort, by the models' rows."""

    decided: Bools
    kept: Bools
    others: Bools
    """The rejected lines or, where a file names only the kept ones, all the rest."""

    @classmethod
    def of(cls, cohort: DecidedCohort) -> Self:
        kept, rejected = np.zeros((2, len(cohort.rows)), dtype=bool)
        for row, accepted, _ in cohort.imported_answers:
            (kept if accepted else rejected)[row] = True
        return cls(kept | rejected, kept, rejected if rejected.any() or not kept.any() else ~kept)

    def shares(self, filled: Bools) -> tuple[float, float]:
        """Of the kept lines and of the others, the shares that are `filled`. Equal without verdicts."""
        if not (self.kept.any() and self.others.any()):
            return (float(filled.mean()) if len(filled) else 0.0,) * 2
        return float(filled[self.kept].mean()), float(filled[self.others].mean())

    def filled_for_kept(self, filled: Bools) -> bool:
        """Whether hardly any lines but the kept ones have a value, as with a baking test."""
        kept, others = self.shares(filled)
        return others < _FEW * kept and (kept - others) * self.others.sum() >= _TELLING

    def copied_by(self, codes: Ints) -> bool:
        """Whether a line's level, -1 for a blank, all but tells its verdict."""
        kept, others = self._counts(codes)
        rarer = min(kept.sum(), others.sum())
        return bool(rarer >= _TELLING and np.minimum(kept, others).sum() <= _EXCEPTIONS * rarer)

    def marks_of_kept(self, codes: Ints) -> Bools:
        """(lines,) those with a level, such as "stage 2", that no chance would give to kept lines alone."""
        kept, others = self._counts(codes)
        share = kept.sum() / max(kept.sum() + others.sum(), 1)
        marks: Bools = ((others <= _EXCEPTIONS / 2 * kept) & (share**kept < _FLUKE))[codes + 1]
        return marks & (codes >= 0)

    def written_afterwards(self, values: Floats) -> Bools:
        """(columns,) of a table of numbers, (lines, columns)."""
        found = np.zeros(values.shape[1], dtype=bool)
        for at, column in enumerate(values.T if self.kept.any() else ()):
            filled = ~np.isnan(column)
            levels = np.unique(column[filled])
            codes = np.where(filled, levels.searchsorted(column), -1)
            found[at] = self.filled_for_kept(filled) or (len(levels) <= _MOST_CODES and self.copied_by(codes))
        return found

    def _counts(self, codes: Ints) -> tuple[Ints, Ints]:
        size = int(codes.max(initial=0)) + 2
        kept, others = (np.bincount(codes[each] + 1, minlength=size) for each in (self.kept, self.others))
        return kept, others
