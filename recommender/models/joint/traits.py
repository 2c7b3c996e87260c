"""From trait scores with gaps to complete ones, and the bends that a response curve may take."""

from dataclasses import dataclass

import numpy as np

from recommender.arrays import Floats

FARTHEST = 3.5
"""Scores are clipped here, so that a typing error or a failed plot cannot steer a weight."""
STEPS = np.linspace(-1.75, 1.75, 6)
STEP_WIDTH = 0.5
BENDS_PER_TRAIT = 6
_BLOCK_CELLS = 2**22


def complete(scores: Floats) -> tuple[Floats, Floats]:
    """Fill gaps with their expectation given the line's other traits; also give the variance that is left."""
    gaps = np.isnan(scores)
    filled, unknown = np.nan_to_num(scores).clip(-FARTHEST, FARTHEST), np.zeros(scores.shape)
    rows = np.flatnonzero(gaps.any(axis=1))
    if not len(rows):
        return filled, unknown
    known = (~gaps).astype(float)
    # Correlations from different sets of lines are noisy and need not fit together, so they are shrunk.
    correlation = 0.9 * (filled.T @ filled) / (known.T @ known + 5)
    np.fill_diagonal(correlation, 1)
    sizes, axes = np.linalg.eigh(correlation)
    precision = (axes / np.maximum(sizes, 0.1)) @ axes.T

    # Lines with as many gaps are solved together, and each only for its gaps.
    counts = gaps.sum(axis=1)
    for count in np.unique(counts[rows]):
        alike = np.flatnonzero(counts == count)
        for block in np.array_split(alike, 1 + len(alike) * count**2 // _BLOCK_CELLS):
            missing = np.nonzero(gaps[block])[1].reshape(len(block), count)
            spread = np.linalg.inv(precision[missing[:, :, None], missing[:, None]])
            pull = np.take_along_axis(filled[block] @ precision, missing, axis=1)
            filled[block[:, None], missing] = -np.einsum("ijk,ik->ij", spread, pull)
            unknown[block[:, None], missing] = np.einsum("ijj->ij", spread)
    return filled.clip(-FARTHEST, FARTHEST), unknown


@dataclass(frozen=True, eq=False)
class Bends:
    """Smooth steps along one trait, less their straight-line part. They can form a limit or a window."""

    line: Floats
    """(2, steps) each step's regression on the score."""
    axes: Floats
    """(steps, bends) uncorrelated combinations of the steps, the broadest first."""

    @classmethod
    def along(cls, scores: Floats, count: int) -> "Bends":
        line = np.linalg.lstsq(_straight(scores), _steps(scores))[0]
        rest = _steps(scores) - _straight(scores) @ line
        return cls(line, np.linalg.eigh(rest.T @ rest)[1][:, ::-1][:, :count])

    def at(self, scores: Floats) -> Floats:
        """(scores, bends)"""
        bends: Floats = (_steps(scores) - _straight(scores) @ self.line) @ self.axes
        return bends


def _steps(scores: Floats) -> Floats:
    steps: Floats = np.tanh((scores[:, None] - STEPS) / STEP_WIDTH)
    return steps


def _straight(scores: Floats) -> Floats:
    return np.column_stack([np.ones(len(scores)), scores])
