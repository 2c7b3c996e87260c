"""Carrying a list on when its trial may have been harvested already."""

from storage.queries.designs import designed_cohorts
from storage.queries.selections import Selection
from workflows.core.workspace import Workspace
from workflows.shortlist import stages


def carry_and_fill(
    workspace: Workspace, selection: Selection, to: stages.NextStage, *, with_checks: bool
) -> str:
    """Returns what was done. If there is a harvest, the lines get their values too."""
    done = stages.carry(workspace, selection, to, with_checks=with_checks)
    with workspace.read() as connection:
        if not designed_cohorts(connection, workspace.programme.id).get(selection.cohort_id):
            return done
    # The analysis is slow to load, and most lists are carried before there is anything to analyse.
    from workflows.planting.harvest import fill_waiting

    filled = fill_waiting(workspace, [selection.cohort_id])
    return " ".join([done.removesuffix(stages.AWAITING_RESULTS).strip(), *filled]) if filled else done
