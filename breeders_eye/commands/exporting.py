"""Exporting a selection, and taking back a marked-up workbook."""

from pathlib import Path
from typing import Annotated, Literal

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
from breeders_eye.output import print_bytes, print_table, say, write_file
from recommender.errors import UserError

Format = Literal["workbook", "report", "accepted", "all", "log", "names", "fieldbook"]
_BY_SUFFIX: dict[str, Format] = {".xlsx": "workbook", ".html": "report", ".htm": "report"}


def export(
    cohort: CohortArgument,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="A file to write: .csv, .xlsx or an .html report.")
    ] = None,
    everything: Annotated[
        bool, typer.Option("--all", help="Every line, not only the accepted ones.")
    ] = False,
    kind: Annotated[
        Format | None, typer.Option("--format", help="By default, what the file's suffix says.")
    ] = None,
    selection: ListOption = None,
    breeder: BreederOption = None,
    database: DatabaseOption = None,
    programme: ProgrammeOption = None,
) -> None:
    """Export the accepted lines, or all; a workbook, report, log, name list or Field Book field."""
    from workflows.catalogue.cohorts import find_cohort, load_cohort
    from workflows.exporting.field_books import field_remark
    from workflows.exporting.files import EXPORTS
    from workflows.exporting.tables import lines_table, log_table
    from workflows.selections import lists, log, lookup
    from workflows.shortlist import finishing

    by_suffix = _BY_SUFFIX.get(output.suffix.lower()) if output else None
    kind = kind or by_suffix or ("all" if everything else "accepted")
    if kind != (by_suffix or kind) or (kind == "workbook" and not by_suffix):
        raise UserError(f"Name a file that ends in {Path('_' + EXPORTS[kind].ending).suffix} with --output.")
    if everything and kind not in ("all", "workbook"):
        raise UserError(f"--all does not go with the format {kind}. Leave one of them out.")
    workspace = open_workspace(database, programme, breeder)
    info = find_cohort(workspace, cohort)
    data = load_cohort(workspace, info.id)
    if (everything or kind == "all") and selection is None and not log.list_selections(workspace, info.id):
        state = lookup.supposing(workspace, info, None)
        say(f"Nothing has been decided on cohort {info.name} yet.")
    else:
        state = log.load(workspace, lookup.final(workspace, info, selection).id)
        say("\n".join([lists.described(workspace, state), *finishing.doubts(workspace, data, state)]))
    parts = workspace, data, state
    if kind == "fieldbook":
        say(field_remark(workspace, state))
    if output:
        write_file(output, EXPORTS[kind].build(*parts))
    elif kind in ("accepted", "all", "log"):
        print_table(*(log_table(*parts) if kind == "log" else lines_table(*parts, everything=kind == "all")))
    else:
        print_bytes(EXPORTS[kind].build(*parts))


def bring_back(
    cohort: CohortArgument,
    file: Annotated[Path, typer.Argument(help="An exported workbook with decisions written in it.")],
    conflicts: Annotated[
        Literal["app", "workbook"] | None,
        typer.Option(help="Which side stands where a line was changed in both. Needed if any was."),
    ] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="List the changes and store nothing.")] = False,
    selection: SelectionOption = None,
    breeder: BreederOption = None,
    database: DatabaseOption = None,
    programme: ProgrammeOption = None,
) -> None:
    """Import the decisions from a marked-up workbook, as one step to undo."""
    from storage.formats.marked_up import read_marked_up
    from workflows.catalogue.cohorts import find_cohort
    from workflows.core.wording import counted
    from workflows.exporting import returning
    from workflows.exporting.stamps import OtherSelection
    from workflows.selections import lists

    workspace = open_workspace(database, programme, breeder)
    info, workbook = find_cohort(workspace, cohort), read_marked_up(file)
    try:
        plan = returning.plan(
            workspace, returning.selection_for(workspace, info, selection, workbook), workbook
        )
    except OtherSelection as error:
        raise UserError(f"{error} Name that cohort, and give --selection and --breeder.") from None
    rows = zip(returning.changes_table(plan.changes).rows, plan.changes, strict=True)
    header = ["line", "in_app", "decided_by", "in_workbook", "conflict"]
    print_table(header, [[*row, int(change.conflict)] for row, change in rows])
    for notice in filter(None, [*plan.notices, lists.unless_the_list(workspace, plan.state.selection)]):
        say(notice)
    if dry_run:
        return
    if plan.conflicts and conflicts is None:
        raise UserError(
            f"Nothing was stored: {counted(len(plan.conflicts), 'line')} changed in the app too. "
            "Say which side stands with --conflicts app or --conflicts workbook."
        )
    say(returning.apply(workspace, plan, [each.line for each in plan.conflicts if conflicts == "workbook"]))
