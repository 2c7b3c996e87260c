"""Where each of a programme's cohorts stands."""

from dataclasses import dataclass

from storage.queries.cohorts import CohortInfo
from storage.queries.selections import Verdict, check_entries
from workflows.catalogue.cohorts import list_cohorts
from workflows.core.workspace import Workspace
from workflows.selections import lists, log
from workflows.selections.state import State


@dataclass(frozen=True)
class CohortSummary:
    info: CohortInfo
    selections: list[State]
    final: State | None
    """The cohort's list."""
    accepted: int | None
    """In that list."""

    @property
    def decided(self) -> bool:
        return any(state.finished for state in self.selections)

    @property
    def status(self) -> str:
        if self.final:
            return "Decided" if self.final.finished else "Under way"
        return "Needs a meeting" if self.selections else "Waiting"


def overview(workspace: Workspace) -> list[CohortSummary]:
    """Earliest first."""
    with workspace.read() as connection:
        checks = check_entries(connection, workspace.programme.id)
    states = [log.load(workspace, selection.id) for selection in log.list_selections(workspace)]
    summaries = []
    for cohort in list_cohorts(workspace):
        own = [state for state in states if state.selection.cohort_id == cohort.id]
        final = lists.list_among(own, workspace.user)
        accepted = len(set(final.with_verdict(Verdict.ACCEPT)) - checks) if final else None
        summaries.append(CohortSummary(cohort, own, final, accepted))
    return summaries
