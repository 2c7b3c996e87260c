"""Telling who someone is: by a password, or by an identity provider's word."""

import secrets
import time
from collections.abc import Mapping
from contextlib import suppress
from datetime import timedelta
from functools import cache
from hashlib import sha256
from threading import Lock

from argon2 import PasswordHasher
from argon2.exceptions import VerificationError

from recommender.errors import UserError
from storage.database import Connection, Database, now
from storage.queries import people
from storage.queries.people import Person, Role
from storage.queries.programmes import Programme
from workflows.admin.team import LONGEST_NAME, add_person, as_login, changing
from workflows.core.cache import Cache
from workflows.core.workspace import NotAllowedError, User

SIGN_IN_LASTS = timedelta(days=30)
SHORTEST_PASSWORD = 12
MOST_FAILURES = 5
MOST_FAILURES_THROUGH_A_PROXY = 30
"""From all its clients together, since whoever connects directly can pose as a proxy with many."""
FAILURES_COUNT_MINUTES = 5
_UNMISTAKABLE = "abcdefghjkmnpqrstuvwxyz23456789"

_hasher = PasswordHasher()
# Apart from the shared cache, where a large model would push a lockout out.
_failures = Cache(most_bytes=10_000_000)
# Each hash takes 64 MB, and guesses sent side by side must all be counted.
_one_at_a_time = Lock()


def enrol(
    database: Database,
    by: User,
    login: str,
    name: str,
    roles: Mapping[Programme, Role],
    *,
    admin: bool = False,
    with_password: bool = True,
) -> tuple[Person, str | None]:
    """Add someone with their rights and a random password, to be shown once. A provider needs none."""
    password = _random_password() if with_password else None
    hashed = password and _hasher.hash(password)
    return add_person(database, by, login, name, admin=admin, roles=roles, password_hash=hashed), password


def reset_password(database: Database, by: User, login: str) -> str:
    """A new random password, to be shown once. It signs the person out everywhere, and ends a lockout."""
    password = _random_password()
    hashed = _hasher.hash(password)
    with changing(database, by, login) as (connection, person):
        _replace_password(connection, person, hashed)
    return password


def change_password(database: Database, person: Person, old: str, new: str) -> None:
    """It signs the person out everywhere."""
    if len(new) < SHORTEST_PASSWORD:
        raise UserError(f"Choose a password of at least {SHORTEST_PASSWORD} characters.")
    _verified(database, person.login, old, "", "")
    hashed = _hasher.hash(new)
    with database.write() as connection:
        _replace_password(connection, person, hashed)


def sign_in(database: Database, login: str, password: str, source: str, forwarded_for: str = "") -> str:
    """The cookie that stands for this person from now on.

    Guesses are counted by login and address: the `source` that connected and, if that is a proxy, its client.
    """
    person = _verified(database, as_login(login)[:LONGEST_NAME], password, source, forwarded_for)
    cookie = secrets.token_urlsafe()
    with database.write() as connection:
        people.add_sign_in(connection, person.id, _digest(cookie), now() + SIGN_IN_LASTS)
    return cookie


def sign_out(database: Database, cookie: str) -> None:
    with database.write() as connection:
        people.delete_sign_ins(connection, cookie_digest=_digest(cookie))


def person_with_cookie(database: Database, cookie: str) -> Person | None:
    with database.read() as connection:
        return people.signed_in(connection, _digest(cookie))


def person_with_claims(database: Database, claims: Mapping[str, object]) -> Person | None:
    """The listed person whose email address the provider vouches for."""
    email = claims.get("email")
    # Some providers never send this claim, and some send it as text.
    if not isinstance(email, str) or str(claims.get("email_verified", True)).lower() != "true":
        return None
    with database.read() as connection:
        # Lowering a look-alike, such as the Kelvin sign, would give somebody else's address.
        return people.find_person(connection, as_login(email) if email.isascii() else email)


def _verified(database: Database, login: str, password: str, source: str, forwarded_for: str) -> Person:
    with database.read() as connection:
        person = people.find_person(connection, login) if login.isprintable() else None
        hashed = person and people.password_hash(connection, login)
    # Guesses at an earlier password do not count, also when another process has set the new one.
    key = (database.name, login, hashed, source)
    with _one_at_a_time:
        since = time.monotonic() - 60 * FAILURES_COUNT_MINUTES
        failures = [(at, client) for at, client in _failures.get(key) or () if at > since]
        of_others = [(at, client) for at, client in failures if client != forwarded_for]
        if len(failures) - len(of_others) >= MOST_FAILURES or len(failures) >= MOST_FAILURES_THROUGH_A_PROXY:
            raise NotAllowedError(
                f"Too many tries. Wait {FAILURES_COUNT_MINUTES} minutes, "
                "or ask an administrator for a new password."
            )
        with suppress(VerificationError):
            if _hasher.verify(hashed or _decoy(), password) and person:
                _failures.put(key, of_others)
                return person
        _failures.put(key, [*failures, (time.monotonic(), forwarded_for)])
    raise NotAllowedError("The login or the password is wrong.")


def _random_password() -> str:
    return "-".join("".join(secrets.choice(_UNMISTAKABLE) for _ in range(4)) for _ in range(4))


@cache
def _decoy() -> str:
    """Checked for an unknown login, so that the time taken does not tell who is listed."""
    return _hasher.hash(secrets.token_bytes())


def _replace_password(connection: Connection, person: Person, hashed: str) -> None:
    people.change_person(connection, person.id, password_hash=hashed)
    people.delete_sign_ins(connection, person_id=person.id)


def _digest(cookie: str) -> str:
    return sha256(cookie.encode()).hexdigest()
