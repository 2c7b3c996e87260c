"""Recording one decision for someone who has named a cohort, and perhaps no selection."""

from recommender.errors import UserError
from storage.queries.cohort_data import CohortData
from storage.queries.selections import Decision, EventKind, Selection
from workflows.core.workspace import Workspace
from workflows.selections import log, lookup
from workflows.selections.state import State


def decide(workspace: Workspace, cohort: CohortData, decision: Decision, name: str | None = None) -> State:
    """In the selection of that name, or else the user's open one. Their first decision starts one."""
    marks, info = log.checked(cohort, [decision]), cohort.info
    with workspace.write() as connection:
        known = log.lock_cohort(workspace, connection, info.id)
        if selection := lookup.named_or_open_among(known, workspace.user, info, name):
            writer = log.Writer(workspace, connection, selection.id)
        elif finished := [each for each in known if each.breeder == workspace.user]:
            raise UserError(
                f"Nothing was saved: your {finished[-1].name} on cohort {info.name} is finished. Change it "
                "after reopen, begin a new list with start, or name another with --selection."
            )
        elif imported := _reopened_import(workspace, known):
            writer = log.Writer(workspace, connection, imported.id)
        else:
            writer = log.begin(workspace, connection, info, lookup.usual_settings(workspace, info))
        writer.add(EventKind.MARK, marks=marks)
    return writer.state


def _reopened_import(workspace: Workspace, known: list[Selection]) -> Selection | None:
    """The imported decisions, if the user has opened them to correct them. Left open, they teach nothing."""
    for each in known:
        if each.import_id and not each.finished_at:
            openers = [e.made_by for e in log.load(workspace, each.id).events if e.kind == EventKind.REOPEN]
            return each if openers[-1:] == [workspace.user] else None
    return None
