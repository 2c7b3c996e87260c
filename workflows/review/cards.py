"""What the review screen says of each line."""

from collections import Counter, defaultdict
from typing import Any

import numpy as np

from recommender.arrays import Floats
from storage.queries.cohort_data import CohortData
from workflows.selections import limits, scales
from workflows.selections.merit import MERIT_REASONS, OTHER_REASONS
from workflows.selections.state import RESCUED, USUAL_TAGS, Standing, State

Card = dict[str, Any]
CHOICES = {"merit": MERIT_REASONS, "other": OTHER_REASONS, "tags": USUAL_TAGS, "rescued": RESCUED}
"""What can be said of a line."""


class Cards:
    """Plain values, ready for JSON. Names are text and stay text."""

    def __init__(self, cohort: CohortData, state: State, index: Floats, rules: list[limits.Rule]) -> None:
        self._cohort, self._state, self._index, self._rules = cohort, state, index, rules
        self._shown = scales.shown(cohort, state.settings.against_check)
        self._scores = scales.scores(cohort)
        self._own = scales.own_index(cohort, state.settings.weights)
        _, self._family_codes = limits.text_column(cohort, None)
        self._family_sizes = np.bincount(self._family_codes, weights=~cohort.is_check)
        self._family_verdicts: dict[int, Counter[str]] = defaultdict(Counter)
        for entry, standing in state.standings.items():
            if standing.verdict and entry in cohort.row_of:
                self._family_verdicts[self._family_codes[cohort.row_of[entry]]][standing.verdict] += 1

    def traits(self) -> list[dict[str, Any]]:
        return [
            {"name": trait.name, "direction": trait.direction, "scale": shown.scale}
            for trait, shown in zip(self._cohort.traits, self._shown, strict=True)
        ]

    def of(self, row: int) -> Card:
        cohort = self._cohort
        entry = int(cohort.entry_ids[row])
        standing = self._state.of(entry)
        return {
            "id": entry,
            "name": cohort.names[row],
            "family": cohort.families[row],
            "cross": cohort.crosses[row],
            "sibs": self._sibs(row, standing),
            "attributes": list(cohort.attributes[row].items()),
            "index": _numbers(self._index[row], 6),
            "own": None if self._own is None else _numbers(self._own[row], 2),
            "values": [shown.text(row) for shown in self._shown],
            "scores": _numbers(self._scores[row], 2),
            "accuracies": _numbers(cohort.accuracies[row], 2),
            "breaks": [rule.label for rule in self._rules if rule.broken[row]],
            "by": standing.event and standing.event.made_by,
            **marked(standing),
        }

    def _sibs(self, row: int, standing: Standing) -> dict[str, int] | None:
        if not self._cohort.families[row] or self._cohort.is_check[row]:
            return None
        family = self._family_codes[row]
        verdicts = self._family_verdicts[family] - Counter([standing.verdict or ""])
        return {"all": int(self._family_sizes[family]) - 1, **verdicts}


def marked(standing: Standing) -> dict[str, Any]:
    """The parts of a card that the breeder's own steps change."""
    return {
        "verdict": standing.verdict,
        "reason": standing.reason,
        "note": standing.note,
        "tags": standing.tags,
    }


def _numbers(values: Any, decimals: int) -> Any:
    """JSON has no NaN."""
    return np.where(np.isnan(values), np.array(None), np.round(values, decimals)).tolist()
