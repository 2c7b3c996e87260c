"""A plan made in one go, as the command line makes it."""

from dataclasses import dataclass
from statistics import fmean
from typing import Any

from recommender.errors import UserError
from storage.formats.out.tables import Table
from storage.queries.cohorts import CohortInfo
from storage.queries.selections import Selection, Verdict
from workflows.core.wording import counted
from workflows.core.workspace import Workspace
from workflows.crossing.basis import basis
from workflows.crossing.cards import cautions, cross_figures, most_gain
from workflows.crossing.planning import propose, supposing
from workflows.selections import cross_log
from workflows.selections.cross_log import ParentPair
from workflows.selections.state import State


@dataclass(frozen=True)
class WholePlan:
    cohort: CohortInfo
    changes: dict[str, Any]
    open_plan: State | None
    proposed: list[ParentPair]
    table: Table
    """The crosses that are accepted already, and then the proposed ones."""
    remarks: list[str]


def plan_whole(workspace: Workspace, cohort: CohortInfo, changes: dict[str, Any]) -> WholePlan:
    """Around the decisions of the user's open plan, with its settings but for `changes`."""
    inputs, plan = supposing(workspace, cohort, **changes)
    proposal = propose(workspace, inputs, plan)
    if proposal.shortfall:
        raise UserError(proposal.shortfall)
    remarks = [*inputs.pools.warnings, *basis(inputs.predictions)]
    if plan:
        accepted, name = len(inputs.accepted), plan.selection.name
        if accepted > proposal.crosses:
            raise UserError(f"Your open {name} has {accepted:,} accepted crosses. Ask for at least as many.")
        decided = counted(len(inputs.decided), "decision")
        remarks.append(f"This goes on from your open {name}, with its settings and its {decided}.")
    pairs = [*(each.pair for each in inputs.accepted), *proposal.proposed]
    figures = cross_figures(inputs, pairs)
    against = cautions(workspace, inputs, figures, pairs)
    remarks += [f"{pair}: {'; '.join(said)}." for pair, said in against.items() if said]
    if proposal.whole:
        parents = counted(len({name for pair in pairs for name in pair}), "parent")
        merit = fmean(each.merit for each in figures.values())
        remarks.append(
            f"The plan uses {parents}, with a best tenth of {merit:+z.2f} SD and a group coancestry of "
            f"{proposal.whole.coancestry:z.3f}."
        )
    if richer := most_gain(inputs, proposal):
        remarks.append(f"{richer}. A lower --diversity moves toward that.")
    fields = ("merit", "share_accepted", "to_raise", "coancestry")
    table = Table(
        ["female", "male", "merit", "share_accepted", "progeny_to_raise", "coancestry"],
        [[*pair, *(getattr(figures.get(pair), field, None) for field in fields)] for pair in pairs],
    )
    return WholePlan(cohort, changes, plan, proposal.proposed, table, remarks)


def accept_whole(workspace: Workspace, planned: WholePlan) -> Selection:
    """Store its settings, accept its crosses and finish it, all or nothing."""
    with cross_log.starting(workspace, planned.cohort, planned.changes) as writer:
        *before, _ = writer.state.events
        if (before[-1].id if before else 0) != (planned.open_plan.position if planned.open_plan else 0):
            raise UserError("Your plan has just changed in the app, so nothing was stored. Try again.")
        if planned.proposed:
            writer.decide(planned.proposed, Verdict.ACCEPT)
        writer.finish()
    return writer.state.selection
