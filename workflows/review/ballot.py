"""Groups of lines laid out for deciding one by one, as the second look and the meeting do."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from recommender.arrays import Floats
from storage.queries.cohort_data import CohortData
from storage.queries.selections import Selection
from workflows.core.workspace import Workspace
from workflows.review.cards import Cards, marked
from workflows.review.group import Group
from workflows.review.news import situation
from workflows.selections import log, scales
from workflows.selections.state import State

PAGE = 50


@dataclass(frozen=True, eq=False)
class Ballot:
    """Fixed while the breeder works through it, so that no row moves under the pointer."""

    cohort: CohortData
    groups: Sequence[Group]
    index: Floats | None = None
    sides: Sequence[State] = ()
    """Selections whose decisions are shown beside each line, as they stood when the groups were made."""

    def page(
        self, workspace: Workspace, state: State, title: object, number: int, position: int | None = None
    ) -> dict[str, Any]:
        """One page of the group with that title, or else of the first, as plain values."""
        group = next((each for each in self.groups if each.title == title), self.groups[0])
        start = max(min(number, (len(group.rows) - 1) // PAGE), 0) * PAGE
        index = np.full(len(self.cohort.names), np.nan) if self.index is None else self.index
        cards = Cards(workspace, self.cohort, state, index, [])
        sides = [log.load(workspace, side.selection.id) for side in self.sides]
        return {
            **situation(workspace, self.cohort, state, position),
            **cards.columns(),
            "outdated": any(
                now.standings != then.standings for now, then in zip(sides, self.sides, strict=True)
            ),
            "dataVersion": max(self.cohort.versions, default=0),
            "tabs": [{"title": each.title, "count": len(each.rows)} for each in self.groups],
            "tab": group.title,
            "explanation": group.explanation,
            "paging": {"start": start, "size": PAGE, "all": len(group.rows)},
            "indexed": self.index is not None,
            "sides": [side_name(side.selection) for side in self.sides],
            "checks": [cards.of(row) for row in scales.checks_in_view(self.cohort, state.settings)],
            "lines": [
                cards.of(row)
                | {
                    "remark": group.remarks.get(row),
                    "sides": [marked(side.of(self.cohort.entry_ids[row])) for side in sides],
                }
                for row in group.rows[start : start + PAGE]
            ],
        }


def side_name(selection: Selection) -> str:
    return " · ".join(filter(None, (selection.breeder, selection.name)))
