"""How well the models would have done on the programme's own decided cohorts."""

import json
from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np

from recommender.errors import UserError
from recommender.evaluation.cases import GROUP, Case, count_groups
from recommender.evaluation.plans import EvaluationPlan, Study
from recommender.evaluation.studies import FEWEST_GROUPS, PAST_COHORTS, StudySample, score_rows
from recommender.models.features import available
from recommender.problem import Predictors
from storage.queries.cohorts import CohortInfo
from workflows.catalogue.cohorts import list_cohorts
from workflows.core.cache import StoredArrays
from workflows.core.jobs import Work
from workflows.core.workspace import Workspace
from workflows.evaluation.results import CHANCE, Evaluation, assemble
from workflows.ranking.training import decided_inputs
from workflows.selections.history import decided, history
from workflows.selections.settings import Settings

QUICK_COHORTS = 4
_CHANCE_REPEATS = 20
"""At least this many random orders a cohort, so that the baseline of a quick run is not itself luck."""


def testable_cohorts(workspace: Workspace) -> list[CohortInfo]:
    """The decided cohorts with two earlier ones to learn from, as in the paper; failing that, with fewer."""
    earlier = {
        cohort: min(len(history(workspace, cohort, Settings(target=1))), PAST_COHORTS)
        for cohort in list_cohorts(workspace)
        if (truth := decided(workspace, cohort)) and len({answer.accepted for answer in truth.answers}) == 2
    }
    most = max(earlier.values(), default=0)
    return [cohort for cohort, count in earlier.items() if count == most]


def evaluate(
    workspace: Workspace, plan: EvaluationPlan, cohorts: Sequence[CohortInfo] = ()
) -> Work[Evaluation]:
    """Each cohort is posed as it stood then, so neither models nor marker filters see a later one."""
    cohorts = cohorts or testable_cohorts(workspace)[0 if plan.full else -QUICK_COHORTS :]
    if not cohorts:
        raise UserError(
            "There is no cohort with both accepted and rejected lines to test on. "
            "Import past decisions or finish a selection first."
        )
    needed = Predictors.TRAITS if set(plan.predictors) == {Predictors.TRAITS} else Predictors.ALL
    cases = []
    for cohort in dict.fromkeys(cohorts):
        inputs, selected, answered = decided_inputs(workspace, cohort, needed)
        cases.append(Case(cohort.name, inputs.problem, selected, None if answered.all() else ~answered))
    return _stored(evaluate_cases(cases, plan), StoredArrays(workspace, cases, plan))


def _stored(work: Work[Evaluation], place: StoredArrays) -> Work[Evaluation]:
    """The same cases and plan give the same scores, so they are worked out once."""
    if found := place.read():
        return Work([], lambda _: work.assemble(json.loads(found["scores"].tobytes())))

    def finish(scores: list[object]) -> Evaluation:
        place.write({"scores": np.frombuffer(json.dumps(scores).encode(), np.uint8)})
        return work.assemble(scores)

    return Work(work.tasks, finish)


def evaluate_cases(cases: Sequence[Case], plan: EvaluationPlan) -> Work[Evaluation]:
    """Every study of the plan that each case is large enough for, beside a random order."""
    asked = [Predictors(each) for each in dict.fromkeys(plan.predictors)]
    contenders = [(model, each) for model in dict.fromkeys(plan.models) if model != CHANCE for each in asked]
    remarks = [f"Tested on {', '.join(case.name for case in cases)}, each time without any later cohort."]
    tasks = []
    for case in cases:
        lacking = [each for each in asked if each != Predictors.ALL and not available(case.problem, each)]
        studies = [study for study in Study if study in plan.studies and _allows(case, plan, study)]
        remarks += _remarks(case, plan, studies, lacking)
        counts = {study: plan.samples(study, len(case.answers)) for study in studies}
        for model, predictors in contenders:
            runs = _runs(case, plan, model, predictors, {} if predictors in lacking else counts)
            tasks += [[run] for run in runs]
        # One task for all of a cohort's random orders, which cost little.
        orders = {study: max(count, _CHANCE_REPEATS) for study, count in counts.items()}
        orders.pop(Study.TRAINING_SIZE, None)
        tasks.append(_runs(case, plan, CHANCE, Predictors.ALL, orders))
    if not any(sample.model == plan.models[0] for task in tasks for sample, _ in task):
        raise UserError(" ".join(["Nothing is left to evaluate.", *remarks[1:]]))
    accepted = {case.name: sum(answer.accepted for answer in case.answers) for case in cases}
    decisions = {case.name: (accepted[case.name], len(case.answers) - accepted[case.name]) for case in cases}
    return Work([partial(score_rows, task) for task in tasks], partial(assemble, plan, remarks, decisions))


def _allows(case: Case, plan: EvaluationPlan, study: Study) -> bool:
    if study == Study.FINE_TUNING and not plan.full:
        return len({answer.accepted for answer in case.answers}) == 2
    return count_groups(case.answers) >= FEWEST_GROUPS and (
        study != Study.TRAINING_SIZE or bool(case.problem.history)
    )


def _remarks(
    case: Case, plan: EvaluationPlan, studies: list[Study], lacking: Sequence[Predictors]
) -> list[str]:
    remarks = [
        f"{case.name} has no usable {each}, so it is left out of the results for {each}." for each in lacking
    ]
    if skipped := [study for study in plan.studies if study not in studies]:
        remarks.append(
            f"{case.name} is left out of {', '.join(skipped)}: sampling needs {FEWEST_GROUPS} accepted and "
            f"{FEWEST_GROUPS * (GROUP - 1)} rejected lines, and training-size an earlier cohort too."
        )
    if case.unreviewed is not None:
        remarks.append(
            f"Only the {len(case.answers):,} reviewed lines of {case.name} count. "
            "The best-ranked lines are the hardest to tell apart, so the true saving is likely larger."
        )
    return remarks


def _runs(
    case: Case, plan: EvaluationPlan, model: str, predictors: Predictors, counts: Mapping[Study, int]
) -> list[tuple[StudySample, list[Study]]]:
    """The replays, which take longest, and then each repeat's predictions, which share their fits."""
    return [
        (StudySample(case, plan, model, predictors, repeat), studies)
        for together in ([Study.FINE_TUNING], [Study.FORWARD, Study.TRAINING_SIZE])
        for repeat in range(max(counts.values(), default=0))
        if (studies := [study for study in together if repeat < counts.get(study, 0)])
    ]
