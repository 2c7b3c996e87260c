"""Where a cohort's lines were last tested, so that a carried line keeps those values in view."""

from typing import NamedTuple

import numpy as np

from storage.queries import cohorts
from storage.queries.cohort_data import CohortData
from workflows.catalogue.cohorts import list_cohorts, load_cohort
from workflows.core.cache import cached
from workflows.core.workspace import Workspace
from workflows.selections import scales


class LastStage(NamedTuple):
    """A line's row in an earlier cohort."""

    cohort: CohortData
    row: int

    @property
    def label(self) -> str:
        name, stage = self.cohort.info.name, self.cohort.info.stage
        return f"{name} · {stage}" if stage and stage.casefold() not in name.casefold() else name

    def values(self) -> list[tuple[str, str]]:
        """Each trait that the line had there, with its value as text."""
        traits = zip(self.cohort.traits, scales.shown(self.cohort), strict=True)
        return [
            (trait.name, each.text(self.row)) for trait, each in traits if not np.isnan(each.values[self.row])
        ]


@cached
def last_stages(workspace: Workspace, cohort_id: int) -> dict[int, LastStage]:
    """By entry id, the latest earlier cohort in which the line has values. New lines are left out."""
    cohort = load_cohort(workspace, cohort_id)
    wanted = dict(zip(cohort.line_ids.tolist(), cohort.entry_ids.tolist(), strict=True))
    found = {}
    for info in reversed(list_cohorts(workspace)):
        if not wanted or (info.year, info.id) >= (cohort.info.year, cohort.info.id):
            continue
        with workspace.read() as connection:
            if wanted.keys().isdisjoint(cohorts.entry_ids(connection, info.id)):
                continue
        earlier = load_cohort(workspace, info.id)
        tested = np.isin(earlier.line_ids, list(wanted)) & ~np.isnan(earlier.values).all(axis=1)
        for row in np.flatnonzero(tested).tolist():
            found[wanted.pop(int(earlier.line_ids[row]))] = LastStage(earlier, row)
    return found
