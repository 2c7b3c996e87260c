"""A quick look that spares pairing each file with every trial, where every site has a file of its own."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from workflows.importing.plots.pairing import PlotRows

_FEWEST_VALUES = 10


@dataclass(frozen=True)
class Fingerprint:
    ids: set[str]
    values: dict[int, set[tuple[int | None, str]]]
    """By trait, each line with its rounded values, but for the commonest value."""

    @classmethod
    def of(cls, every: PlotRows, rows: list[int]) -> "Fingerprint":
        values = {}
        for trait, column in enumerate(every.values[rows].T):
            present = np.flatnonzero(~np.isnan(column)).tolist()
            found = [(every.places[rows[at]].line, f"{column[at]:.3g}") for at in present]
            for commonest, _ in Counter(value for _, value in found).most_common(1):
                values[trait] = {each for each in found if each[1] != commonest}
        ids = {own for row in rows for own in (every.own_id(row), every.places[row].outside_id) if own}
        return cls(ids, {trait: each for trait, each in values.items() if len(each) >= _FEWEST_VALUES})

    def rules_out(self, other: "Fingerprint") -> bool:
        """Whether the two share no id, and share traits but in none of them most values."""
        shared = [
            (self.values[trait], other.values[trait]) for trait in self.values.keys() & other.values.keys()
        ]
        differ = all(2 * len(ours & theirs) < min(len(ours), len(theirs)) for ours, theirs in shared)
        return bool(shared) and differ and self.ids.isdisjoint(other.ids)
