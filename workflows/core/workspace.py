"""Who is working on which programme, and whether they may. Every workflow starts from a `Workspace`."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from datetime import datetime

from recommender.errors import UserError
from storage import array_files
from storage.backups import BackupReason
from storage.database import Connection, Database
from storage.queries import people, programmes
from storage.queries.people import Person, Role
from storage.queries.programmes import Programme

MAIN_PROGRAMME = "Main"
UNNAMED_BREEDER = "Breeder"


@dataclass(frozen=True)
class LocalOwner:
    """Whoever holds the database itself, at the command line or without sign-in, and so may do anything."""

    name: str = UNNAMED_BREEDER
    """What their decisions are recorded under."""


User = Person | LocalOwner


class NotAllowedError(UserError):
    """The signed-in person lacks the right."""


@dataclass(frozen=True)
class Workspace:
    """Those of one programme are equal whoever works in them, so colleagues share what is cached by it."""

    database: Database
    programme: Programme
    actor: User = field(compare=False)
    """A person's rights are looked up anew in every transaction."""
    user: str = field(compare=False)
    """The breeder whose selections and history these are."""

    @classmethod
    def of(cls, database: Database, programme: Programme, user: User) -> "Workspace":
        return cls(database, programme, user, user.name)

    @property
    def place(self) -> tuple[str, int]:
        """Names the programme among those of all databases."""
        return self.database.name, self.programme.id

    @property
    def signed_in(self) -> Person | None:
        return None if isinstance(self.actor, LocalOwner) else self.actor

    @property
    def may_decide(self) -> bool:
        """False for someone who may only view, whose writes would all be refused."""
        with self.database.read() as connection:
            return self._role(connection) == Role.DECIDE

    @contextmanager
    def read(self) -> Iterator[Connection]:
        with self.database.read() as connection:
            self._role(connection)
            yield connection

    @contextmanager
    def write(self) -> Iterator[Connection]:
        """A transaction that leaves the programme's data as it is, such as a decision."""
        with self.database.write() as connection:
            self.require_decider(connection)
            yield connection

    @contextmanager
    def change_data(self) -> Iterator[Connection]:
        """A transaction that changes what rankings rest on: lines, traits, markers, plots or filters."""
        with self.write() as connection:
            # First, so that on PostgreSQL its row lock queues the programme's changes.
            programmes.touch(connection, self.programme.id)
            yield connection
            current = programmes.revisions(connection)
        array_files.clear(self.database.url, but=current)

    @contextmanager
    def rehearse(self) -> Iterator[Connection]:
        """`change_data`, but nothing is kept, and no colleague's decision waits for it."""
        with self.database.rehearse() as connection:
            self.require_decider(connection)
            programmes.touch(connection, self.programme.id)
            yield connection

    @contextmanager
    def delete_data(self) -> Iterator[Connection]:
        """`change_data` after a backup. If none can be made, nothing is deleted."""
        with self.change_data() as connection:
            self.database.back_up(BackupReason.DELETION)
            yield connection

    def acting_as(self, breeder: str | None) -> "Workspace":
        """The same programme with another breeder's history; with None, the programme's own.

        Someone who has signed in can only read through it.
        """
        return replace(self, user=breeder or "")

    def revision(self) -> str:
        """A key for caches: unique to this programme's data as it stands."""
        with self.read() as connection:
            return programmes.revision(connection, self.programme.id)

    def require_decider(self, connection: Connection) -> None:
        if self._role(connection) != Role.DECIDE:
            raise NotAllowedError(
                f"You may view {self.programme.name} but not change it. An administrator can let you decide."
            )
        if self.signed_in and self.user != self.signed_in.name:
            raise NotAllowedError(f"You are signed in as {self.signed_in.name}, and work under that name.")

    def _role(self, connection: Connection) -> Role:
        if self.signed_in is None:
            return Role.DECIDE
        role = people.role_in(connection, self.signed_in.id, self.programme.id)
        if role is None:
            raise NotAllowedError("You are not a member of that programme. An administrator can add you.")
        return role


def is_admin(user: User) -> bool:
    """For what a screen offers. `require_admin` has the last word."""
    return isinstance(user, LocalOwner) or user.admin


def require_admin(connection: Connection, user: User, doing: str) -> None:
    if not isinstance(user, LocalOwner):
        current = people.find_person(connection, user.login)
        if not (current and current.admin):
            raise NotAllowedError(f"Only an administrator may {doing}.")


def list_programmes(database: Database, user: User) -> list[Programme]:
    """Those that the user may see."""
    with database.read() as connection:
        known = programmes.list_programmes(connection)
        return [
            each
            for each in known
            if isinstance(user, LocalOwner) or people.role_in(connection, user.id, each.id)
        ]


def last_used(database: Database, among: list[Programme]) -> Programme | None:
    with database.read() as connection:
        times = programmes.last_used(connection)
    return max(among, key=lambda programme: times.get(programme.id, datetime.min), default=None)


def open_programme(database: Database, user: User, name: str | None = None) -> Workspace:
    """An existing programme: the one named, else Main, else the only one there is."""
    known = list_programmes(database, user)
    found = named(known, name or MAIN_PROGRAMME) or (known[0] if not name and len(known) == 1 else None)
    if found:
        return Workspace.of(database, found, user)
    if not known:
        raise UserError(f"{database.name} holds no programme yet. Import a file or add the demo first.")
    names = ", ".join(programme.name for programme in known)
    raise UserError(f"There is no programme named {name or MAIN_PROGRAMME}. Choose one of: {names}.")


def ensure_programme(
    database: Database, user: User, name: str | None = None, *, simulated: bool = False
) -> Workspace:
    """The programme of that name (by default Main), made if it is new."""
    name = (name or "").strip() or MAIN_PROGRAMME
    if found := named(list_programmes(database, user), name):
        return Workspace.of(database, found, user)
    with database.write(alone=True) as connection:
        require_admin(connection, user, "add a programme")
        found = named(programmes.list_programmes(connection), name)
        found = found or programmes.add_programme(connection, name, simulated=simulated)
    return Workspace.of(database, found, user)


def named(known: list[Programme], name: str) -> Programme | None:
    return next((each for each in known if each.name.casefold() == name.strip().casefold()), None)
