"""Which markers and samples are good enough to use."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from recommender.arrays import Bools, Calls, Floats, Ints
from recommender.errors import UserError
from recommender.genomics.doses import FULL, MISSING

ENOUGH_MARKERS = 100
"""With fewer, markers say little about how lines are related."""
SMALLEST_PANEL = 20
"""Fewer lines cannot show which of a panel's own markers are sound."""
_SLAB_CALLS = 2_000_000


@dataclass(frozen=True)
class MarkerFilters:
    """The defaults for markers are those of Michel et al. (2025)."""

    max_missing: float = 0.10
    min_allele_frequency: float = 0.05
    min_call_rate: float = 0.10
    """A sample with a smaller share of its panel called has failed, and is left out."""

    def __post_init__(self) -> None:
        for value, most, what in (
            (self.max_missing, 1, "share of missing calls"),
            (self.min_allele_frequency, 0.5, "minor allele frequency"),
            (self.min_call_rate, 1, "call rate"),
        ):
            if not 0 <= value <= most:
                raise UserError(f"The {what} must be from 0 to {most}, not {value}. Write 10% as 0.1.")

    @classmethod
    def from_percentages(
        cls, missing: float | None, minor: float | None, call_rate: float | None
    ) -> "MarkerFilters":
        """None drops nothing."""
        given = (100 if missing is None else missing, minor or 0, call_rate or 0)
        if not all(0 <= each <= most for each, most in zip(given, (100, 50, 100), strict=True)):
            raise UserError("Give percentages from 0 to 100, and for the minor allele from 0 to 50.")
        return cls(*(round(each / 100, 8) for each in given))

    def fails(self, call_rate: float) -> bool:
        return call_rate == 0 or call_rate < self.min_call_rate


@dataclass(frozen=True, eq=False)
class Tally:
    """Each marker's calls among some lines. Whole numbers, so that swapping alleles changes no verdict."""

    lines: int
    called: Ints
    total: Ints
    varies: Bools

    @property
    def frequency(self) -> Floats:
        """Of the counted allele."""
        return self.total / np.maximum(self.called * FULL, 1)

    @property
    def missing_share(self) -> Floats:
        return (self.lines - self.called) / max(self.lines, 1)

    @property
    def minor_frequency(self) -> Floats:
        minor: Floats = np.minimum(self.total, self.called * FULL - self.total) / np.maximum(
            self.called * FULL, 1
        )
        return minor

    def gappy(self, filters: MarkerFilters) -> Bools:
        return self.missing_share > filters.max_missing

    def passes(self, filters: MarkerFilters) -> Bools:
        return ~self.gappy(filters) & self.varies & (self.minor_frequency >= filters.min_allele_frequency)


def slabs(calls: Calls) -> Iterator[slice]:
    """Runs of rows small enough that work on them needs little memory."""
    step = max(_SLAB_CALLS // max(calls.shape[1], 1), 1)
    return (slice(start, start + step) for start in range(0, len(calls), step))


def tally(calls: Calls) -> Tally:
    gaps, total = np.zeros((2, calls.shape[1]), dtype=np.int64)
    lowest = np.full(calls.shape[1], MISSING, dtype=np.uint8)
    highest = np.zeros_like(lowest)
    for rows in slabs(calls):
        slab = calls[rows]
        gaps += (slab == MISSING).sum(axis=0, dtype=np.uint32)
        total += slab.sum(axis=0, dtype=np.uint32)
        lowest = np.minimum(lowest, slab.min(axis=0))
        # Adding one wraps a missing call round to zero.
        highest = np.maximum(highest, (slab + np.uint8(1)).max(axis=0))
    return Tally(len(calls), len(calls) - gaps, total - MISSING * gaps, highest > lowest.astype(int) + 1)


def line_quality(calls: Calls) -> tuple[Floats, Floats]:
    """Each line's call rate, and the share of its calls that are heterozygous."""
    called, mixed = np.zeros((2, len(calls)))
    # A fractional dose close to either end is a homozygote.
    margin = FULL // 16
    for rows in slabs(calls):
        slab = calls[rows]
        called[rows] = (slab != MISSING).sum(axis=1, dtype=np.uint32)
        mixed[rows] = ((slab > margin) & (slab < FULL - margin)).sum(axis=1, dtype=np.uint32)
    return called / max(calls.shape[1], 1), mixed / np.maximum(called, 1)


def rescue(calls: Calls, kept: Bools, panel_lines: Sequence[Ints], filters: MarkerFilters) -> list[Bools]:
    """For each panel, the markers that it needs beyond the `kept` ones.

    Filtering all lines together drops every marker that a panel lacks. That is safest, since the choice
    of panel may itself betray which lines were kept. Where it would leave a panel's lines with hardly
    any markers, those that pass among these lines alone stay in too.
    """
    kept = kept.copy()
    rescued = []
    for rows in panel_lines:
        extra = np.zeros_like(kept)
        if SMALLEST_PANEL <= len(rows) < len(calls):
            sound = tally(calls[rows]).passes(filters)
            if (sound & kept).sum() < min(ENOUGH_MARKERS, sound.sum() / 2):
                extra = sound & ~kept
        kept |= extra
        rescued.append(extra)
    return rescued
