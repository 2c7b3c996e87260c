"""Marker effects by ridge regression, with each trait's penalty chosen by leave-one-out cross-validation.

One fit serves every kind of value. GEBVs follow from the markers, so they get almost no penalty and their
effects are solved back. Field results are noisy, and get the penalty of an ordinary genomic prediction.
"""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import eigh

from recommender.arrays import Bools, Calls, Floats, Ints
from recommender.crossing.lines import evenly
from recommender.genomics.doses import signed

FEWEST_LINES = 20
"""With fewer genotyped lines that have a value, a trait's marker effects are not estimated."""
_MOST_LINES = 3000
_PENALTIES = np.logspace(-6, 1.5, 31)
"""In units of a line's mean sum of squared doses. The largest stands for a heritability of 3%."""


@dataclass(frozen=True, eq=False)
class MarkerEffects:
    values: Floats
    """(markers, traits) half the difference between the two homozygotes; 0 for a trait without a fit."""
    intercepts: Floats
    """(traits,) the value of a line whose signed doses are all 0."""
    fit: Floats
    """(traits,) the correlation of the lines' values with what the other lines predict; NaN without a fit."""

    @property
    def fitted(self) -> Bools:
        return ~np.isnan(self.fit)


def solve_effects(calls: Calls, values: Floats) -> MarkerEffects:
    """`calls` is (lines, markers) without gaps, and `values` is (lines, traits) with NaN in the gaps."""
    traits = values.shape[1]
    effects = MarkerEffects(np.zeros((calls.shape[1], traits)), np.zeros(traits), np.full(traits, np.nan))
    for rows, columns in _measured_together(~np.isnan(values)):
        doses, known = signed(calls[rows]).astype(float), values[rows][:, columns]
        centre = doses.mean(axis=0)
        doses -= centre
        if doses.any():
            effects.values[:, columns], effects.fit[columns] = _ridge(doses, known - known.mean(axis=0))
            effects.intercepts[columns] = known.mean(axis=0) - centre @ effects.values[:, columns]
    return effects


def _measured_together(known: Bools) -> list[tuple[Ints, list[int]]]:
    """Lines and their traits. Traits share a decomposition where that costs none a twentieth of its lines."""
    counts = known.sum(axis=0)
    groups: list[tuple[Bools, list[int]]] = []
    for trait in np.argsort(-counts, kind="stable")[: np.sum(counts >= FEWEST_LINES)]:
        for rows, columns in groups:
            if np.sum(rows & known[:, trait]) >= 0.95 * counts[columns[0]]:
                rows &= known[:, trait]
                columns.append(trait)
                break
        else:
            groups.append((known[:, trait].copy(), [trait]))
    return [(evenly(np.flatnonzero(rows), _MOST_LINES), columns) for rows, columns in groups]


def _ridge(doses: Floats, values: Floats) -> tuple[Floats, Floats]:
    """The effects and the fit of centred `values` on centred `doses`."""
    lines, markers = doses.shape
    gram = doses.T @ doses if markers < lines else doses @ doses.T
    spectrum, vectors = eigh(gram, overwrite_a=True, check_finite=False, driver="evd")
    real = np.searchsorted(spectrum, spectrum[-1] * 1e-11)
    spectrum, vectors = spectrum[real:], vectors[:, real:]
    if markers < lines:
        vectors = doses @ (vectors / np.sqrt(spectrum))

    penalties = _PENALTIES * spectrum.sum() / lines
    kept = spectrum[:, None] / (spectrum[:, None] + penalties)
    leverage = vectors**2 @ kept + 1 / lines
    contrasts = vectors.T @ values
    solutions, fits = np.empty(contrasts.shape), np.zeros(values.shape[1])
    for trait, (observed, contrast) in enumerate(zip(values.T, contrasts.T, strict=True)):
        errors = (observed[:, None] - vectors @ (kept * contrast[:, None])) / (1 - leverage)
        best = np.argmin(np.sum(errors**2, axis=0))
        solutions[:, trait] = contrast / (spectrum + penalties[best])
        if np.ptp(observed) > 0:
            fits[trait] = max(np.corrcoef(observed, observed - errors[:, best])[0, 1], 0)
    return doses.T @ (vectors @ solutions), fits
