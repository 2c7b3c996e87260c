"""Simulated field trials: plots with soil trends, site effects, interaction and noise."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from recommender.arrays import Floats, Ints

CHECK_EVERY = 12
SITE, SOIL, INTERACTION, NOISE = 1.5, 0.9, 0.4, 0.8
"""Standard deviations, in genetic ones."""


@dataclass(frozen=True, eq=False)
class SimulatedTrial:
    """Every field has one row a plot."""

    lines: Ints
    """Rows of the true values."""
    rows: Ints
    columns: Ints
    values: Floats
    """(plots, traits)"""


def sow(
    true_values: Floats,
    families: Sequence[str],
    entries: Ints,
    checks: Ints,
    seed: int,
    scattered: Ints | None = None,
) -> SimulatedTrial:
    """One plot of each entry, with families side by side as breeders sow them, and checks throughout.

    `scattered` has the lines of further plots, which lie anywhere.
    """
    rng = np.random.default_rng(seed)
    codes = np.unique(np.array(families)[entries], return_inverse=True)[1]
    order = entries[np.argsort(rng.random(codes.max() + 1)[codes] + 1e-9 * rng.random(len(entries)))]
    if scattered is not None:
        order = np.insert(order, rng.integers(len(order), size=len(scattered)), scattered)
    gaps = np.arange(0, len(order), CHECK_EVERY - 1)
    lines = np.insert(order, gaps, np.resize(checks, len(gaps)))
    rows, columns = np.divmod(np.arange(len(lines)), round(1.2 * len(lines) ** 0.5))
    values = grow(true_values, lines, rows, columns, true_values[entries].std(axis=0), rng)
    return SimulatedTrial(lines, rows + 1, columns + 1, values)


def grow(
    true_values: Floats, lines: Ints, rows: Ints, columns: Ints, spread: Floats, rng: np.random.Generator
) -> Floats:
    """(plots, traits) what one field yields. `spread` is each trait's genetic standard deviation."""
    traits = true_values.shape[1]
    waves = np.column_stack([rows, columns]) @ rng.normal(0, 0.17, (2, 30)) + rng.uniform(0, 2 * np.pi, 30)
    soil = np.cos(waves) @ rng.normal(0, (2 / 30) ** 0.5, (30, traits))
    deviations = (
        SITE * rng.normal(size=traits)
        + SOIL * soil
        + INTERACTION * rng.normal(size=true_values.shape)[lines]
        + NOISE * rng.normal(size=soil.shape)
    )
    values: Floats = true_values[lines] + spread * deviations
    return values
