"""Who may use the app, and what each of them may do."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass

from recommender.errors import UserError
from storage.database import Connection, Database
from storage.queries import people, programmes
from storage.queries.people import Person, Role
from storage.queries.programmes import Programme
from workflows.core.workspace import User, open_programme, require_admin

LONGEST_NAME = 200
_MANAGING = "look after people"


@dataclass(frozen=True)
class Member:
    person: Person
    roles: dict[Programme, Role]

    @property
    def rights(self) -> str:
        granted = "; ".join(f"{role}s in {programme.name}" for programme, role in self.roles.items())
        return "administrator" if self.person.admin else granted or "no programme yet"


def as_login(typed: str) -> str:
    return typed.strip().lower()


def has_people(database: Database) -> bool:
    """Once it has, nobody gets into the app without signing in."""
    with database.read() as connection:
        return bool(people.list_people(connection))


def list_members(database: Database, by: User) -> list[Member]:
    with database.read() as connection:
        require_admin(connection, by, _MANAGING)
        known = programmes.list_programmes(connection)
        granted = {person: people.roles(connection, person.id) for person in people.list_people(connection)}
    return [
        Member(person, {each: roles[each.id] for each in known if each.id in roles})
        for person, roles in granted.items()
    ]


def may(database: Database, person: Person, programme_id: int, needs: Role) -> bool:
    with database.read() as connection:
        return people.role_in(connection, person.id, programme_id) in (needs, Role.DECIDE)


def add_person(
    database: Database,
    by: User,
    login: str,
    name: str = "",
    *,
    admin: bool = False,
    roles: Mapping[Programme, Role] | None = None,
    password_hash: str | None = None,
) -> Person:
    """Their decisions are recorded under `name`, by default the login. The first is an administrator."""
    login, name = as_login(login), name.strip() or login.strip()
    if not all(0 < len(text) <= LONGEST_NAME and text.isprintable() for text in (login, name)):
        raise UserError(f"A login and a name are one line each, of 1 to {LONGEST_NAME} characters.")
    with database.write(alone=True) as connection:
        require_admin(connection, by, _MANAGING)
        known = people.list_people(connection)
        for person in known:
            if person.login == login:
                raise UserError(f"{login} is on the list already.")
            if person.name.casefold() == name.casefold():
                raise UserError(f"{person.login} already works as {person.name}. Choose another name.")
        added = people.add_person(connection, login, name, admin=admin or not known)
        people.change_person(connection, added.id, password_hash=password_hash)
        for programme, role in (roles or {}).items():
            people.set_role(connection, added.id, programme.id, role)
        return added


def allow(database: Database, by: User, login: str, role: Role | None, programme: str | None) -> None:
    """Give that right in the programme and no more, so an administrator stops being one."""
    set_rights(database, by, login, {open_programme(database, by, programme).programme: role}, admin=False)


def set_rights(
    database: Database,
    by: User,
    login: str,
    roles: Mapping[Programme, Role | None],
    admin: bool | None = None,
) -> None:
    """A role of None ends that membership. What is not given stays."""
    with changing(database, by, login) as (connection, person):
        for programme, role in roles.items():
            people.set_role(connection, person.id, programme.id, role)
        if admin is not None:
            people.change_person(connection, person.id, admin=admin)


def remove_person(database: Database, by: User, login: str) -> None:
    """Their decisions stay, under their name."""
    with changing(database, by, login) as (connection, person):
        people.delete_person(connection, person.id)


@contextmanager
def changing(database: Database, by: User, login: str) -> Iterator[tuple[Connection, Person]]:
    """An administrator's change to one person."""
    with database.write(alone=True) as connection:
        require_admin(connection, by, _MANAGING)
        person = people.find_person(connection, as_login(login))
        if person is None:
            raise UserError(f"Nobody on the list has the login {login}.")
        yield connection, person
        # So the app always keeps an administrator, and never opens to all.
        require_admin(connection, by, f"{_MANAGING}, so ask another to remove you or your rights")
