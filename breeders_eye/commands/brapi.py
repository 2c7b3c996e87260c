"""The `brapi` commands: pulling from a breeding database, and sending lists to it."""

import os
import sys
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TypeVar

import typer

from breeders_eye.commands.importing.files import CheckOption, DryRunOption, SameOption, show
from breeders_eye.commands.importing.reading import ReadingOptions, with_some_reading_options
from breeders_eye.options import (
    BreederOption,
    CohortArgument,
    DatabaseOption,
    DirectionOption,
    ListOption,
    Many,
    ProgrammeOption,
    directions,
    open_workspace,
    pairs,
    repeatable,
)
from breeders_eye.output import print_table, say, write_file
from recommender.errors import UserError

if TYPE_CHECKING:
    from storage.brapi.access import Access
    from storage.brapi.client import Client
    from workflows.core.workspace import Workspace
    from workflows.selections.state import State

Answered = TypeVar("Answered")

TOKEN = "BREEDERS_EYE_BRAPI_TOKEN"
PASSWORD = "BREEDERS_EYE_BRAPI_PASSWORD"

brapi = typer.Typer(
    help=f"Pull from and push to a breeding database. The token is read from {TOKEN}.",
    no_args_is_help=True,
    rich_markup_mode=None,
)
AddressArgument = Annotated[
    str, typer.Argument(metavar="URL", help="The server's address, ending in /brapi/v2.")
]
UserOption = Annotated[
    str | None,
    typer.Option("--user", metavar="NAME", help=f"Sign in with a password: {PASSWORD}, or asked for."),
]
TimeoutOption = Annotated[
    float, typer.Option(min=0.1, max=3600, metavar="SECONDS", help="How long the server may stay silent.")
]
CrossesOption = Annotated[
    bool, typer.Option("--crosses", help="The accepted crosses, in place of the accepted lines.")
]


@brapi.command("list")
def list_contents(url: AddressArgument, user: UserOption = None, timeout: TimeoutOption = 30) -> None:
    """List the server's studies and marker sets, with their ids."""
    from workflows.importing.pulling.fetching import browse

    found = _follow(_access(url, user, timeout), browse)
    rows = [["study", s.id, s.name, s.programme, s.folder, s.location, s.year] for s in found.studies]
    rows += [["marker set", each.id, each.name, "", "", "", ""] for each in found.marker_sets]
    print_table(["kind", "id", "name", "programme", "trial", "location", "year"], rows)


@brapi.command()
@with_some_reading_options("leave_out", "keep", "role", "cell", "unit", "repeats", "env", "decimal", "ploidy")
def pull(
    url: AddressArgument,
    reading: ReadingOptions,
    study: Annotated[Many, repeatable("--study", "ID", "A study to pull.")] = None,
    marker_set: Annotated[
        Many,
        repeatable("--marker-set", "ID", "A marker set to pull. By default, those with the studies' lines."),
    ] = None,
    no_markers: Annotated[bool, typer.Option("--no-markers", help="Pull no marker set.")] = False,
    reused: Annotated[
        Many, typer.Option(metavar="same|new", help="The lines that known names with other parents are.")
    ] = None,
    year: Annotated[
        int | None, typer.Option(min=1, max=9999, help="For studies that have none, and markers.")
    ] = None,
    stage: Annotated[str | None, typer.Option(help="The studies' stage.")] = None,
    direction: DirectionOption = None,
    trait: Annotated[Many, repeatable("--trait", "VARIABLE=TRAIT", "A variable is this trait.")] = None,
    same: SameOption = None,
    check: CheckOption = None,
    afresh: Annotated[
        bool, typer.Option("--afresh", help="Forget the answers given for earlier pulls.")
    ] = False,
    dry_run: DryRunOption = False,
    user: UserOption = None,
    timeout: TimeoutOption = 30,
    database: DatabaseOption = None,
    programme: ProgrammeOption = None,
    breeder: BreederOption = None,
) -> None:
    """Import studies and markers: all, or none. With neither named, pull again all that came from there."""
    from workflows.importing import run
    from workflows.importing.job import Options
    from workflows.importing.pulling import drafts, fetching

    if no_markers and marker_set:
        raise UserError("--no-markers does not go with --marker-set. Leave one of them out.")
    told = Options(
        year=year,
        stage=stage,
        directions=directions(direction),
        traits=pairs("--trait", trait),
        names=pairs("--same", same),
        checks=check or (),
        afresh=afresh,
    )
    access = _access(url, user, timeout)
    request = fetching.PullRequest(study or (), () if no_markers else marker_set)
    if not (study or marker_set):
        earlier = fetching.earlier_pulls(open_workspace(database, programme)).get(access.address)
        if earlier is None:
            raise UserError("Name what to pull with --study ID. `breeders-eye brapi list URL` shows the ids.")
        request = replace(earlier[0], marker_sets=()) if no_markers else earlier[0]
    fetched = _follow(access, lambda client: fetching.fetch(client, request), "Nothing was imported. ")
    names = list(map(Path, drafts.draft_names(fetched)))
    options = [
        replace(told, hints=reading.with_more(reused=reused).hints(name, names, rows=False)) for name in names
    ]
    workspace = open_workspace(database, programme, breeder, create=True)
    read = drafts.read_drafts(workspace, fetched, options)
    del fetched
    reports = (run.preview if dry_run else run.store)(workspace, read)
    run.refuse_unanswered(read, reports)
    show(reports, dry_run)


@brapi.command()
def push(
    url: AddressArgument,
    cohort: CohortArgument,
    yes: Annotated[bool, typer.Option("--yes", help="Send it. Without this, nothing is contacted.")] = False,
    crosses: CrossesOption = False,
    name: Annotated[
        str | None, typer.Option(help="What the list, or the crossing project, is called there.")
    ] = None,
    user: UserOption = None,
    timeout: TimeoutOption = 30,
    selection: ListOption = None,
    breeder: BreederOption = None,
    database: DatabaseOption = None,
    programme: ProgrammeOption = None,
) -> None:
    """Show the accepted list as it would be sent. With --yes, send it once and read it back."""
    from storage.brapi.access import clean_address
    from workflows.exporting import pushing

    address, workspace = clean_address(url), open_workspace(database, programme, breeder)
    send: Callable[[Client], str]
    if crosses:
        planned = pushing.crosses_to_send(workspace, _cohort_id(workspace, cohort, selection), address, name)
        print_table(
            ["cross", "female", "male"], [[c.name, c.female.name, c.male.name] for c in planned.crosses]
        )
        say(f"These go to {address} as planned crosses of the project {planned.name}.")
        send = partial(pushing.send_crosses, workspace, plan=planned)
    else:
        listed = pushing.list_to_send(workspace, _final_list(workspace, cohort, selection), address, name)
        print_table(["line", "name_on_server"], [[line, there.name] for line, there in listed.lines.items()])
        say(f"These go to {address} as the list {listed.name}.")
        send = partial(pushing.send_list, workspace, plan=listed)
    say(
        _follow(_access(address, user, timeout), send) if yes else "Nothing was sent. Add --yes to send them."
    )


@brapi.command()
def sheet(
    cohort: CohortArgument,
    output: Annotated[Path, typer.Option("--output", "-o", help="The .xlsx file to write.")],
    species: Annotated[str, typer.Option(help="Of the lines, as Breedbase spells it.")] = "",
    crosses: CrossesOption = False,
    selection: ListOption = None,
    breeder: BreederOption = None,
    database: DatabaseOption = None,
    programme: ProgrammeOption = None,
) -> None:
    """Write the accepted lines or crosses as a sheet to upload to Breedbase. Nothing is contacted."""
    from workflows.exporting import breedbase

    if output.suffix.lower() != ".xlsx":
        raise UserError("Name a file that ends in .xlsx with --output.")
    if crosses and species:
        raise UserError("--species does not go with --crosses. Leave one of them out.")
    workspace = open_workspace(database, programme, breeder)
    if crosses:
        write_file(output, breedbase.crosses_sheet(workspace, _cohort_id(workspace, cohort, selection)))
    else:
        write_file(
            output, breedbase.accessions_sheet(workspace, _final_list(workspace, cohort, selection), species)
        )


def _cohort_id(workspace: "Workspace", cohort: str, selection: str | None) -> int:
    from workflows.catalogue.cohorts import find_cohort

    if selection:
        raise UserError(
            "--selection does not go with --crosses, which takes all of the cohort's accepted crosses."
        )
    return find_cohort(workspace, cohort).id


def _final_list(workspace: "Workspace", cohort: str, selection: str | None) -> "State":
    from workflows.catalogue.cohorts import find_cohort, load_cohort
    from workflows.selections import lists, log, lookup
    from workflows.shortlist import finishing

    info = find_cohort(workspace, cohort)
    state = log.load(workspace, lookup.final(workspace, info, selection).id)
    say(
        "\n".join(
            [
                lists.described(workspace, state),
                *finishing.doubts(workspace, load_cohort(workspace, info.id), state),
            ]
        )
    )
    return state


def _access(url: str, user: str | None, timeout: float) -> "Access":
    """Secrets are never options, which other users of the computer and the shell's history would see."""
    from storage.brapi.access import Access

    if not user:
        return Access(url, os.environ.get(TOKEN, ""), timeout=timeout)
    if not (os.environ.get(PASSWORD) or sys.stdin.isatty()):
        raise UserError(f"Give the password in {PASSWORD}.")
    password = os.environ.get(PASSWORD) or typer.prompt("Password", hide_input=True, err=True)
    return Access(url, user=user, password=password, timeout=timeout)


def _follow(access: "Access", work: Callable[["Client"], Answered], failed: str = "") -> Answered:
    """Show progress on a terminal until the work is done. Ctrl-C cancels it."""
    from rich.console import Console

    from storage.brapi.client import Client
    from workflows.importing.pulling.servers import ServerJob

    job = ServerJob(Client(access), work)
    try:
        with Console(stderr=True).status("Connecting") as status:
            while not job.wait(0.2):
                status.update(job.progress)
        return job.result()
    except UserError as error:
        raise UserError(f"{failed}{error}") from None
    finally:
        job.cancel()
