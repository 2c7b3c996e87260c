"""Backups of the database, and archives of a programme."""

from pathlib import Path
from typing import Annotated

import typer

from breeders_eye.options import DatabaseOption, ProgrammeOption, open_workspace
from breeders_eye.output import print_table, say, writing
from recommender.errors import UserError


def backup(database: DatabaseOption = None) -> None:
    """Back up the whole database now. This backup is never rotated away."""
    from storage.database import Database
    from workflows.admin.backing_up import back_up
    from workflows.core.workspace import LocalOwner

    say(f"Wrote {back_up(Database(database), LocalOwner()).path}.")


def restore(
    file: Annotated[Path | None, typer.Argument(help="The backup. Without it, they are listed.")] = None,
    database: DatabaseOption = None,
) -> None:
    """Put a backup in the database's place. What is replaced is kept too."""
    from storage import backups, engines
    from storage.backups import restoring

    url = engines.locate(database)
    if file:
        replaced = restoring.restore(url, file)
        say(f"Restored {engines.describe(url)}. What it held until now is in {replaced}.")
        return
    found = backups.list_backups(url)
    if not found:
        raise UserError(f"There is no backup in {backups.folder_of(url)}. If you have one, name its file.")
    rows = [[f"{each.made_at.astimezone():%Y-%m-%d %H:%M:%S}", each.reason, each.path] for each in found]
    print_table(["made_at", "reason", "file"], [[str(cell) for cell in row] for row in rows])
    say("Nothing has changed yet. Choose one with: breeders-eye restore FILE")


def archive(
    file: Annotated[Path, typer.Argument(help="The zip file to write.")],
    database: DatabaseOption = None,
    programme: ProgrammeOption = None,
) -> None:
    """Write a whole programme to one file, for another machine or for keeping."""
    from workflows.admin.archiving import export_programme

    workspace = open_workspace(database, programme)
    with writing(file) as stream:
        export_programme(workspace, stream)


def unarchive(
    context: typer.Context,
    file: Annotated[typer.FileBinaryRead, typer.Argument(help="A file that `archive` wrote.")],
    database: DatabaseOption = None,
    programme: Annotated[str, typer.Option(metavar="NAME", help="By default, the name it had.")] = "",
) -> None:
    """Add the programme in an archive to the database."""
    from storage.database import Database
    from workflows.core.workspace import LocalOwner
    from workflows.importing.archives import import_programme

    # The environment names the programme in use, which is no name for a new one.
    root = context.find_root()
    if (source := root.get_parameter_source("programme")) and source.name == "COMMANDLINE":
        programme = programme or root.params["programme"]
    workspace = import_programme(Database(database), LocalOwner(), file, file.name, programme)
    say(f"Added the programme {workspace.programme.label}.")
