"""Starting the app."""

import os
import sys
from typing import Annotated

import typer

from breeders_eye import APP_FOLDER
from breeders_eye.options import DATABASE, PROGRAMME, DatabaseOption, ProgrammeOption


def serve(
    port: Annotated[
        int | None, typer.Option(min=1, max=65535, help="By default 8501, or the next free one.")
    ] = None,
    browser: Annotated[bool, typer.Option(help="Open the app in your browser.")] = True,
    address: Annotated[
        str | None, typer.Option(help="Listen here, such as 0.0.0.0 for all networks. Needs sign-in.")
    ] = None,
    hostname: Annotated[
        str | None, typer.Option(help="The name that a proxy serves the app under. Needs sign-in.")
    ] = None,
    database: DatabaseOption = None,
    programme: ProgrammeOption = None,
) -> None:
    """Start the app."""
    from streamlit.web import cli

    from pages.server.gate import policy

    os.environ.update({key: value for key, value in ((DATABASE, database), (PROGRAMME, programme)) if value})
    exposed = not policy.are_loopback(filter(None, (address, hostname)))
    # The app checks this too, however it is started. Here it is said before anything listens.
    policy.check_database(exposed=exposed)
    settings = {
        "port": port,
        "address": address,
        "allowedHosts": exposed and (hostname or "*"),
        "headless": (exposed or not browser) and "true",
    }
    arguments = [f"--server.{name}={value}" for name, value in settings.items() if value]
    sys.exit(cli.main(["run", str(APP_FOLDER / "app.py"), *arguments], prog_name="breeders-eye"))
