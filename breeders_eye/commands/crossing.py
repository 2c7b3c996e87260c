"""Predicting crosses, planning them, and the crossing list."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from breeders_eye.options import (
    BreederOption,
    CohortArgument,
    DatabaseOption,
    ListOption,
    Many,
    ProgrammeOption,
    given,
    open_workspace,
    repeatable,
)
from breeders_eye.output import print_bytes, print_table, say, write_file
from recommender.errors import UserError

if TYPE_CHECKING:
    from storage.queries.cohorts import CohortInfo
    from workflows.core.workspace import Workspace

ProgenyOption = Annotated[
    Literal["dh", "ril", "f1"] | None,
    typer.Option(
        case_sensitive=False,
        help="Doubled haploids, inbred lines or F1 clones. By default dh, or f1 for heterozygous parents.",
    ),
]
CohortsOption = Annotated[Many, repeatable("--from-cohort", "COHORT", "Its accepted lines are parents too.")]
ChecksOption = Annotated[bool, typer.Option("--checks", help="The cohort's checks are parents too.")]
ParentsOption = Annotated[Many, repeatable("--parent", "LINE", "A further parent, from any cohort.")]
WithoutOption = Annotated[Many, repeatable("--without", "LINE", "A line that is no parent.")]
MalesOption = Annotated[Many, repeatable("--male", "LINE", "A male. The other parents are then the females.")]
MalesByOption = Annotated[
    str | None,
    typer.Option("--males-by", metavar="COLUMN=VALUE", help="The males are the parents with this text."),
]
WantedOption = Annotated[
    int | None,
    typer.Option(help="Acceptable progeny wanted from a cross, for progeny_to_raise. By default 5."),
]


def crosses(
    cohort: CohortArgument,
    progeny: ProgenyOption = None,
    everyone: Annotated[bool, typer.Option("--all", help="Every line, not only the accepted ones.")] = False,
    wanted: WantedOption = None,
    from_cohort: CohortsOption = None,
    checks: ChecksOption = False,
    parent: ParentsOption = None,
    without: WithoutOption = None,
    male: MalesOption = None,
    males_by: MalesByOption = None,
    selection: ListOption = None,
    breeder: BreederOption = None,
    database: DatabaseOption = None,
    programme: ProgrammeOption = None,
) -> None:
    """Predict the progeny of every pair of accepted lines."""
    from storage.formats.out.tables import long_csv
    from workflows.catalogue.cohorts import find_cohort
    from workflows.crossing.basis import basis
    from workflows.crossing.parents import choose_parents, source_selection
    from workflows.crossing.predictions import pair_table, predict_crosses
    from workflows.crossing.settings import PlanSettings

    workspace = open_workspace(database, programme, breeder)
    info = find_cohort(workspace, cohort)
    parents = _parents(workspace, info, selection, from_cohort, checks, parent, without, male, males_by)
    settings = PlanSettings(**parents, **given(progeny=progeny, wanted=wanted))
    source = source_selection(workspace, info, settings)
    pools = choose_parents(workspace, source, settings, everyone=everyone)
    if pools.too_few:
        raise UserError(pools.too_few + " With --all, every line of the cohort is a parent." * (not everyone))
    found = predict_crosses(workspace, source, pools, settings.progeny, every_pair=True)
    say("\n".join([f"{workspace.programme.label}:", *pools.warnings, *basis(found)]))
    for part in long_csv(pair_table(found, settings.wanted)):
        print_bytes(part)


def plan_crosses(
    cohort: CohortArgument,
    crosses: Annotated[int, typer.Option("--crosses", help="How many the plan is to have.")],
    max_per_parent: Annotated[int | None, typer.Option(help="The most crosses for one parent.")] = None,
    progeny: ProgenyOption = None,
    diversity: Annotated[
        int | None,
        typer.Option(help="From 0, the most gain now, to 10, the most diversity for later cycles."),
    ] = None,
    merit: Annotated[
        Literal["usefulness", "share"] | None,
        typer.Option(help="The best tenth on your index (default), or the share that you would accept."),
    ] = None,
    wanted: WantedOption = None,
    from_cohort: CohortsOption = None,
    checks: ChecksOption = False,
    parent: ParentsOption = None,
    without: WithoutOption = None,
    male: MalesOption = None,
    males_by: MalesByOption = None,
    accept: Annotated[
        bool,
        typer.Option(
            "--accept", help="Accept these crosses and finish the plan. Otherwise nothing is stored."
        ),
    ] = False,
    selection: ListOption = None,
    breeder: BreederOption = None,
    database: DatabaseOption = None,
    programme: ProgrammeOption = None,
) -> None:
    """Plan crosses among the accepted lines, or all while none is. It goes on from your open plan, if any."""
    from workflows.catalogue.cohorts import find_cohort
    from workflows.crossing import whole_plan

    workspace = open_workspace(database, programme, breeder)
    info = find_cohort(workspace, cohort)
    changes = _parents(workspace, info, selection, from_cohort, checks, parent, without, male, males_by)
    changes |= given(crosses=crosses, max_per_parent=max_per_parent, progeny=progeny, diversity=diversity)
    planned = whole_plan.plan_whole(workspace, info, changes | given(merit=merit, wanted=wanted))
    say("\n".join([f"{workspace.programme.label}:", *planned.remarks]))
    if accept:
        plan = whole_plan.accept_whole(workspace, planned)
        say(f"{plan.name} is stored and finished. The command crossing-list gives its families' names.")
    print_table(*planned.table)


def crossing_list(
    cohort: CohortArgument,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="A file to write: .csv, .xlsx or an .html page.")
    ] = None,
    plan: Annotated[str | None, typer.Option(metavar="NAME", help="By default, your latest.")] = None,
    breeder: BreederOption = None,
    database: DatabaseOption = None,
    programme: ProgrammeOption = None,
) -> None:
    """Export a plan's accepted crosses, with the names of their families."""
    from workflows.catalogue.cohorts import find_cohort
    from workflows.exporting import crossing_list as exports
    from workflows.selections import cross_log

    if output and output.suffix.lower() not in exports.CROSSING_EXPORTS:
        raise UserError(f"Name a file that ends in one of {', '.join(exports.CROSSING_EXPORTS)}.")
    workspace = open_workspace(database, programme, breeder)
    found = cross_log.find_plan(workspace, find_cohort(workspace, cohort), plan)
    listed = exports.crossing_list(workspace, found)
    if not listed.crosses:
        raise UserError(f"{found.name} has no accepted cross yet.")
    say(f"{workspace.programme.label}: {found.name}{'' if found.finished_at else ', which is under way'}.")
    if output:
        write_file(output, exports.CROSSING_EXPORTS[output.suffix.lower()].build(listed))
    else:
        print_table(*listed.table)


def _parents(
    workspace: "Workspace",
    cohort: "CohortInfo",
    selection: str | None,
    cohorts: Many,
    checks: bool,
    added: Many,
    left_out: Many,
    males: Many,
    males_by: str | None,
) -> dict[str, Any]:
    """The fields of `PlanSettings` that these options set."""
    from breeders_eye.options import pairs
    from workflows.catalogue.cohorts import find_cohort
    from workflows.crossing.parents import find_lines
    from workflows.selections import lookup

    named = {"added": added, "left_out": left_out, "males": males}
    return given(
        selection=selection and lookup.final(workspace, cohort, selection).lasting_uid,
        cohorts=tuple(find_cohort(workspace, each).name for each in cohorts) if cohorts else None,
        checks=checks or None,
        male_text=pairs("--males-by", [males_by]).popitem() if males_by else None,
        **{field: find_lines(workspace, names) for field, names in named.items() if names},
    )
