"""The commands that show and correct a programme's data."""

import re
from dataclasses import replace
from typing import Annotated

import typer

from breeders_eye.options import (
    CohortArgument,
    DatabaseOption,
    DirectionOption,
    Many,
    ProgrammeOption,
    directions,
    given,
    open_workspace,
    pairs,
    repeatable,
)
from breeders_eye.output import print_table, say
from recommender.errors import UserError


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

    workspace = open_workspace(database, programme)
    if changes := given(name=name, year=year, stage=stage):
        from workflows.importing.corrections import edit_cohort

        if cohort is None:
            raise UserError("Name the cohort to change, as in: breeders-eye cohorts Spring --year 2024.")
        new = replace(find_cohort(workspace, cohort), **changes)
        edit_cohort(workspace, new.id, name=new.name, year=new.year, stage=new.stage)
    rows = [(each.name, each.year, each.stage, each.candidates) for each in list_cohorts(workspace)]
    print_table(("cohort", "year", "stage", "lines"), rows)


def traits(
    direction: DirectionOption = None,
    unit: Annotated[Many, repeatable("--unit", "TRAIT=UNIT", "A trait's unit, or none.")] = None,
    join: Annotated[Many, repeatable("--join", "NAME=TRAIT", "NAME is another name for TRAIT.")] = None,
    database: DatabaseOption = None,
    programme: ProgrammeOption = None,
) -> None:
    """List the traits, after changing directions or units, or joining two names of one trait."""
    from workflows.catalogue.traits import DIRECTIONS, list_traits
    from workflows.importing.corrections import edit_traits

    workspace = open_workspace(database, programme)
    if direction or unit or join:
        units = {name: "" if each == "none" else each for name, each in pairs("--unit", unit).items()}
        edit_traits(workspace, directions=directions(direction), units=units, joins=pairs("--join", join))
    rows = [
        (trait.name, DIRECTIONS[trait.direction], len(cohorts), trait.unit, trait.ontology_id)
        for trait, cohorts in list_traits(workspace).items()
    ]
    print_table(("trait", "better", "cohorts", "unit", "ontology_id"), rows)


def bases(
    cohort: CohortArgument,
    show: Annotated[Many, repeatable("--show", "COLUMN", "Show this column for its trait.")] = None,
    database: DatabaseOption = None,
    programme: ProgrammeOption = None,
) -> None:
    """List a cohort's columns, uploaded and predicted, after choosing which to show and learn from."""
    from workflows.catalogue.cohorts import find_cohort, load_cohort
    from workflows.importing.corrections import show_columns

    workspace = open_workspace(database, programme)
    cohort_id = find_cohort(workspace, cohort).id
    if show:
        show_columns(workspace, cohort_id, show)
    data = load_cohort(workspace, cohort_id)
    rows = [(each.name, each.basis, each.unit, int(each in data.traits)) for each in data.columns]
    print_table(("column", "basis", "unit", "on_show"), rows)


def pedigree(
    line: Annotated[str, typer.Argument(help="The line's name.")],
    database: DatabaseOption = None,
    programme: ProgrammeOption = None,
) -> None:
    """List a line and its ancestors, each with its parents."""
    from workflows.catalogue.pedigree import Ancestor, load_pedigree

    print_table(Ancestor._fields, list(load_pedigree(open_workspace(database, programme)).ancestors(line)))


def markers(
    max_missing: Annotated[
        float | None, typer.Option(help="Drop markers with a larger share missing.")
    ] = None,
    min_maf: Annotated[float | None, typer.Option(help="Drop markers with a rarer minor allele.")] = None,
    min_call_rate: Annotated[float | None, typer.Option(help="Drop samples with a lower call rate.")] = None,
    samples: Annotated[bool, typer.Option("--samples", help="List call rates and heterozygosity.")] = False,
    duplicates: Annotated[bool, typer.Option("--duplicates", help="List likely duplicate samples.")] = False,
    disagreements: Annotated[
        bool, typer.Option("--disagreements", help="List the lines whose calls differ between files.")
    ] = False,
    files: Annotated[bool, typer.Option("--files", help="List the marker files and their years.")] = False,
    year: Annotated[
        Many, repeatable("--year", "FILE=YEAR", "A marker file dates from this year; auto goes by its lines.")
    ] = None,
    database: DatabaseOption = None,
    programme: ProgrammeOption = None,
) -> None:
    """List each marker and whether the filters keep it. Filters that are given are saved."""
    from workflows.catalogue import quality
    from workflows.catalogue.marker_files import set_years
    from workflows.catalogue.markers import read_filters, set_filters

    if samples + duplicates + disagreements + files > 1:
        raise UserError("Give one of --samples, --duplicates, --disagreements and --files at a time.")
    workspace = open_workspace(database, programme)
    if year:
        set_years(workspace, {file: _year(value) for file, value in pairs("--year", year).items()})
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
    elif disagreements:
        print_table(quality.DisagreeingSample._fields, quality.disagreements(workspace))
    elif files or year:
        print_table(*quality.file_table(workspace))
    else:
        print_table(*quality.marker_table(workspace))


def _year(value: str) -> int | None:
    if value != "auto" and not re.fullmatch(r"[1-9][0-9]{0,3}", value):
        raise UserError(f"--year takes a value such as lab.vcf=2024 or lab.vcf=auto, not {value}.")
    return None if value == "auto" else int(value)


def names(
    same: Annotated[Many, repeatable("--same", "SAMPLE=LINE", "This sample is this line.")] = None,
    apart: Annotated[
        Many, repeatable("--apart", "SAMPLE", "This sample is not the line it was taken for.")
    ] = None,
    file: Annotated[
        str | None, typer.Option(help="The marker file whose samples are meant: its name or import number.")
    ] = None,
    database: DatabaseOption = None,
    programme: ProgrammeOption = None,
) -> None:
    """List the marker samples and lines whose names do not agree, after settling those given."""
    from workflows.importing.markers import naming

    workspace = open_workspace(database, programme)
    if settled := pairs("--same", same) | dict.fromkeys(apart or ()):
        say("\n".join(naming.settle(workspace, settled, file)))
    print_table(naming.NAME_COLUMNS, naming.compare_names(workspace, file).rows)
