"""The `inspect` command."""

import json
from pathlib import Path
from typing import Annotated

import typer

from breeders_eye.commands.importing.reading import ReadingOptions, with_reading_options
from breeders_eye.output import print_bytes

_HEADINGS = {"het_share": "heterozygous share", "n_unique_names": "distinct names"}


@with_reading_options
def inspect(
    file: Annotated[Path, typer.Argument(help="A table of lines, a marker file or plots.")],
    reading: ReadingOptions,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON, for other programs.")] = False,
    # Accepted like everywhere else, so that scripts can pass them to every command.
    database: Annotated[str | None, typer.Option(hidden=True)] = None,
    programme: Annotated[str | None, typer.Option(hidden=True)] = None,
) -> None:
    """Say what a file holds and what was assumed in reading it. Stores nothing."""
    from workflows.importing.inspection import inspect_file

    facts = inspect_file(file, reading.hints(file))
    if as_json:
        print_bytes(f"{json.dumps(facts, indent=2)}\n".encode())
        return
    for name, value in facts.items():
        if isinstance(value, dict):
            value = [f"{column}: {role}" for column, role in value.items()]
        if value is not None and value != []:
            between = (
                "\n" + " " * 20 if name in ("roles", "used", "left_out", "assumed", "questions") else ", "
            )
            heading = _HEADINGS.get(name, name.removeprefix("n_").replace("_", " "))
            shown = between.join(value) if isinstance(value, list) else value
            print_bytes(f"{heading:<20}{shown}\n".encode())
