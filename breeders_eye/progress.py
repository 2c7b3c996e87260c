"""Following a long run from the command line."""

import sys
from contextlib import ExitStack
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from workflows.core.jobs import Work

Result = TypeVar("Result")

_spinner = ExitStack()


def start_spinner() -> None:
    """On a terminal, shows that a command is at work until it has something to say."""
    if sys.stderr.isatty():
        from rich.console import Console

        _spinner.enter_context(Console(stderr=True).status("Working…"))


def stop_spinner() -> None:
    _spinner.close()


def run_with_progress(work: "Work[Result]", label: str) -> Result:
    """Show a bar on a terminal's standard error until the result is ready. Ctrl-C stops the workers too."""
    from workflows.core.jobs import Job, run_here

    if len(work.tasks) < 2:
        # A worker would only add its start, and a copy of the data.
        return run_here(work)

    from rich.console import Console
    from rich.progress import Progress

    stop_spinner()
    job, console = Job(work), Console(stderr=True)
    try:
        with Progress(console=console, transient=True, disable=not console.is_terminal) as progress:
            bar = progress.add_task(label, total=job.total)
            while not job.wait(0.2):
                progress.update(bar, completed=job.done)
    finally:
        job.cancel()
    return job.result()
