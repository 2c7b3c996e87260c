"""`breeders-eye people`: who may sign in. Whoever can run these holds the database, and needs no right."""

from typing import TYPE_CHECKING, Annotated

import typer

from breeders_eye.options import DatabaseOption, ProgrammeOption, choice
from breeders_eye.output import print_table, say

if TYPE_CHECKING:
    from storage.database import Database
    from workflows.core.workspace import LocalOwner

people = typer.Typer(help="Say who may sign in, and to what.", no_args_is_help=True, rich_markup_mode=None)

Login = Annotated[str, typer.Argument(help="With an identity provider, the email address.")]


@people.command("list")
def list_people(database: DatabaseOption = None) -> None:
    """Everyone who may sign in."""
    from workflows.admin.team import list_members

    rows = [[each.person.login, each.person.name, each.rights] for each in list_members(*_open(database))]
    print_table(["login", "name", "rights"], rows)


@people.command()
def add(
    login: Login,
    name: Annotated[str, typer.Option(help="What their decisions are recorded under.")] = "",
    admin: Annotated[bool, typer.Option("--admin", help="The first person always is.")] = False,
    password: Annotated[bool, typer.Option(help="Print a password. A provider needs none.")] = True,
    database: DatabaseOption = None,
) -> None:
    """Let someone sign in. From the first person on, the app asks everyone to."""
    from workflows.admin.signing_in import enrol

    person, given = enrol(*_open(database), login, name, {}, admin=admin, with_password=password)
    then = " as an administrator." if person.admin else ". Give them a programme with: people allow"
    say(f"Added {person.login}{then}")
    if given:
        _show(given)


@people.command("password")
def new_password(login: Login, database: DatabaseOption = None) -> None:
    """Give someone a new password, and sign them out everywhere."""
    from workflows.admin.signing_in import reset_password

    _show(reset_password(*_open(database), login))


def _show(password: str) -> None:
    say("Their password, shown only this once:")
    print(password)


@people.command()
def allow(
    login: Login,
    right: Annotated[str, typer.Argument(metavar="decide|view|nothing|admin")],
    programme: ProgrammeOption = None,
    database: DatabaseOption = None,
) -> None:
    """Set what someone may do in a programme. An administrator may do everything, until given less."""
    from storage.queries.people import Role
    from workflows.admin import team

    rights = {"decide": Role.DECIDE, "view": Role.VIEW, "nothing": None, "admin": "admin"}
    role = choice("people allow", right, rights)
    if role == "admin":
        team.set_rights(*_open(database), login, {}, admin=True)
        say("An administrator may do everything, in every programme.")
    else:
        team.allow(*_open(database), login, role, programme)
    list_people(database)


@people.command()
def remove(login: Login, database: DatabaseOption = None) -> None:
    """End someone's access at once. Their decisions stay."""
    from workflows.admin.team import has_people, remove_person

    opened, owner = _open(database)
    remove_person(opened, owner, login)
    say(f"Removed {login}.")
    if not has_people(opened):
        say("Nobody is left, so the app asks for no sign-in and serves its own machine only.")


def _open(location: str | None) -> "tuple[Database, LocalOwner]":
    from storage.database import Database
    from workflows.core.workspace import LocalOwner

    return Database(location), LocalOwner()
