"""The commands that show and correct a programme's data."""

from dataclasses import replace
from typing import Annotated

import typer

from breeders_eye.commands.importing import DirectionOption, Many, directions, pairs, repeatable
from breeders_eye.commands.options import DatabaseOption, ProgrammeOption, given, open_workspace
from breeders_eye.commands.output import print_table, say
from recommender.errors import UserError


def imports(
    number: Annotated[
        int | None, typer.Argument(help="Show this import's report and changed values.")
    ] = None,
    database: DatabaseOption = None,
    programme: ProgrammeOption = None,
) -> None:
    """List the imports, or show what one changed."""
    from breeders_eye.commands.importing import show_sections
    from workflows.importing import inventory

    workspace = open_workspace(database, programme)
    known = {each.id: each for each in inventory.list_imports(workspace)}
    if number is None:
        rows = [(e.id, e.file_name, e.kind, f"{e.made_at:%Y-%m-%d %H:%M}", e.made_by) for e in known.values()]
        print_table(("import", "file", "kind", "when_utc", "by"), rows)
    elif number in known:
        show_sections(known[number].report.get("sections", {}))
        print_table(inventory.ValueChange._fields, inventory.value_changes(workspace, number))
    else:
        raise UserError(f"There is no import number {number}. List them with `breeders-eye imports`.")


def cohorts(
    cohort: Annotated[str | None, typer.Argument(help="The cohort to change.")] = None,
    name: Annotated[str | None, typer.Option(help="Its new name.")] = None,
    year: Annotated[int | None, typer.Option(min=1, max=9999, help="Its place in time.")] = None,
    stage: Annotated[str | None, typer.Option(help='Its stage, or "" for none.')] = None,
    database: DatabaseOption = None,
    programme: ProgrammeOption = None,
) -> None:
    """List the cohorts, after changing one if it is named."""
    from workflows.catalogue.cohorts import find_cohort, list_cohorts
    from workflows.importing.inventory import edit_cohort

    workspace = open_workspace(database, programme)
    if changes := given(name=name, year=year, stage=stage):
        if cohort is None:
            raise UserError("Name the cohort to change, as in: breeders-eye cohorts Spring --year 2024.")
        new = replace(find_cohort(workspace, cohort), **changes)
        edit_cohort(workspace, new.id, name=new.name, year=new.year, stage=new.stage)
    rows = [(each.name, each.year, each.stage, each.candidates) for each in list_cohorts(workspace)]
    print_table(("cohort", "year", "stage", "lines"), rows)


def traits(
    direction: DirectionOption = None,
    join: Annotated[Many, repeatable("--join", "NAME=TRAIT", "NAME is another name for TRAIT.")] = None,
    database: DatabaseOption = None,
    programme: ProgrammeOption = None,
) -> None:
    """List the traits, after changing directions or joining two names of one trait."""
    from workflows.importing import inventory
    from workflows.importing.values import DIRECTIONS

    workspace = open_workspace(database, programme)
    if direction:
        inventory.set_directions(workspace, directions(direction))
    for name, into in pairs("--join", join).items():
        inventory.merge_traits(workspace, name, into)
    known = inventory.list_traits(workspace)
    rows = [(trait.name, DIRECTIONS[trait.direction], len(cohorts)) for trait, cohorts in known.items()]
    print_table(("trait", "better", "cohorts"), rows)


def markers(
    max_missing: Annotated[
        float | None, typer.Option(help="Drop markers with a larger share missing.")
    ] = None,
    min_maf: Annotated[float | None, typer.Option(help="Drop markers with a rarer minor allele.")] = None,
    min_call_rate: Annotated[float | None, typer.Option(help="Drop samples with a lower call rate.")] = None,
    samples: Annotated[bool, typer.Option("--samples", help="List call rates and heterozygosity.")] = False,
    duplicates: Annotated[bool, typer.Option("--duplicates", help="List likely duplicate samples.")] = False,
    database: DatabaseOption = None,
    programme: ProgrammeOption = None,
) -> None:
    """List each marker and whether the filters keep it. Filters that are given are saved."""
    from workflows.catalogue import quality
    from workflows.catalogue.markers import read_filters, set_filters

    workspace = open_workspace(database, programme)
    if changes := given(max_missing=max_missing, min_allele_frequency=min_maf, min_call_rate=min_call_rate):
        set_filters(workspace, replace(read_filters(workspace), **changes))
    screened = quality.marker_screening(workspace)
    say(
        screened.warning
        or f"The filters keep {screened.screening.kept.sum():,} of {len(screened.markers):,} markers."
    )
    if duplicates:
        print_table(quality.Duplicate._fields, quality.likely_duplicates(workspace))
    elif samples:
        print_table(*quality.sample_table(workspace))
    else:
        print_table(*quality.marker_table(screened))


def names(
    same: Annotated[Many, repeatable("--same", "SAMPLE=LINE", "This sample is this line.")] = None,
    apart: Annotated[
        Many, repeatable("--apart", "SAMPLE", "This sample is not the line it was taken for.")
    ] = None,
    database: DatabaseOption = None,
    programme: ProgrammeOption = None,
) -> None:
    """List the marker samples and lines whose names do not agree, after settling those given."""
    from workflows.importing import naming

    workspace = open_workspace(database, programme)
    if settled := pairs("--same", same) | {name: name for name in apart or ()}:
        naming.settle(workspace, settled)
    print_table(naming.NAME_COLUMNS, naming.compare_names(workspace).rows)


def remove(
    cohort: Annotated[str | None, typer.Option(help="The cohort to remove.")] = None,
    number: Annotated[
        int | None, typer.Option("--import", help="The number of the import to remove.")
    ] = None,
    yes: Annotated[bool, typer.Option("--yes", help="Remove it. Without this, nothing is removed.")] = False,
    database: DatabaseOption = None,
    programme: ProgrammeOption = None,
) -> None:
    """Say what depends on a cohort or an import, and with --yes remove it."""
    from workflows.catalogue.cohorts import find_cohort
    from workflows.importing import removal

    workspace = open_workspace(database, programme)
    if cohort is not None and number is None:
        losses = removal.remove_cohort(workspace, find_cohort(workspace, cohort).id, confirmed=yes)
    elif number is not None and cohort is None:
        losses = removal.remove_import(workspace, number, confirmed=yes)
    else:
        raise UserError("Give either --cohort NAME or --import NUMBER.")
    say("\n".join([*losses, "Removed." if yes else "Nothing was removed. Add --yes to go ahead."]))
