"""Where each of a programme's cohorts stands."""

from dataclasses import dataclass

from storage.queries.cohorts import CohortInfo
from storage.queries.selections import Verdict
from workflows.catalogue.cohorts import list_cohorts
from workflows.core.workspace import Workspace
from workflows.selections import log
from workflows.selections.state import State


@dataclass(frozen=True)
class CohortSummary:
    info: CohortInfo
    selections: list[State]

    @property
    def accepted(self) -> int | None:
        """In the selection that was finished last, if one was."""
        finished = [
            (state.selection.finished_at, state) for state in self.selections if state.selection.finished_at
        ]
        return max(finished, key=lambda pair: pair[0])[1].counts[Verdict.ACCEPT] if finished else None

    @property
    def status(self) -> str:
        if any(not state.finished for state in self.selections):
            return "Under way"
        return "Decided" if self.selections else "Waiting"


def overview(workspace: Workspace) -> list[CohortSummary]:
    """Earliest first."""
    states = [log.load(workspace, selection.id) for selection in log.list_selections(workspace)]
    return [
        CohortSummary(cohort, [state for state in states if state.selection.cohort_id == cohort.id])
        for cohort in list_cohorts(workspace)
    ]
