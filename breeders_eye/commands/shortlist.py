"""The last steps of a selection: its summary, a second look, a meeting and the next stage."""

from typing import Annotated

import typer

from breeders_eye.options import (
    BreederOption,
    CohortArgument,
    DatabaseOption,
    ListOption,
    ProgrammeOption,
    SelectionOption,
    open_workspace,
)
from breeders_eye.output import print_table, say


def second_look(
    cohort: CohortArgument,
    selection: SelectionOption = None,
    breeder: BreederOption = None,
    database: DatabaseOption = None,
    programme: ProgrammeOption = None,
) -> None:
    """List the lines worth another look before finishing."""
    from workflows.catalogue.cohorts import find_cohort
    from workflows.ranking import diversity
    from workflows.selections import log, lookup, verdicts
    from workflows.shortlist.second_look import second_look, second_opinion

    workspace = open_workspace(database, programme, breeder)
    state = log.load(workspace, lookup.existing(workspace, find_cohort(workspace, cohort), selection).id)
    opinion = second_opinion(workspace, state)
    data, decided = opinion.cohort, verdicts.decisions(opinion.cohort, state)
    tally = "; ".join(f"{name.lower()} {count}" for name, count in verdicts.tally(data, state).items())
    narrowing = diversity.breadth_of(workspace, data, state).warning
    for remark in filter(None, (f"{workspace.programme.label}: {tally}.", opinion.warning, narrowing)):
        say(remark)
    print_table(
        ["line", "decision", "breeder_index", "why", "detail"],
        [
            [data.names[row], decided[row], opinion.index[row], group.title, group.remarks.get(row)]
            for group in second_look(data, state, opinion.index)
            for row in group.rows
        ],
    )


def meeting(
    cohort: CohortArgument,
    selections: Annotated[
        list[str] | None,
        typer.Argument(help="Names of selections or of breeders. By default, every breeder's selections."),
    ] = None,
    settle: Annotated[
        bool, typer.Option("--settle", help="Start the programme's list with what all agree on.")
    ] = False,
    breeder: BreederOption = None,
    database: DatabaseOption = None,
    programme: ProgrammeOption = None,
) -> None:
    """Set selections side by side, disagreements first."""
    from workflows.catalogue.cohorts import find_cohort
    from workflows.review.ballot import side_name
    from workflows.shortlist.meeting import begin, compare, sides_named, usual_sides

    workspace = open_workspace(database, programme, breeder)
    info = find_cohort(workspace, cohort)
    compared = compare(
        workspace, sides_named(workspace, info, selections) if selections else usual_sides(workspace, info)
    )
    print_table(
        ["line", "group", *(side_name(side.selection) for side in compared.sides)],
        [
            [compared.cohort.names[row], title, *(each.verdict for each in compared.standings(row))]
            for title, group in compared.groups.items()
            for row in group.rows
        ],
    )
    if settle:
        name = begin(workspace, compared).name
        say(
            f"{name} is under way, and is now the list of {info.name}. "
            f'Settle the rest in the app, or with decide --selection "{name}".'
        )


def advance(
    cohort: CohortArgument,
    to: Annotated[str | None, typer.Option(metavar="COHORT", help="By default, next year's.")] = None,
    stage: Annotated[str | None, typer.Option(help="Of a new cohort. By default, the next.")] = None,
    checks: Annotated[bool, typer.Option(help="Carry the checks too.")] = True,
    selection: ListOption = None,
    breeder: BreederOption = None,
    database: DatabaseOption = None,
    programme: ProgrammeOption = None,
) -> None:
    """Finish a selection and carry its accepted lines into the next stage's cohort."""
    from workflows.catalogue.cohorts import find_cohort, load_cohort
    from workflows.planting.carrying import carry_and_fill
    from workflows.selections import lists, log, lookup
    from workflows.shortlist import finishing, stages

    workspace = open_workspace(database, programme, breeder)
    info = find_cohort(workspace, cohort)
    chosen = lookup.final(workspace, info, selection)
    done = carry_and_fill(workspace, chosen, stages.suggest(workspace, info, stage, to), with_checks=checks)
    state = log.load(workspace, chosen.id)
    doubts = finishing.doubts(workspace, load_cohort(workspace, info.id), state)
    say("\n".join([lists.described(workspace, state), done, *doubts]))
