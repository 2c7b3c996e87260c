"""Which breeding databases may be contacted, and work with one that can be followed and cancelled."""

import time
from collections.abc import Callable
from concurrent.futures import wait
from typing import Generic

from storage.brapi.access import Access, clean_address
from storage.brapi.client import Client
from storage.brapi.transport import Outcome, in_thread
from storage.database import Database
from storage.queries import servers
from workflows.core.workspace import LocalOwner, NotAllowedError, User, require_admin


def list_addresses(database: Database) -> list[str]:
    with database.read() as connection:
        return servers.list_addresses(connection)


def add_address(database: Database, user: User, typed: str) -> str:
    """Returns it as it is kept. Nothing is contacted."""
    address = clean_address(typed)
    with database.write(alone=True) as connection:
        require_admin(connection, user, "add a server's address")
        servers.add_address(connection, address)
    return address


def remove_address(database: Database, user: User, address: str) -> None:
    """What was pulled from it stays."""
    with database.write() as connection:
        require_admin(connection, user, "remove a server's address")
        servers.delete_address(connection, address)


def connect(database: Database, user: User, access: Access) -> Client:
    """On a team's server the app could otherwise be made to call any machine of its network."""
    if not isinstance(user, LocalOwner) and access.address not in list_addresses(database):
        raise NotAllowedError("That address has not been added. An administrator can add it.")
    return Client(access)


class ServerJob(Generic[Outcome]):
    """It starts at once, and closes the client when it ends. Any thread may ask after it or cancel it."""

    def __init__(self, client: Client, work: Callable[[Client], Outcome]) -> None:
        def run() -> Outcome:
            with client:
                return work(client)

        self._client, self._started, self._outcome = client, time.monotonic(), in_thread(run)

    @property
    def progress(self) -> str:
        client, seconds = self._client, time.monotonic() - self._started
        return f"{client.doing}: page {client.done + 1:,} of {client.total:,} so far, after {seconds:.0f} s"

    @property
    def share(self) -> float:
        return min(self._client.done / self._client.total, 1)

    @property
    def has_answered(self) -> bool:
        return self._client.has_answered

    def wait(self, seconds: float) -> bool:
        """Whether it has finished by then."""
        return bool(wait([self._outcome], seconds).done)

    def result(self) -> Outcome:
        """Wait for it. Its error is raised here, and CancelledError after `cancel`."""
        return self._outcome.result()

    def cancel(self) -> None:
        self._client.close()
