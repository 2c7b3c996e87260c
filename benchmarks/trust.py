"""Whether the default's breeder index and its range of lines left can be believed.

Usage: python -m benchmarks.trust [shared] [breeders]
"""

import sys
from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from benchmarks.programmes import SCORED, cases
from benchmarks.seasons import Played, play
from benchmarks.timing import print_table
from recommender.simulation.sheets import Manner, simulated_sheet

BANDS = (0, 0.05, 0.15, 0.3, 0.5, 1)
SEEDS = range(200, 240)
LARGE = 10
"""A range of whole numbers must cover more than it promises where fewer lines than this are left."""
HEADER = [
    *(f"Index {low:.0%} to {high:.0%}" for low, high in pairwise(BANDS)),
    "Range covers",
    f"With {LARGE} or more left",
    "Move at a round's end",
    "At other decisions",
]


def calibration(played: list[Played]) -> list[str]:
    shown, hits, moves, ends, left, covered = map(
        np.concatenate, zip(*(vars(each).values() for each in played), strict=True)
    )
    bands = [(low < shown) & (shown <= high) for low, high in pairwise(BANDS)]
    cells = [
        f"{100 * shown[band].mean():.0f} / {100 * hits[band].mean():.0f} ({band.sum():,})"
        if band.any()
        else ""
        for band in bands
    ]
    ranges = [
        f"{each.mean():.0%} of {len(each)}" if len(each) else "" for each in (covered, covered[left >= LARGE])
    ]
    return [*cells, *ranges, *(f"{100 * moves[which].mean():.1f}" for which in (ends, ~ends))]


def shared_rows() -> Iterator[list[str]]:
    everything = []
    for name in SCORED:
        played = [play(case.problem, case.selected, case.selected) for case in cases(name)]
        everything += played
        yield [name, *calibration(played)]
    yield ["all", *calibration(everything)]


def breeder_rows() -> Iterator[list[object]]:
    for manner in Manner.RULE, Manner.LIMITS, Manner.NOISY, Manner.CHANGING:
        for seasons in 0, 2:
            sheets = (simulated_sheet(manner, (300,) * seasons + (400,), seed) for seed in SEEDS)
            played = [play(sheet.problem, sheet.selected, sheet.selected_later) for sheet in sheets]
            yield [manner, seasons, *calibration(played)]


if __name__ == "__main__":
    parts = sys.argv[1:] or ["shared", "breeders"]
    print("Mean index when shown / share accepted, in percent (lines)")
    if "shared" in parts:
        print_table(["Programme", *HEADER], shared_rows())
    if "breeders" in parts:
        print_table(["Breeder", "Earlier cohorts", *HEADER], breeder_rows())
