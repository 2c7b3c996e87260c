"""What is known of the lines before any of them is grown."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from recommender.arrays import Bools, Calls, Floats, Ints
from recommender.genomics.components import principal_components
from recommender.genomics.doses import signed
from recommender.genomics.kernels import relationship_features
from recommender.prediction.mixed import DesignMatrix, indicators

COMPONENTS = 30
MOST_MARKERS, MOST_CALLS = 20_000, 120_000_000
"""More would cost memory and say little more of how lines are related, so markers are thinned evenly."""
MOST_FAMILIES = 300
"""As effects in one mixed model, whose time grows with their cube. Markers stand in for the smaller ones."""


@dataclass(frozen=True)
class Population:
    features: Floats
    """Lines by markers, as `relationship_features` makes them; zeros for a line without markers."""
    components: Floats
    """Their leading principal components, which stand for the markers wherever fields are fitted."""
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
    def mean_relationship(self) -> float:
        """Of the genotyped lines with themselves: near 1 for outbred lines and 2 for inbred ones."""
        return float(np.vecdot(self.features, self.features)[self.genotyped].mean())

    def standardised(self, lines: Ints) -> Floats:
        """Features in which a rare marker counts as much as a common one, of mean squared length one."""
        return np.asarray(self.features[lines] * self._standard_scale)

    @cached_property
    def _standard_scale(self) -> Floats:
        variance = np.einsum("ij,ij->j", self.features, self.features) / self.genotyped.sum()
        # A marker that hardly varies would otherwise make its one carrier a stranger to all.
        scale = 1 / np.maximum(variance, max(0.05 * variance.mean(), 1e-12))
        return np.asarray(np.sqrt(scale / max(scale @ variance, 1e-12)))

    def genetic_terms(self, lines: Ints) -> dict[str, DesignMatrix]:
        """Random terms for what records of related lines have in common."""
        family = pd.Series(self.family[lines])
        largest = family[family >= 0].value_counts().index[:MOST_FAMILIES]
        return {
            "check": self.is_check[lines, None].astype(float),
            "family": indicators(family.where(family.isin(largest))),
            "markers": self.components[lines].astype(float),
        }


def make_population(
    calls: Calls, rows: Ints, families: Sequence[str], parents: Sequence[tuple[str, str]], is_check: Bools
) -> Population:
    """From complete calls and each line's row in them, or -1. An empty family or parent is unknown."""
    genotyped = rows >= 0
    count = min(calls.shape[1], MOST_MARKERS, MOST_CALLS // len(rows))
    calls = calls.take(np.arange(count) * calls.shape[1] // max(count, 1), axis=1)[rows[genotyped]]
    features = np.zeros((len(rows), calls.shape[1]), np.float32)
    components = np.zeros((len(rows), COMPONENTS), np.float32)
    if calls.size:
        features[genotyped] = relationship_features(signed(calls))
        leading = principal_components(calls, COMPONENTS, sweeps=2)
        sizes = leading.shares * np.einsum("ij,ij->i", features, features).sum()
        scores = leading.scores / np.linalg.norm(leading.scores, axis=0) * np.sqrt(sizes)
        components[genotyped, : len(sizes)] = scores
    parent_codes = _codes([parent for pair in parents for parent in pair]).reshape(-1, 2)
    return Population(
        features, components, np.asarray(features.any(axis=1)), _codes(families), parent_codes, is_check
    )


def _codes(labels: Sequence[str]) -> Ints:
    return pd.factorize(pd.Series([label or None for label in labels], dtype=object))[0]
