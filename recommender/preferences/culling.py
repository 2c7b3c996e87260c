"""Finding a culling limit in decisions: a value of one trait beyond which every line was rejected."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from recommender.arrays import Bools, Floats, Ints
from recommender.problem import standardise

FEWEST_KEPT = 10
"""With fewer, the furthest line that was kept says little about where a limit lies."""
FEWEST_BEYOND = 6
_CHANCE = 0.005
"""Shared among both ends of all traits. It is small because the question is asked after every decision."""
_CHANCE_BY_AN_INDEX = 0.002
_ABRUPT = 0.8
"""Of the lines just inside a limit, the share kept where the decisions turn at it."""
_MOST_TRIED = 8
_MOST_FITTED = 600
_DRAWS = 200
_PRIOR_PRECISION = 1 / 9
"""Of a logistic weight per standard deviation: wide enough for a breeder who follows an index exactly."""


class CullingLimit(NamedTuple):
    trait: int
    side: int
    """+1 for a maximum, -1 for a minimum."""
    value: float
    rejected: int
    """How many lines beyond it were decided."""


def culling_limits(values: Floats, kept: Bools, faults: Ints) -> Iterator[CullingLimit]:
    """The limits that chance would not explain, the plainest first.

    `values` are the decided lines' (lines, traits), and `faults` the traits named for their rejections.
    Any trait that counts leaves rejected lines at its bad end. So a limit must also be abrupt, or sharper
    than an index would make it, or on the trait that the breeder has blamed for most of those lines.
    """
    allowed = _CHANCE / max(2 * values.shape[1], 1)
    found = [
        plain
        for trait in range(values.shape[1])
        for side in (1, -1)
        if (plain := _furthest(values[:, trait], kept, trait, side)) and plain[0] < allowed
    ]
    for _, limit in sorted(found)[:_MOST_TRIED]:
        past = limit.side * (values[:, limit.trait] - limit.value)
        nearest = np.flatnonzero(past <= 0)[np.argsort(-past[past <= 0], kind="stable")[:FEWEST_KEPT]]
        abrupt, blamed = kept[nearest].mean() >= _ABRUPT, (faults[past > 0] == limit.trait).mean() > 0.5
        if abrupt or blamed or _by_an_index(values, kept, past > 0) < _CHANCE_BY_AN_INDEX:
            yield limit


def _furthest(column: Floats, kept: Bools, trait: int, side: int) -> tuple[float, CullingLimit] | None:
    """The limit past the last line kept, and the chance that shuffled verdicts would reject all beyond it."""
    known = ~np.isnan(column)
    outward, kept = side * column[known], kept[known]
    if kept.sum() < FEWEST_KEPT:
        return None
    last = outward[kept].max()
    past = np.sort(outward[outward > last])
    if len(past) < FEWEST_BEYOND:
        return None
    share = kept.sum() / (len(kept) - len(past) + 1)
    # The first few lines past the last one kept may well have been rejected for something else.
    edge = _roundest(last, past[min(int(1 / share), len(past) // 3)])
    count = int((past > edge).sum())
    limit = CullingLimit(trait, side, side * edge + 0.0, count)
    chance = float(np.prod(1 - kept.sum() / (len(kept) - np.arange(count))))
    return (chance, limit) if count >= FEWEST_BEYOND else None


def _roundest(low: float, high: float) -> float:
    """The number with the fewest digits from `low` up to, but short of, `high`."""
    for places in range(-math.ceil(math.log10(max(abs(low), abs(high)))), 13):
        for step in (5, 1):
            number = round(math.ceil(round(low * 10.0**places / step, 9)) * step / 10.0**places, places)
            if low <= number < high:
                return float(number)
    return float(low)


def _by_an_index(values: Floats, kept: Bools, beyond: Bools) -> float:
    """The chance that all the lines `beyond` are rejected, by a logistic regression on the others."""
    design = np.column_stack([np.ones(len(kept)), np.nan_to_num(standardise(values))])
    rows = np.flatnonzero(~beyond)
    rows = rows[:: math.ceil(len(rows) / _MOST_FITTED)]
    inside, weights = design[rows], np.zeros(design.shape[1])
    for _ in range(12):
        chances = expit(inside @ weights)
        precision = (inside.T * chances * (1 - chances)) @ inside + _PRIOR_PRECISION * np.eye(len(weights))
        step = np.linalg.solve(precision, inside.T @ (kept[rows] - chances) - _PRIOR_PRECISION * weights)
        weights += step
        if np.abs(step).max() < 0.01:
            break
    noise = np.random.default_rng(0).standard_normal((len(weights), _DRAWS))
    draws = weights[:, None] + np.linalg.solve(np.linalg.cholesky(precision).T, noise)
    return float(expit(-design[beyond][:_MOST_FITTED] @ draws).prod(axis=0).mean())
