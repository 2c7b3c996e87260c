"""Physical positions that only the markers' names give, as in S1_203940 or Gm01_10510009_G_T."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np

from workflows.catalogue.marker_positions import MarkerPositions

_NAME = re.compile(r"(.*?\d[A-Z]?)[_:](\d+)(?:[_:][ACGT]+(?:[_:/>][ACGT]+)?)?", re.I)
_SHORTEST_CHROMOSOME = 1_000_000
"""In base pairs. Serial numbers, such as those of barley's 11_10895, span less."""
_FEWEST_MARKERS = 5


def named_positions(markers: Sequence[str]) -> MarkerPositions | None:
    """None unless most of the names read as places along chromosomes."""
    found = [_NAME.fullmatch(name) for name in markers]
    chromosomes = np.array([each[1].casefold() if each else "" for each in found])
    base_pairs = np.array([float(each[2]) if each else np.nan for each in found])
    real = [
        name
        for name, count in Counter(chromosomes.tolist()).items()
        if count >= _FEWEST_MARKERS and np.ptp(base_pairs[chromosomes == name]) >= _SHORTEST_CHROMOSOME
    ]
    placed = np.isin(chromosomes, real)
    if len(real) < 2 or placed.mean() < 0.5:
        return None
    return MarkerPositions(
        np.where(placed, chromosomes, "").tolist(),
        np.full(len(markers), np.nan),
        np.where(placed, base_pairs, np.nan),
    )
