"""Designing the next trial, writing its files, and taking its harvest into the next stage."""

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
    choice,
    given,
    open_workspace,
    pairs,
    repeatable,
)
from breeders_eye.output import print_table, say, write_file
from breeders_eye.progress import run_with_progress
from recommender.errors import UserError

if TYPE_CHECKING:
    from workflows.core.workspace import Workspace
    from workflows.planting.design import TrialDesign
    from workflows.selections.state import State

_EACH = "Once for all sites, or once for each."


def design(
    cohort: CohortArgument,
    site: Annotated[Many, repeatable("--site", "NAME", "Where it is sown.")] = None,
    kind: Annotated[
        Literal["rcbd", "alpha", "augmented", "p-rep"] | None,
        typer.Option("--design", case_sensitive=False, help="By default, the one that suits the plots."),
    ] = None,
    reps: Annotated[
        int | None,
        typer.Option(help="Replicates, 2 by default. In augmented and p-rep, the plots of what is repeated."),
    ] = None,
    block_size: Annotated[int | None, typer.Option(help="The most plots in an incomplete block.")] = None,
    repeated: Annotated[
        int | None, typer.Option(help="The lines that p-rep repeats at a site. By default, a quarter.")
    ] = None,
    sites_per_line: Annotated[
        int | None, typer.Option(help="Sparse testing: each line goes to only so many of the sites.")
    ] = None,
    plots: Annotated[int | None, typer.Option(help="How many are available at each site.")] = None,
    rows: Annotated[list[int] | None, typer.Option(help=f"Of the field. {_EACH}")] = None,
    cols: Annotated[list[int] | None, typer.Option(help=f"Of the field. {_EACH}")] = None,
    numbering: Annotated[Many, typer.Option(help=f"serpentine (default) or plain. {_EACH}")] = None,
    first_plot: Annotated[list[int] | None, typer.Option(help=f"By default, 101. {_EACH}")] = None,
    seed_per_plot: Annotated[float | None, typer.Option(help="The seed that one plot takes.")] = None,
    seed_column: Annotated[
        str | None, typer.Option(metavar="COLUMN", help="The cohort's column with each line's seed.")
    ] = None,
    seed_amount: Annotated[Many, repeatable("--seed-amount", "LINE=AMOUNT", "A line's seed.")] = None,
    year: Annotated[int | None, typer.Option(help="By default, the year after the cohort's.")] = None,
    seed: Annotated[
        int | None, typer.Option(help="Of the randomisation. By default the stored design's, or a new one.")
    ] = None,
    add: Annotated[bool, typer.Option("--add", help="Keep the list's stored design, and add this.")] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Print the design and store nothing.")] = False,
    selection: ListOption = None,
    breeder: BreederOption = None,
    database: DatabaseOption = None,
    programme: ProgrammeOption = None,
) -> None:
    """Design and store the next trial of the accepted lines and the checks."""
    from recommender.designs.allocation import DesignKind
    from workflows.exporting.field_books import plots_table
    from workflows.planting import replacing, storing
    from workflows.planting.entries import seed_amount as amount_in
    from workflows.planting.request import DesignRequest, FieldChoice, SeedStock
    from workflows.planting.stored import designs_of
    from workflows.selections import lists

    if not site:
        raise UserError("Name each site of the trial with --site.")
    ways = [choice("--numbering", each, {"serpentine": True, "plain": False}) for each in numbering or ()]
    of_fields = {
        "rows": _for_each("--rows", rows, site),
        "cols": _for_each("--cols", cols, site),
        "serpentine": _for_each("--numbering", ways, site),
        "first_plot": _for_each("--first-plot", first_plot, site),
    }
    fields = tuple(
        FieldChoice(name, **given(**{part: values[at] for part, values in of_fields.items()}))
        for at, name in enumerate(site)
    )
    typed = tuple((line, amount_in(cell, line)) for line, cell in pairs("--seed-amount", seed_amount).items())
    stock = SeedStock(seed_per_plot, seed_column, typed)
    named = DesignKind(kind) if kind else None
    request = DesignRequest(
        fields, named, reps, block_size, repeated, sites_per_line, plots, stock, year, seed
    )

    workspace = open_workspace(database, programme, breeder)
    state = _list(workspace, cohort, selection)
    old = None if add else next(reversed(designs_of(workspace, state)), None)
    if old:
        replacing.refuse_if_sown(workspace, old)
    made = storing.draft(workspace, state, request, old)
    said = [lists.described(workspace, state), made.reason, *made.summary]
    said += [f"{each.env}: {each.described}" for each in made.fields]
    say("\n".join(filter(None, [*said, replacing.replacement(old, made) if old else ""])))
    if dry_run:
        say(f"Nothing was stored. Its seed is {made.request.seed}.")
    else:
        say(storing.save(workspace, state, made, old))
    print_table(*plots_table(made))


def design_files(
    cohort: CohortArgument,
    folder: Annotated[Path, typer.Argument(help="Where to write them.")],
    paper: Annotated[Literal["a4", "letter"], typer.Option(help="Of the sheets of labels.")] = "a4",
    labels_by: Annotated[Literal["plot", "line"], typer.Option(help="The order of the labels.")] = "plot",
    site: Annotated[str | None, typer.Option(metavar="NAME", help="Only this site's plots.")] = None,
    selection: ListOption = None,
    breeder: BreederOption = None,
    database: DatabaseOption = None,
    programme: ProgrammeOption = None,
) -> None:
    """Write the stored design's field book, Field Book file, map, seed needs and labels."""
    from workflows.exporting.design_files import design_files
    from workflows.planting.stored import out_of_date

    workspace = open_workspace(database, programme, breeder)
    state = _list(workspace, cohort, selection)
    designs = _stored(workspace, state)
    files = [
        file for each in designs for file in design_files(workspace, state, each, paper, labels_by, site)
    ]
    if not files:
        sites = dict.fromkeys(field.site for each in designs for field in each.fields)
        raise UserError(f"No design has the site {site}. Choose from: {', '.join(sites)}.")
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise UserError(f"The folder {folder} cannot be made: {error.strerror}. Choose another.") from None
    for file in files:
        write_file(folder / file.name, file.content())
    if stale := out_of_date(workspace, state, designs):
        say(stale)


def harvest(
    cohort: Annotated[str, typer.Argument(help="The cohort that the design was made from.")],
    trait: Annotated[Many, repeatable("--trait", "NAME", "By default, all that were measured.")] = None,
    selection: ListOption = None,
    breeder: BreederOption = None,
    database: DatabaseOption = None,
    programme: ProgrammeOption = None,
) -> None:
    """Analyse a design's imported harvest, and fill the next stage's cohort with its lines and values."""
    from workflows.planting.harvest import filling_work

    workspace = open_workspace(database, programme, breeder)
    state = _list(workspace, cohort, selection)
    carried, work = filling_work(workspace, state, _stored(workspace, state), trait or ())
    if carried:
        say(carried)
    say("\n".join(run_with_progress(work, "Analysing")))


def _for_each(flag: str, values: list[Any] | None, sites: list[str]) -> list[Any]:
    if values and len(values) not in (1, len(sites)):
        raise UserError(f"Give {flag} once for all sites, or once for each in their order.")
    return values if values and len(values) > 1 else (values or [None]) * len(sites)


def _list(workspace: "Workspace", cohort: str, selection: str | None) -> "State":
    from workflows.catalogue.cohorts import find_cohort
    from workflows.selections import log, lookup

    return log.load(workspace, lookup.final(workspace, find_cohort(workspace, cohort), selection).id)


def _stored(workspace: "Workspace", state: "State") -> "list[TrialDesign]":
    from workflows.planting.stored import designs_of

    if designs := designs_of(workspace, state):
        return designs
    raise UserError(f"The list {state.selection.name} has no design yet. Make one with the command design.")
