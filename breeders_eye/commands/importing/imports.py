"""Listing the imports, and removing an import or a cohort."""

from typing import Annotated

import typer

from breeders_eye.options import DatabaseOption, ProgrammeOption, open_workspace
from breeders_eye.output import print_table, say
from recommender.errors import UserError


def imports(
    number: Annotated[
        int | None, typer.Argument(help="Show this import's report and changed values.")
    ] = None,
    database: DatabaseOption = None,
    programme: ProgrammeOption = None,
) -> None:
    """List the imports, or show what one changed."""
    from breeders_eye.commands.importing.files import show_sections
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
