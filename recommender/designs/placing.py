"""Blocks laid into a field of rows and columns. Both count from 0 here."""

import math
from collections import Counter
from dataclasses import dataclass

import numpy as np

from recommender.arrays import Bools, Ints
from recommender.designs.blocking import BlockedPlots

_PASSES = 6
_PARTNERS = 24
"""How many exchanges are weighed for a plot in each pass."""
_CHECKS = -1


@dataclass(frozen=True)
class FieldShape:
    rows: int
    cols: int
    serpentine: bool = True
    first_plot: int = 101

    @property
    def places(self) -> int:
        return self.rows * self.cols

    def walk(self, *, serpentine: bool) -> tuple[Ints, Ints]:
        """Every place's row and column, row by row."""
        row, col = np.divmod(np.arange(self.places), self.cols)
        return row, np.where(serpentine & (row % 2 == 1), self.cols - 1 - col, col)


def usual_size(blocked: BlockedPlots, most_places: int | None = None) -> tuple[int, int]:
    """The rows and columns of a field that is about square, with few fillers and tidy blocks."""
    plots, costs = len(blocked.lines), {}
    for cols in range(1, 2 * math.isqrt(plots) + 3):
        for untidy, steps in _layings(blocked, cols).items():
            rows = int(steps[-1]) // cols + 1
            if rows * cols <= (most_places or math.inf):
                cost = abs(math.log(rows / cols)) / 2 + 20 * (rows * cols / plots - 1) + 0.6 * untidy
                costs[cost, cols] = rows, cols
    return costs[min(costs)]


def place(
    blocked: BlockedPlots, is_check: Bools, shape: FieldShape, rng: np.random.Generator
) -> tuple[Ints, Ints, Ints]:
    """Each plot's line, row and column. A plot stays in its block.

    Blocks wind through the field however its plots are numbered, so that each is one piece of ground.
    """
    steps = next(each for each in _layings(blocked, shape.cols).values() if each[-1] < shape.places)
    row, col = (each[steps] for each in shape.walk(serpentine=True))
    return _spread(blocked, is_check, row, col, rng), row, col


def _layings(blocked: BlockedPlots, cols: int) -> dict[int, Ints]:
    """Each plot's step along the winding path, for each way to lay them, the tidiest first.

    Fillers make each block a rectangle (0), or start each replicate on a new row (1), or come last (2).
    """
    running = np.arange(len(blocked.lines))

    def padded(steps: Ints, parts: Ints, unit: int) -> Ints:
        sizes = np.bincount(parts)
        starts, ends = steps[np.cumsum(sizes) - sizes], steps[np.cumsum(sizes) - 1] + 1
        lengths = ends - starts + (starts - ends) % unit
        moved: Ints = steps + (np.cumsum(lengths) - lengths - starts)[parts]
        return moved

    largest = int(np.bincount(blocked.blocks).max())
    layings = {}
    if largest >= cols or cols % largest == 0:
        layings[0] = padded(padded(running, blocked.blocks, min(largest, cols)), blocked.replicates, cols)
    return layings | {1: padded(running, blocked.replicates, cols), 2: running}


def _spread(blocked: BlockedPlots, is_check: Bools, row: Ints, col: Ints, rng: np.random.Generator) -> Ints:
    """Exchanges within blocks, by which a line's plots, and all the checks', share fewer rows and columns."""
    lines: list[int] = blocked.lines.tolist()
    strips = list(zip(row.tolist(), (-1 - col).tolist(), strict=True))
    # A line that meets itself counts for more than a check that meets another.
    groups = [[(line, 2), *[(_CHECKS, 1)] * check] for line, check in enumerate(is_check.tolist())]
    held: Counter[tuple[int, int]] = Counter()

    def move(plot: int, by: int) -> int:
        """Put the plot's line into its strips, or take it out. Returns the change in weighted meetings."""
        change = 0
        for group, weight in groups[lines[plot]]:
            for strip in strips[plot]:
                held[group, strip] += by
                change += weight * by * (held[group, strip] - (by > 0))
        return change

    def exchange(one: int, other: int) -> int:
        change = move(one, -1) + move(other, -1)
        lines[one], lines[other] = lines[other], lines[one]
        return change + move(one, 1) + move(other, 1)

    for plot in range(len(lines)):
        move(plot, 1)
    members = np.split(np.arange(len(lines)), np.cumsum(np.bincount(blocked.blocks))[:-1])
    for _ in range(_PASSES):
        improved = False
        for plot in rng.permutation(len(lines)).tolist():
            if all(held[group, strip] < 2 for group, _ in groups[lines[plot]] for strip in strips[plot]):
                continue
            for other in rng.permutation(members[blocked.blocks[plot]])[:_PARTNERS].tolist():
                if exchange(plot, other) < 0:
                    improved = True
                    break
                exchange(plot, other)
        if not improved:
            break
    return np.array(lines)
