"""The options that commands share, and the workspace that they name."""

from collections.abc import Collection
from typing import TYPE_CHECKING, Annotated, Any

import typer

from breeders_eye.output import say
from recommender.errors import UserError
from recommender.models.registry import DEFAULT_MODEL, MODELS

if TYPE_CHECKING:
    from workflows.core.workspace import Workspace

DATABASE = "BREEDERS_EYE_DATABASE"
PROGRAMME = "BREEDERS_EYE_PROGRAMME"

DatabaseOption = Annotated[
    str | None,
    typer.Option(
        "--database",
        envvar=DATABASE,
        metavar="PATH_OR_URL",
        help="The database. By default, a SQLite file in your data folder.",
    ),
]
ProgrammeOption = Annotated[
    str | None, typer.Option("--programme", envvar=PROGRAMME, metavar="NAME", help="By default, Main.")
]
BreederOption = Annotated[
    str | None,
    typer.Option(
        "--breeder",
        envvar="BREEDERS_EYE_BREEDER",
        metavar="NAME",
        help="Whose selections and history to use.",
    ),
]
CohortArgument = Annotated[str, typer.Argument(help="The cohort's name.")]
SelectionOption = Annotated[
    str | None, typer.Option("--selection", metavar="NAME", help="By default, your latest open one.")
]
ListOption = Annotated[
    str | None,
    typer.Option(
        "--selection", metavar="NAME", help="By default the cohort's list: the meeting's, or else yours."
    ),
]
ModelOption = Annotated[
    str | None, typer.Option("--model", help=f"{', '.join(MODELS)}. By default, {DEFAULT_MODEL}.")
]
PredictorsOption = Annotated[
    str | None, typer.Option("--predictors", help="all (default), traits or markers.")
]


def open_workspace(
    database: str | None, programme: str | None, breeder: str | None = None, *, create: bool = False
) -> "Workspace":
    """With `create`, a programme that does not exist yet is made."""
    from storage.database import Database, StorageError
    from workflows.admin.backing_up import back_up_if_due
    from workflows.core.workspace import UNNAMED_BREEDER, LocalOwner, ensure_programme, open_programme

    opened = Database(database)
    try:
        back_up_if_due(opened)
    except StorageError as error:
        say(f"The daily backup failed. {error}")
    opener = ensure_programme if create else open_programme
    workspace = opener(opened, LocalOwner(UNNAMED_BREEDER), programme)
    if not breeder:
        return workspace
    from workflows.selections.lookup import breeder_named

    return opener(opened, LocalOwner(breeder_named(workspace, breeder)), programme)


def given(**options: Any) -> dict[str, Any]:
    """The options that the user has set."""
    return {name: value for name, value in options.items() if value is not None}


def repeatable(flag: str, metavar: str, purpose: str) -> Any:
    return typer.Option(flag, metavar=metavar, help=f"{purpose} May be repeated.")


Many = list[str] | None
DirectionOption = Annotated[
    Many, repeatable("--direction", "TRAIT=WAY", "Which way is better: higher, lower or neither.")
]


def pairs(flag: str, given: Collection[str] | None) -> dict[str, str]:
    split = [each.rpartition("=") for each in given or ()]
    if wrong := ["".join(parts) for parts in split if not all(part.strip() for part in parts)]:
        raise UserError(f"{flag} takes two names joined by =, not {wrong[0]}.")
    return {left.strip(): right.strip() for left, _, right in split}


def directions(given: Collection[str] | None) -> dict[str, int]:
    from workflows.catalogue.traits import DIRECTIONS

    ways = {word: direction for direction, word in DIRECTIONS.items()}
    return {name: choice("--direction", way, ways) for name, way in pairs("--direction", given).items()}


def choice(flag: str, given: str | None, meanings: dict[str, Any]) -> Any:
    if given is not None and given.lower() not in meanings:
        raise UserError(f"{flag} takes one of {', '.join(meanings)}, not {given}.")
    return None if given is None else meanings[given.lower()]
