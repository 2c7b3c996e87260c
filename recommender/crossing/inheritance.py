"""What the lines teach about how their traits are inherited, whichever of them are crossed."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from recommender.arrays import Bools, Calls, Floats, Ints
from recommender.crossing.effects import MarkerEffects, solve_effects
from recommender.crossing.lines import CrossingLines, are_inbred, evenly
from recommender.crossing.linkage import Linkage, find_linkage
from recommender.genomics.doses import signed
from recommender.threads import use_one_thread

MOST_MARKERS = 5000
"""A cross has a few dozen crossovers, so more markers than this add only time."""
LEAST_INHERITED = 0.2
"""The share of a trait's variance among the lines that is taken to be inherited, whatever markers explain.

Otherwise a trait that they cannot predict would have no spread, and a limit would pass all progeny or none.
"""


@dataclass(frozen=True, eq=False)
class Inheritance:
    lines: CrossingLines
    calls: Calls
    """(genotyped lines, markers) in the lines' order, of the markers that are used."""
    call_rows: Ints
    """(lines,) each line's row in `calls`, or -1."""
    effects: MarkerEffects
    linkage: Linkage | None
    """None without markers."""
    values: Floats
    """(lines, traits) with each gap filled from the line's markers, or else with the trait's mean."""
    covariance: Floats
    """(traits, traits) among the lines: of what the markers predict, or else of the values themselves."""
    releasable: Floats
    """(traits, traits) the same, without the associations that one meiosis would undo."""
    unexplained: Floats
    """(traits, traits) inherited besides the markers' effects; 0 where those explain enough."""
    inbred: bool | None
    """None where no markers tell."""

    @property
    def genotyped(self) -> Bools:
        return self.call_rows >= 0

    @property
    def heterozygous(self) -> bool:
        """Whether much of the progeny's spread rests on the parents' unknown phase."""
        return self.linkage is not None and not self.inbred


def learn_inheritance(lines: CrossingLines, effects: MarkerEffects | None = None) -> Inheritance:
    """Effects that are already known, of all the markers, can be given."""
    use_one_thread()
    genotyped = lines.call_rows >= 0
    calls, linkage = np.zeros((0, 0), np.uint8), None
    if lines.calls is not None and genotyped.any():
        count = lines.calls.shape[1]
        chromosomes = _given(lines.chromosomes, count, -1)
        centimorgans, base_pairs = (
            _given(at, count, np.nan) for at in (lines.centimorgans, lines.base_pairs)
        )
        in_order = np.lexsort((base_pairs, centimorgans, chromosomes))
        used = np.sort(evenly(in_order, count if effects else MOST_MARKERS))
        calls = lines.calls[np.ix_(lines.call_rows[genotyped], used)]
        families = _given(lines.families, len(genotyped), -1)[genotyped]
        linkage = find_linkage(calls, families, chromosomes[used], centimorgans[used], base_pairs[used])
    effects = effects or solve_effects(calls, lines.values[genotyped])

    predicted = np.full(lines.values.shape, np.nan)
    blocks = np.array_split(calls, 1 + len(calls) // 2000)
    predicted[genotyped] = (
        np.vstack([signed(block) @ effects.values for block in blocks]) + effects.intercepts
    )
    predicted[:, ~effects.fitted] = np.nan
    values = np.where(np.isnan(lines.values), predicted, lines.values)
    covariance = _covariance(np.where(effects.fitted, predicted, lines.values))
    return Inheritance(
        lines,
        calls,
        np.where(genotyped, np.cumsum(genotyped) - 1, -1),
        effects,
        linkage,
        np.where(np.isnan(values), _means(lines.values), values),
        covariance,
        _releasable(covariance, calls, effects, linkage) if linkage else covariance,
        _unexplained(lines.values, predicted),
        are_inbred(lines),
    )


def _releasable(covariance: Floats, calls: Calls, effects: MarkerEffects, linkage: Linkage) -> Floats:
    """With this, a pair without markers gets the spread that a pair with them has on average."""
    doses = signed(calls[evenly(np.arange(len(calls)), 500)])
    doses -= doses.mean(axis=0)
    variances = np.zeros(len(covariance))
    for group in linkage.groups:
        some, values = doses[:, group.markers], effects.values[group.markers]
        variances += np.sum(values * ((some.T @ some * group.correlation) @ values), axis=0)
    before, after = covariance.diagonal(), np.maximum(variances, 0) / max(len(doses) - 1, 1)
    scales = np.sqrt(np.divide(after, before, out=np.ones(len(before)), where=effects.fitted & (before > 0)))
    releasable: Floats = covariance * np.outer(scales, scales)
    return releasable


def _unexplained(values: Floats, predicted: Floats) -> Floats:
    """What the markers' part lacks of `LEAST_INHERITED`, with the correlations of what they leave over."""
    residuals = values - predicted
    whole, explained = (
        _covariance(np.where(np.isnan(residuals), np.nan, each)).diagonal() for each in (values, predicted)
    )
    lacking, left = np.maximum(LEAST_INHERITED * whole - explained, 0), _covariance(residuals)
    scales = np.sqrt(np.divide(lacking, left.diagonal(), out=np.zeros(len(left)), where=lacking > 0))
    unexplained: Floats = left * np.outer(scales, scales)
    return unexplained


def _given(array: NDArray[Any] | None, count: int, unknown: float) -> NDArray[Any]:
    return np.full(count, unknown) if array is None else array


def _means(values: Floats) -> Floats:
    means: Floats = np.nansum(values, axis=0) / np.maximum(np.sum(~np.isnan(values), axis=0), 1)
    return means


def _covariance(values: Floats) -> Floats:
    """Gaps weaken a trait's correlations but not its variance, so the result is a true covariance matrix."""
    freedom = np.maximum(np.sum(~np.isnan(values), axis=0) - 1, 1)
    deviations = np.nan_to_num(values - _means(values)) / np.sqrt(freedom)
    covariance: Floats = deviations.T @ deviations
    return covariance
