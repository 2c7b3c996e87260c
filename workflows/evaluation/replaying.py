"""Running the loop on a decided cohort, with its decisions standing in for the breeder."""

from dataclasses import dataclass

from recommender.evaluation.metrics import auc, share_reviewed
from recommender.loop import Loop, replay
from recommender.problem import Predictors
from storage.formats.out.tables import Table
from storage.queries.cohorts import CohortInfo
from workflows.core.workspace import Workspace
from workflows.ranking.training import decided_inputs, refuse_too_large
from workflows.selections.settings import Settings


@dataclass(frozen=True)
class ReplayResult:
    table: Table
    remarks: list[str]


def replay_cohort(workspace: Workspace, cohort: CohortInfo, **choices: str) -> ReplayResult:
    """`choices` are the model and the predictors, where not the default ones."""
    settings = Settings.usual(cohort.candidates, **choices)
    refuse_too_large(workspace, cohort, settings)
    inputs, selected, answered = decided_inputs(workspace, cohort, settings.predictors)
    result = replay(Loop(inputs.problem, settings.model, Predictors(settings.predictors)), selected, answered)
    names, hits = inputs.candidates.names, selected[result.rows]
    steps = enumerate(zip(result.rows.tolist(), result.rounds.tolist(), hits.tolist(), strict=True), start=1)
    rows: list[list[object]] = [
        [step, number or None, names[row], int(hit)] for step, (row, number, hit) in steps
    ]
    remarks = [inputs.warning] if inputs.warning else []
    if not hits.all():
        remarks.append(
            f"90% of the picks came within {share_reviewed(hits):.0%} of the lines (AUC {auc(hits):.3f})."
        )
    return ReplayResult(Table(["step", "round", "line", "selected"], rows), remarks)
