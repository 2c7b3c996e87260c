"""The `breeders-eye` command. Commands import what they need when they run, so that starting is quick."""

import os
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import typer

from breeders_eye.commands import (
    brapi,
    catalogue,
    crossing,
    evaluation,
    exporting,
    planting,
    prediction,
    ranking,
    selections,
    shortlist,
    trials,
)
from breeders_eye.commands.admin import backups, people, serve
from breeders_eye.commands.importing import files, imports, inspect
from breeders_eye.options import DATABASE, PROGRAMME, DatabaseOption, ProgrammeOption
from breeders_eye.progress import start_spinner, stop_spinner
from recommender.errors import UserError
from workflows.core.garbage import collect_rarely

cli = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)

_COMMANDS: dict[str, Callable[..., None]] = {
    "serve": serve.serve,
    "demo": files.demo,
    "inspect": inspect.inspect,
    "import": files.import_files,
    "history": files.history,
    "imports": imports.imports,
    "cohorts": catalogue.cohorts,
    "traits": catalogue.traits,
    "bases": catalogue.bases,
    "pedigree": catalogue.pedigree,
    "markers": catalogue.markers,
    "names": catalogue.names,
    "remove": imports.remove,
    "start": selections.start,
    "rank": ranking.rank,
    "decide": selections.decide,
    "keep-imported": selections.keep_imported,
    "selections": selections.selections,
    "undo": selections.undo,
    "retrain": selections.retrain,
    "finish": selections.finish,
    "reopen": selections.reopen,
    "second-look": shortlist.second_look,
    "meeting": shortlist.meeting,
    "advance": shortlist.advance,
    "export": exporting.export,
    "bring-back": exporting.bring_back,
    "design": planting.design,
    "design-files": planting.design_files,
    "harvest": planting.harvest,
    "learnt": evaluation.learnt,
    "crosses": crossing.crosses,
    "plan-crosses": crossing.plan_crosses,
    "crossing-list": crossing.crossing_list,
    "replay": evaluation.replay,
    "evaluate": evaluation.evaluate,
    "backup": backups.backup,
    "restore": backups.restore,
    "archive": backups.archive,
    "unarchive": backups.unarchive,
    "trials": trials.trials,
    "means": trials.means,
    "gain": trials.gain,
    "predict": prediction.predict,
    "validate": prediction.validate,
}
for name, command in _COMMANDS.items():
    cli.command(name)(command)
cli.add_typer(brapi.brapi, name="brapi")
cli.add_typer(people.people, name="people")


@cli.callback(invoke_without_command=True)
def start(context: typer.Context, database: DatabaseOption = None, programme: ProgrammeOption = None) -> None:
    """Breeder's Eye ranks your lines and learns from your decisions. With no command it starts the app."""
    # Through the environment, these reach whichever command follows, and the app.
    os.environ.update({key: value for key, value in ((DATABASE, database), (PROGRAMME, programme)) if value})
    if context.invoked_subcommand is None:
        serve.serve()
    elif context.invoked_subcommand in _COMMANDS.keys() - {"serve"} and "--help" not in sys.argv:
        start_spinner()
        context.call_on_close(stop_spinner)
        context.with_resource(_tidy_when_stopped())


@contextmanager
def _tidy_when_stopped() -> Iterator[None]:
    """Told to stop, or with its terminal closed, a command still ends its workers and closes its files."""
    numbers = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
    # One that is ignored, as under nohup, stays so.
    fatal = [number for number in numbers if signal.getsignal(number) == signal.SIG_DFL]
    for number in fatal:
        signal.signal(number, lambda received, _: sys.exit(128 + received))
    try:
        yield
    finally:
        for number in fatal:
            signal.signal(number, signal.SIG_DFL)


def main() -> None:
    collect_rarely()
    try:
        cli(prog_name="breeders-eye")
    except UserError as error:
        sys.exit(f"Error: {error}")
