"""What is known of the lines before any of them is grown."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.linalg import qr

from recommender.arrays import Bools, Calls, Floats, Ints
from recommender.genomics.components import NEGLIGIBLE_SHARE
from recommender.genomics.doses import signed
from recommender.genomics.kernels import linear_kernel, relationship_features
from recommender.prediction.blup import BLOCK, Covariance
from recommender.threads import use_one_thread
from recommender.trials.matrices import DesignMatrix, indicators

COMPONENTS = 30
MOST_MARKERS, MOST_CALLS = 20_000, 120_000_000
"""More would cost memory and say little more of how lines are related, so markers are thinned evenly."""
MOST_LINES_A_MARKER = 1.5
"""With more, all relationships would take more memory than the markers, and save little time."""
MOST_FAMILIES = 300
"""As effects in one mixed model, whose time grows with their cube. Markers stand in for the smaller ones."""


@dataclass(frozen=True)
class Population:
    features: Floats
    """Lines by markers, as `relationship_features` makes them; zeros for a line without markers."""
    components: Floats
    """Their leading principal components, which stand for the markers where environments are fitted."""
    genotyped: Bools
    family: Ints
    """A code for each family, or -1."""
    parents: Ints
    """Lines by two: a code for each parent, or -1."""
    is_check: Bools

    def __len__(self) -> int:
        return len(self.genotyped)

    def among(self, lines: Ints) -> "Population":
        """These lines as a population of their own, with markers centred on them."""
        genotyped = self.genotyped[lines]
        features, components = self.features[lines], self.components[lines]
        if genotyped.any():
            for array in (features, components):
                array[genotyped] -= array[genotyped].mean(axis=0, dtype=float).astype(np.float32)
        return Population(
            features, components, genotyped, self.family[lines], self.parents[lines], self.is_check[lines]
        )

    @cached_property
    def own_relationships(self) -> Floats:
        return np.asarray(np.vecdot(self.features, self.features))

    @cached_property
    def mean_relationship(self) -> float:
        """Of the genotyped lines with themselves: near 1 for outbred lines and 2 for inbred ones."""
        return float(self.own_relationships[self.genotyped].mean())

    def kept_relationships(self, tested: int) -> Covariance | None:
        """From one matrix that every trait, engine and fold shares, where so many tested lines repay it."""
        if len(self) > min(2 * tested, MOST_LINES_A_MARKER * self.features.shape[1]):
            return None
        return self._pick_relationships

    def _pick_relationships(self, rows: Ints, columns: Ints) -> Floats:
        picked = np.empty((len(rows), len(columns)), self.features.dtype)
        # Row by row is several times quicker than indexing on both axes.
        for row, place in zip(rows, picked, strict=True):
            self._relationships[row].take(columns, out=place, mode="clip")
        return picked

    @cached_property
    def _relationships(self) -> Floats:
        return linear_kernel(self.features)

    def genetic_terms(self, lines: Ints) -> dict[str, DesignMatrix]:
        """Random terms, with a row for each of these lines, for what related lines have in common."""
        family = pd.Series(self.family[lines])
        largest = family[family >= 0].value_counts().index[:MOST_FAMILIES]
        return {
            "check": self.is_check[lines, None].astype(float),
            "family": indicators(family.where(family.isin(largest))),
            "markers": self.components[lines].astype(float),
        }


def relationships(features: Floats, rows: Ints, columns: Ints) -> Floats:
    return linear_kernel(features[rows], None if columns is rows else features[columns])


def make_population(
    calls: Calls, rows: Ints, families: Sequence[str], parents: Sequence[tuple[str, str]], is_check: Bools
) -> Population:
    """From complete calls and each line's row in them, or -1. An empty family or parent is unknown."""
    genotyped = rows >= 0
    count = min(calls.shape[1], MOST_MARKERS, MOST_CALLS // len(rows))
    if count < calls.shape[1]:
        calls = calls.take(np.arange(count) * calls.shape[1] // count, axis=1)
    features = np.zeros((len(rows), count), np.float32)
    components = np.zeros((len(rows), COMPONENTS), np.float32)
    if count and genotyped.any():
        use_one_thread()
        for start in range(0, len(rows), BLOCK):
            features[start : start + BLOCK] = signed(calls[rows[start : start + BLOCK]])
        relationship_features(features, genotyped)
        leading = _leading_components(features)
        components[genotyped, : leading.shape[1]] = leading[genotyped]
    parent_codes = _codes([parent for pair in parents for parent in pair]).reshape(-1, 2)
    return Population(
        features, components, np.asarray(features.any(axis=1)), _codes(families), parent_codes, is_check
    )


def _leading_components(features: Floats) -> Floats:
    """Two sweeps of subspace iteration. With the features at hand, that is thrice as quick as from calls."""
    basis = np.random.default_rng(0).standard_normal((len(features), COMPONENTS + 10), np.float32)
    for _ in range(2):
        basis = qr(((basis.T @ features) @ features.T).T, mode="economic", check_finite=False)[0]
    sizes, rotation = np.linalg.eigh(linear_kernel((basis.T @ features).astype(float)))
    kept = np.flatnonzero(sizes > NEGLIGIBLE_SHARE * sizes[-1])[::-1][:COMPONENTS]
    return np.asarray(basis @ (rotation[:, kept] * np.sqrt(sizes[kept])))


def _codes(labels: Sequence[str]) -> Ints:
    return pd.factorize(pd.Series([label or None for label in labels], dtype=object))[0]
