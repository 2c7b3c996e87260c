"""Testing the models on the programme's own decisions."""

from typing import Annotated

import typer

from breeders_eye.options import (
    BreederOption,
    CohortArgument,
    DatabaseOption,
    ModelOption,
    PredictorsOption,
    ProgrammeOption,
    given,
    open_workspace,
)
from breeders_eye.output import print_table, say
from breeders_eye.progress import run_with_progress


def evaluate(
    cohorts: Annotated[
        list[str] | None, typer.Argument(help="The decided cohorts to test on. By default, the latest.")
    ] = None,
    models: Annotated[
        list[str] | None, typer.Option("--model", help="Repeat it to compare models. By default, combined.")
    ] = None,
    predictors: Annotated[
        list[str] | None, typer.Option("--predictors", help="all (default), traits or markers; repeatable.")
    ] = None,
    studies: Annotated[
        list[str] | None,
        typer.Option("--study", help="forward, training-size or fine-tuning; repeatable. By default, all."),
    ] = None,
    full: Annotated[
        bool, typer.Option("--full", help="The paper's protocol, which takes much longer.")
    ] = False,
    repeats: Annotated[int | None, typer.Option(help="Samples a cohort: a few, or 50 with --full.")] = None,
    seed: Annotated[int, typer.Option(help="Another seed draws other samples.")] = 0,
    every_sample: Annotated[
        bool, typer.Option("--every-sample", help="Print samples, not their means.")
    ] = False,
    breeder: BreederOption = None,
    database: DatabaseOption = None,
    programme: ProgrammeOption = None,
) -> None:
    """Measure how well the recommender would have done on your past decisions."""
    from recommender.evaluation.plans import EvaluationPlan
    from workflows.catalogue.cohorts import find_cohort
    from workflows.evaluation import evaluate as workflow

    chosen = given(models=models, predictors=predictors, studies=studies)
    plan = EvaluationPlan(
        **{name: tuple(each) for name, each in chosen.items()}, full=full, repeats=repeats, seed=seed
    )
    workspace = open_workspace(database, programme, breeder)
    work = workflow.evaluate(workspace, plan, [find_cohort(workspace, name) for name in cohorts or ()])
    evaluation = run_with_progress(work, "Evaluating")
    print_table(*evaluation.table(every_sample=every_sample))
    for remark in (*evaluation.remarks, evaluation.sentence):
        say(f"{workspace.programme.label}: {remark}")


def learnt(
    cohort: CohortArgument,
    breeder: BreederOption = None,
    database: DatabaseOption = None,
    programme: ProgrammeOption = None,
) -> None:
    """Show what counts in your decisions up to a cohort, the strongest first."""
    from workflows.catalogue.cohorts import find_cohort
    from workflows.evaluation.learnt import learnt_table

    workspace = open_workspace(database, programme, breeder)
    print_table(*learnt_table(workspace, find_cohort(workspace, cohort)))


def replay(
    cohort: CohortArgument,
    model: ModelOption = None,
    predictors: PredictorsOption = None,
    breeder: BreederOption = None,
    database: DatabaseOption = None,
    programme: ProgrammeOption = None,
) -> None:
    """Run the loop on a decided cohort, its decisions standing in for you."""
    from workflows.catalogue.cohorts import find_cohort
    from workflows.evaluation.replaying import replay_cohort

    workspace = open_workspace(database, programme, breeder)
    replayed = replay_cohort(
        workspace, find_cohort(workspace, cohort), **given(model=model, predictors=predictors)
    )
    print_table(*replayed.table)
    for remark in replayed.remarks:
        say(f"{workspace.programme.label}: {remark}")
