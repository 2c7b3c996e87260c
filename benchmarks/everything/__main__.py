"""`python -m benchmarks.everything [SIZE...] [--quick]`; see `--help`."""

import tempfile
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from benchmarks.everything.commands import time_commands, time_imports
from benchmarks.everything.inputs import SIZES, write_inputs
from benchmarks.everything.results import Results
from benchmarks.everything.screens import time_screens
from recommender.models.registry import DEFAULT_MODEL, MODELS
from tests.browser.server import launched_chromium


def main(
    sizes: Annotated[list[str] | None, typer.Argument(help=f"Any of {', '.join(SIZES)}.")] = None,
    seed: int = 2027,
    commands: bool = True,
    browser: bool = True,
    quick: Annotated[
        bool, typer.Option("--quick", help="Only the default model, and one format of markers.")
    ] = False,
) -> None:
    models = [DEFAULT_MODEL] if quick else list(MODELS)
    on_the_command_line, in_the_browser = Results("Command"), Results("In the browser")
    for size in sizes or SIZES:
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            inputs = write_inputs(size, folder, seed)
            inputs = replace(inputs, other_formats={}) if quick else inputs
            if commands:
                database = folder / "commands.sqlite"
                on_the_command_line.add(SIZES[size], time_imports(database, inputs))
                on_the_command_line.add(SIZES[size], time_commands(database, inputs, models))
            if browser:
                with launched_chromium() as chromium:
                    in_the_browser.add(
                        SIZES[size], time_screens(chromium, folder / "app.sqlite", inputs, models)
                    )
    on_the_command_line.print()
    in_the_browser.print()


typer.run(main)
