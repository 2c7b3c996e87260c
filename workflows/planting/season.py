"""How far each cohort has come through its season, and what is to be done next."""

from dataclasses import dataclass
from enum import StrEnum

from storage.queries import designs
from storage.queries.selections import Verdict
from workflows.catalogue.cohorts import load_cohort
from workflows.core.wording import counted
from workflows.core.workspace import Workspace
from workflows.planting.entries import rows_to_test
from workflows.selections import cross_log, log
from workflows.selections.overview import CohortSummary, overview


class NextStep(StrEnum):
    RESULTS = "Upload its results"
    SELECT = "Select"
    MEETING = "Hold a meeting"
    DESIGN = "Design the next trial"
    CROSSES = "Plan the crosses"
    HARVEST = "Bring in the harvest"
    CARRY_ON = "Select from the harvest"


@dataclass(frozen=True)
class CohortSeason:
    cohort: CohortSummary
    reached: str
    """As in "Decided, trial designed, 12 crosses"."""
    next_steps: tuple[NextStep, ...]


def seasons(workspace: Workspace) -> list[CohortSeason]:
    """Earliest first. A decided cohort has no next step once a later year has results to select on."""
    cohorts, harvested = overview(workspace), _designed_cohorts(workspace)
    plans = [log.load(workspace, plan.id) for plan in cross_log.list_plans(workspace)]
    # Only the latest cohorts are loaded: lines that were carried on have no values until their harvest.
    awaited, this_year = set(), 0
    for info in (each.info for each in reversed(cohorts)):
        if load_cohort(workspace, info.id).traits:
            this_year = info.year
            break
        awaited.add(info.id)

    found = []
    for each in cohorts:
        key, final = each.info.id, each.final
        planned = [plan for plan in plans if plan.selection.cohort_id == key]
        crosses = len({cross for plan in planned for cross in plan.with_verdict(Verdict.ACCEPT)})
        reached = [each.status]
        if key in harvested:
            reached.append("trial harvested" if harvested[key] else "trial designed")
        if crosses:
            reached.append(counted(crosses, "cross", "crosses"))
        steps = []
        if key in awaited and not each.selections:
            reached, steps = ["Awaiting results"], [NextStep.RESULTS]
        elif final is None and each.selections:
            steps = [NextStep.MEETING]
        elif final is None or not final.finished:
            steps = [NextStep.SELECT] * (each.info.candidates > 0)
        elif each.accepted and each.info.year >= this_year:
            if key not in harvested and rows_to_test(load_cohort(workspace, key), final):
                steps.append(NextStep.DESIGN)
            if not any(plan.finished for plan in planned):
                steps.append(NextStep.CROSSES)
            if key in harvested:
                steps.append(NextStep.CARRY_ON if harvested[key] else NextStep.HARVEST)
        found.append(CohortSeason(each, ", ".join(reached), tuple(steps)))
    return found


def _designed_cohorts(workspace: Workspace) -> dict[int, bool]:
    """The ids of the cohorts that have a design, and whether any of its plots have values."""
    found: dict[int, bool] = {}
    with workspace.read() as connection:
        for each in designs.list_designs(connection, workspace.programme.id):
            if each.cohort_id and not found.get(each.cohort_id):
                found[each.cohort_id] = bool(designs.harvests_of(connection, each.import_id))
    return found
