"""Starting the app."""

import errno
import os
import runpy
import signal
import socket
import sys
from typing import Annotated

import typer

from breeders_eye import APP_FOLDER
from breeders_eye.options import DATABASE, PROGRAMME, DatabaseOption, ProgrammeOption
from recommender.errors import UserError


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
    from pages.server import terminal
    from pages.server.gate import policy

    os.environ.update({key: value for key, value in ((DATABASE, database), (PROGRAMME, programme)) if value})
    exposed = not policy.are_loopback(filter(None, (address, hostname)))
    # The app checks this too, however it is started. Here it is said before anything listens.
    policy.check_database(exposed=exposed)
    _check_listening(address or "127.0.0.1", port)
    os.environ[terminal.OPENS_BROWSER] = "yes" if browser and not exposed else ""
    settings = {
        "port": port,
        "address": address,
        "allowedHosts": exposed and (hostname or "*"),
        # Or Streamlit would take this for a developer's machine, and offer its tools.
        "headless": "true",
    }
    arguments = [f"--server.{name}={value}" for name, value in settings.items() if value]
    sys.argv = ["streamlit", "run", str(APP_FOLDER / "app.py"), *arguments]
    # The server passes Ctrl+C on once it has stopped in good order, and that is no failure.
    signal.signal(signal.SIGINT, lambda *_: sys.exit(0))
    runpy.run_module("streamlit", run_name="__main__")


def _check_listening(address: str, port: int | None) -> None:
    family = socket.AF_INET6 if ":" in address else socket.AF_INET
    try:
        socket.create_server((address, port or 0), family=family).close()
    except OSError as error:
        if error.errno in (errno.EADDRINUSE, errno.EACCES):
            raise UserError(
                f"Port {port} is not free. Breeder's Eye may be running there already. "
                "Choose another with --port, or leave that out."
            ) from None
        raise UserError(f"--address takes an address of this machine, and {address} is not one.") from None
