"""Queries on people, their memberships and their sign-ins."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from typing import Any

from sqlalchemy import Connection, bindparam, delete, insert, select, update

from storage.database import now
from storage.queries.bulk import insert_row
from storage.schema.people import memberships, people, sign_ins


class Role(StrEnum):
    DECIDE = "decide"
    VIEW = "view"


@dataclass(frozen=True)
class Person:
    id: int
    login: str
    name: str
    admin: bool
    """May decide in every programme, and looks after people, programmes and backups."""


_PEOPLE = select(*people.c["id", "login", "name", "admin"])
# Built once, since every transaction of a signed-in person asks it.
_ROLE = (
    select(people.c.admin, memberships.c.role)
    .outerjoin(
        memberships,
        (memberships.c.person_id == people.c.id) & (memberships.c.programme_id == bindparam("programme")),
    )
    .where(people.c.id == bindparam("person"))
)


def list_people(connection: Connection) -> list[Person]:
    return sorted((Person(*row) for row in connection.execute(_PEOPLE)), key=lambda each: each.login)


def find_person(connection: Connection, login: str) -> Person | None:
    row = connection.execute(_PEOPLE.where(people.c.login == login)).one_or_none()
    return Person(*row) if row else None


def add_person(connection: Connection, login: str, name: str, *, admin: bool) -> Person:
    return Person(insert_row(connection, people, login=login, name=name, admin=admin), login, name, admin)


def change_person(connection: Connection, person_id: int, **values: Any) -> None:
    connection.execute(update(people).where(people.c.id == person_id).values(**values))


def delete_person(connection: Connection, person_id: int) -> None:
    connection.execute(delete(people).where(people.c.id == person_id))


def password_hash(connection: Connection, login: str) -> str | None:
    hashed: str | None = connection.scalar(select(people.c.password_hash).where(people.c.login == login))
    return hashed


def role_in(connection: Connection, person_id: int, programme_id: int) -> Role | None:
    """What the person may do there at this moment."""
    row = connection.execute(_ROLE, {"person": person_id, "programme": programme_id}).one_or_none()
    if row is None or not (row.admin or row.role):
        return None
    return Role.DECIDE if row.admin else Role(row.role)


def roles(connection: Connection, person_id: int) -> dict[int, Role]:
    """By programme id, as granted: an administrator needs none."""
    query = select(*memberships.c["programme_id", "role"]).where(memberships.c.person_id == person_id)
    return {programme_id: Role(role) for programme_id, role in connection.execute(query)}


def set_role(connection: Connection, person_id: int, programme_id: int, role: Role | None) -> None:
    key = {"person_id": person_id, "programme_id": programme_id}
    connection.execute(delete(memberships).filter_by(**key))
    if role:
        connection.execute(insert(memberships).values(**key, role=role.value))


def add_sign_in(connection: Connection, person_id: int, cookie_digest: str, expires_at: datetime) -> None:
    connection.execute(delete(sign_ins).where(sign_ins.c.expires_at < now()))
    row = insert(sign_ins).values(person_id=person_id, cookie_digest=cookie_digest, expires_at=expires_at)
    connection.execute(row)


def signed_in(connection: Connection, cookie_digest: str) -> Person | None:
    valid = (sign_ins.c.cookie_digest == cookie_digest, sign_ins.c.expires_at > now())
    row = connection.execute(_PEOPLE.join(sign_ins).where(*valid)).one_or_none()
    return Person(*row) if row else None


def delete_sign_ins(connection: Connection, **matching: int | str) -> None:
    """By `person_id` or `cookie_digest`."""
    connection.execute(delete(sign_ins).filter_by(**matching))
