"""From merged calls to what the models use: filtered, in one fixed form, and without gaps."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from recommender.arrays import Bools, Calls, Ints
from recommender.genomics.alignment import turn
from recommender.genomics.doses import FULL, MISSING
from recommender.genomics.filters import MarkerFilters, Tally, rescue, tally
from recommender.genomics.imputation import extend, impute


@dataclass(frozen=True, eq=False)
class Screening:
    """What the filters made of each marker."""

    tally: Tally
    common: Bools
    """Passed among all lines together."""
    rescued: list[Bools]
    """For each panel, the markers that passed only among its own lines, and that it cannot do without."""

    @property
    def kept(self) -> Bools:
        kept: Bools = np.logical_or.reduce([self.common, *self.rescued])
        return kept


def screen(calls: Calls, panel_lines: Sequence[Ints], filters: MarkerFilters) -> Screening:
    counts = tally(calls)
    common = counts.passes(filters)
    return Screening(counts, common, rescue(calls, common, panel_lines, filters))


def complete(
    calls: Calls, names: Sequence[str], panel_lines: Sequence[Ints], screening: Screening
) -> tuple[Calls, list[str]]:
    """The kept markers, imputed, and their names.

    Each counts its minor allele, so the result does not depend on which allele a file counted.
    """
    by_name = np.array(sorted(range(len(names)), key=names.__getitem__), dtype=int)
    major = _counts_major(calls, screening)

    def take(markers: Bools) -> tuple[Calls, Ints]:
        columns = by_name[markers[by_name]]
        return turn(calls.take(columns, axis=1), major[columns]), columns

    core, columns = take(screening.common)
    core = impute(core, columns)
    parts, kept = [core], columns.tolist()
    for rows, rescued in zip(panel_lines, screening.rescued, strict=True):
        if rescued.any():
            extra, columns = take(rescued)
            parts.append(extend(core, extra, rows, columns))
            kept += columns.tolist()
    return core if len(parts) == 1 else np.hstack(parts), [names[column] for column in kept]


def _counts_major(calls: Calls, screening: Screening) -> Bools:
    excess = 2 * screening.tally.total - FULL * screening.tally.called
    major = excess > 0
    # Where the alleles are equally common, the first line that leans either way settles it.
    for column in np.flatnonzero((excess == 0) & screening.kept):
        marker = calls[:, column]
        major[column] = marker[np.argmax((marker != MISSING) & (marker != FULL // 2))] > FULL // 2
    return major
