"""The layout of a trial as random terms: its blocks, its rows and columns, and a smooth surface."""

import numpy as np
import pandas as pd
from scipy import sparse

from recommender.arrays import Floats, Ints
from recommender.trials.matrices import DesignMatrix, indicators

# Blocks are often numbered afresh in each replicate, and replicates in each set.
BLOCKING = (["set"], ["set", "rep"], ["set", "rep", "block"])
BLOCKS = BLOCKING[-1]
# What rows and columns may be counted within, from the whole trial down.
FIELDS: tuple[list[str], ...] = (
    [],
    ["rep"],
    ["block"],
    ["set"],
    ["rep", "block"],
    ["set", "rep"],
    BLOCKS,
)
FEWEST_POSITIONS = 20
MOST_KNOTS = 500


def fields(plots: pd.DataFrame) -> Ints:
    """Number the pieces of ground within which rows and columns count; -1 for a plot with no position.

    These are the largest pieces in which positions seldom repeat.
    """
    placed = plots[["row", "col"]].notna().all(axis=1).to_numpy()
    codes = np.full(len(plots), -1)
    if placed.sum() >= FEWEST_POSITIONS:
        known = plots[placed]
        repeats = [known.duplicated([*within, "row", "col"]).mean() for within in FIELDS]
        within = next(
            keys for keys, share in zip(FIELDS, repeats, strict=True) if share <= min(repeats) + 0.1
        )
        codes[placed] = _groups(known, within)
    return codes


def layout_terms(plots: pd.DataFrame, field: Ints) -> dict[str, DesignMatrix]:
    """Every term of the design that can be told from the others, and the surface where plots have places."""
    terms: dict[str, DesignMatrix] = {}
    sizes = {1}
    for keys in BLOCKING:
        codes = _groups(plots, keys)
        size = int(codes.max()) + 1
        if size not in sizes and size <= len(plots) / 2:
            sizes.add(size)
            terms[keys[-1]] = indicators(codes)
    if (field < 0).all():
        return terms
    placed = np.where(field < 0, np.nan, field)
    if field.max() > 0:
        terms["field"] = indicators(placed)
    # Ranks, because positions may be numbered in hundreds or measured in metres.
    row, col = (plots[axis].groupby(placed).rank(method="dense").to_numpy() for axis in ("row", "col"))
    for name, position in (("row", row), ("col", col)):
        if (strips := indicators(placed * len(plots) + position)).shape[1] <= len(plots) / 3:
            terms[name] = strips
    spacing = 3.0
    while (patches := _bumps(placed, row / spacing, col / spacing)).shape[1] > MOST_KNOTS + 9 * field.max():
        spacing *= 1.2
    return terms | {"patches": patches, "trend": _bumps(placed, row / spacing / 3, col / spacing / 3)}


def _groups(plots: pd.DataFrame, keys: list[str]) -> Ints:
    codes = np.zeros(len(plots), int)
    for key in keys:
        labels = pd.factorize(plots[key], sort=True, use_na_sentinel=False)[0]
        codes = np.unique(codes * len(plots) + labels, return_inverse=True)[1]
    return codes


def _bumps(field: Floats, row: Floats, col: Floats) -> DesignMatrix:
    """A tensor product of quadratic B-splines in each field, with a knot at every whole number."""
    size = len(field) + 3
    knots, heights = [], []
    for row_knot, row_height in _splines(row):
        for col_knot, col_height in _splines(col):
            knots.append((field * size + row_knot) * size + col_knot)
            heights.append(np.nan_to_num(row_height * col_height))
    stack = sparse.hstack([sparse.diags_array(height) for height in heights])
    return stack @ indicators(np.concatenate(knots))


def _splines(position: Floats) -> list[tuple[Floats, Floats]]:
    knot, part = np.floor(position), position % 1
    return [(knot, (1 - part) ** 2 / 2), (knot + 1, 0.5 + part * (1 - part)), (knot + 2, part**2 / 2)]
