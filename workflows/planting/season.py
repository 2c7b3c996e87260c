"""How far each cohort has come through its season, and what is to be done next."""

from dataclasses import dataclass
from enum import StrEnum

from storage.queries import designs
from storage.queries.carries import read_carried
from storage.queries.cohorts import CohortInfo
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
    """Earliest first. Once a later year has results, only its harvest is left to do for a decided cohort."""
    cohorts = overview(workspace)
    with workspace.read() as connection:
        harvested = designs.designed_cohorts(connection, workspace.programme.id)
    plans = [log.load(workspace, plan.id) for plan in cross_log.list_plans(workspace)]
    this_year, awaited = _latest_results(workspace, [each.info for each in cohorts])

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
        if key in harvested and each.info.year + 1 >= this_year and final and final.finished:
            with workspace.read() as connection:
                went_to = {line.cohort_id for line in read_carried(connection, key)}
            if not went_to or went_to & awaited:
                steps.append(NextStep.CARRY_ON if harvested[key] else NextStep.HARVEST)
        found.append(CohortSeason(each, ", ".join(reached), tuple(steps)))
    return found


def _latest_results(workspace: Workspace, cohorts: list[CohortInfo]) -> tuple[int, set[int]]:
    """The last year in which a cohort has values, and the ids of the cohorts since that have none yet."""
    year, awaited = None, set()
    # Only the latest cohorts are loaded.
    for info in reversed(cohorts):
        if year is not None and info.year < year:
            break
        if load_cohort(workspace, info.id).traits:
            year = info.year
        else:
            awaited.add(info.id)
    return year or 0, awaited
