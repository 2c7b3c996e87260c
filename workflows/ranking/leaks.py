"""Telling the columns that a breeder decided on from those that were written once the decision was made.

A decision made in the app has a time, so what stood then is known. An imported one has none, and its sheet
has often been worked on since: only the column's likeness to the decisions can give it away.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from recommender.arrays import Bools, Floats, Ints
from storage.formats import words
from workflows.selections.history import DecidedCohort

_FEW = 0.25
"""Of the accepted lines' share of filled cells, what the others have in a column made for the kept ones."""
_TELLING = 3
"""The fewest cells that must be lacking for their lack to mean something."""
_EXCEPTIONS = 0.1
"""Of the rarer verdict, the share on which a copy of the decisions may differ from them."""
_FLUKE = 0.001
_MOST_CODES = 3
"""So many of a column's commonest numbers may be codes, such as the stage reached or a 0 for "none"."""
_NEARLY_ALL = 0.85
_REJECTED_CARRIERS = 1 / 3
_PLACEHOLDERS = words.listed(
    """unknown unk unknownunknown notknown nodata notavailable nottested untested notgenotyped notscored
    notrecorded notdetermined notassessed tbd pending"""
)


def is_placeholder(cell: str) -> bool:
    """Whether a text only stands in for a blank."""
    return words.key(cell) in _PLACEHOLDERS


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

    def could_be_carriers(self, marked: Bools) -> bool:
        """Whether a mark could be a gene's: neither on nearly all kept lines, nor on hardly any others."""
        kept, others = self.shares(marked)
        shared = marked[self.others].sum() >= _REJECTED_CARRIERS * marked[self.kept | self.others].sum()
        return kept <= others or bool(shared and kept <= _NEARLY_ALL)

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
            _, levels, counts = np.unique(column[filled], return_inverse=True, return_counts=True)
            # 0 for the commonest number, and one code for all the rare ones.
            codes = np.full(len(column), -1)
            places = np.argsort(np.argsort(-counts, kind="stable")).clip(max=_MOST_CODES)
            codes[filled] = np.where(counts >= _TELLING, places, _MOST_CODES)[levels]
            unusual_if_kept = self.marks_of_kept(codes.clip(max=1))[codes > 0].any()
            found[at] = self.filled_for_kept(filled) or self.copied_by(codes) or unusual_if_kept
        return found

    def _counts(self, codes: Ints) -> tuple[Ints, Ints]:
        size = int(codes.max(initial=0)) + 2
        kept, others = (np.bincount(codes[each] + 1, minlength=size) for each in (self.kept, self.others))
        return kept, others
