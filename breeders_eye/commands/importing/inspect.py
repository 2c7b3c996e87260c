"""The `inspect` command."""

import json
from pathlib import Path
from typing import Annotated, Literal

import typer

from breeders_eye.commands.importing.files import RoleOption, SheetOption, roles
from breeders_eye.output import print_bytes

_HEADINGS = {"het_share": "heterozygous share", "n_unique_names": "distinct names"}


def inspect(
    file: Annotated[Path, typer.Argument(help="A table of lines, a marker file or plots.")],
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON, for other programs.")] = False,
    kind: Annotated[
        Literal["lines", "markers", "plots"] | None, typer.Option(help="By default it is recognised.")
    ] = None,
    sheet: SheetOption = None,
    role: RoleOption = None,
    decimal: Annotated[Literal["point", "comma"] | None, typer.Option(help="The decimal mark.")] = None,
    lines_in: Annotated[Literal["rows", "columns"] | None, typer.Option(help="In a marker grid.")] = None,
    ploidy: Annotated[int | None, typer.Option(min=1, help="For marker doses.")] = None,
    # Accepted like everywhere else, so that scripts can pass them to every command.
    database: Annotated[str | None, typer.Option(hidden=True)] = None,
    programme: Annotated[str | None, typer.Option(hidden=True)] = None,
) -> None:
    """Say what a file holds and what was assumed in reading it. Stores nothing."""
    from storage.formats.contents import Hints
    from workflows.importing.inspection import inspect_file

    hints = Hints(
        kind,
        sheet,
        roles(role),
        decimal=None if decimal is None else "." if decimal == "point" else ",",
        lines_in=lines_in,
        ploidy=ploidy,
    )
    facts = inspect_file(file, hints)
    if as_json:
        print_bytes(f"{json.dumps(facts, indent=2)}\n".encode())
        return
    for name, value in facts.items():
        if isinstance(value, dict):
            value = [f"{column}: {role}" for column, role in value.items()]
        if value is not None and value != []:
            between = "\n" + " " * 20 if name in ("roles", "assumed") else ", "
            heading = _HEADINGS.get(name, name.removeprefix("n_").replace("_", " "))
            shown = between.join(value) if isinstance(value, list) else value
            print_bytes(f"{heading:<20}{shown}\n".encode())
