"""What the review screen says of each line."""

import math
from collections import Counter, defaultdict
from typing import Any

import numpy as np

from recommender.arrays import Floats
from storage.queries.cohort_data import CohortData
from workflows.core.workspace import Workspace
from workflows.selections import limits, log, scales
from workflows.selections.last_stage import last_stages
from workflows.selections.merit import MERIT_REASONS, OTHER_REASONS
from workflows.selections.state import RESCUED, USUAL_TAGS, Standing, State
from workflows.trials.counts import last_year_for, plot_counts

Card = dict[str, Any]
CHOICES = {
    "merit": MERIT_REASONS,
    "other": OTHER_REASONS,
    "tags": USUAL_TAGS,
    "rescued": RESCUED,
    "longest": log.LONGEST_TEXT,
}
"""What can be said of a line."""


class Cards:
    """Plain values, ready for JSON. Names are text and stay text."""

    def __init__(
        self, workspace: Workspace, cohort: CohortData, state: State, index: Floats, rules: list[limits.Rule]
    ) -> None:
        self._cohort, self._state, self._index, self._rules = cohort, state, index, rules
        self._shown = scales.on_show(cohort, state.settings)
        self._own = scales.own_index(cohort, state.settings.weights)
        self._last_stages = last_stages(workspace, cohort.info.id)
        self._counts = plot_counts(workspace, last_year_for(cohort.info))
        _, self._family_codes = limits.text_column(cohort, None)
        self._family_sizes = np.bincount(self._family_codes, weights=~cohort.is_check)
        self._family_verdicts: dict[int, Counter[str]] = defaultdict(Counter)
        for entry, standing in state.standings.items():
            if standing.verdict and entry in cohort.row_of:
                self._family_verdicts[self._family_codes[cohort.row_of[entry]]][standing.verdict] += 1

    def columns(self) -> dict[str, Any]:
        """The traits on show, and what their numbers and bars are set against."""
        cohort, settings = self._cohort, self._state.settings
        return {
            "traits": [
                {
                    "name": each.title,
                    "heading": each.heading,
                    "direction": each.trait.direction,
                    "reason": each.trait.name,
                }
                for each in self._shown
            ],
            "ownIndex": self._own is not None,
            "base": scales.base_in_force(cohort, settings),
            "baseSentence": scales.base_sentence(cohort, settings),
        }

    def of(self, row: int) -> Card:
        cohort = self._cohort
        entry = int(cohort.entry_ids[row])
        standing, earlier = self._state.of(entry), self._last_stages.get(entry)
        return {
            "id": entry,
            "name": cohort.names[row],
            "family": cohort.families[row],
            "cross": cohort.crosses[row],
            "tested": self._tested(row),
            "sibs": self._sibs(row, standing),
            "attributes": list(cohort.attributes[row].items()),
            "index": _number(self._index[row], 6),
            "own": None if self._own is None else _number(self._own[row], 2),
            "values": [shown.text(row) for shown in self._shown],
            "scores": [_number(shown.scores[row], 2) for shown in self._shown],
            "accuracies": [_number(cohort.accuracies[row, shown.column], 2) for shown in self._shown],
            "lastStage": earlier and {"label": earlier.label, "values": earlier.values()},
            "breaks": [rule.label for rule in self._rules if rule.broken[row]],
            "by": standing.event and standing.event.made_by,
            **marked(standing),
        }

    def _tested(self, row: int) -> str | None:
        """Nothing in a programme that keeps no plots here."""
        count = self._counts.get(int(self._cohort.line_ids[row]))
        return count.text if count else "no plots" if self._counts else None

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
        "destination": standing.destination,
        "reason": standing.reason,
        "note": standing.note,
        "tags": standing.tags,
    }


def _number(value: float, decimals: int) -> float | None:
    """JSON has no NaN."""
    return None if math.isnan(value) else round(float(value), decimals)
