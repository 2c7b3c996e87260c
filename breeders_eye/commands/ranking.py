"""Ranking a cohort's lines."""

from breeders_eye.options import (
    BreederOption,
    CohortArgument,
    DatabaseOption,
    ModelOption,
    PredictorsOption,
    ProgrammeOption,
    SelectionOption,
    given,
    open_workspace,
)
from breeders_eye.output import print_table, say


def rank(
    cohort: CohortArgument,
    model: ModelOption = None,
    predictors: PredictorsOption = None,
    selection: SelectionOption = None,
    breeder: BreederOption = None,
    database: DatabaseOption = None,
    programme: ProgrammeOption = None,
) -> None:
    """Rank a cohort's undecided lines."""
    from workflows.catalogue.cohorts import find_cohort
    from workflows.ranking import ranking
    from workflows.selections import lookup

    workspace = open_workspace(database, programme, breeder)
    choices = given(model=model, predictors=predictors)
    state = lookup.supposing(workspace, find_cohort(workspace, cohort), selection, **choices)
    ranked = ranking.rank(workspace, state)
    for remark in filter(None, (f"{workspace.programme.label}: {ranked.basis}", ranked.warning)):
        say(remark)
    print_table(*ranking.undecided_table(state, ranked))
