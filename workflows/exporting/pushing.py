"""Sending a list of accepted lines, or planned crosses, to a breeding database: once, and read back."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from hashlib import sha256
from threading import Lock

from recommender.errors import UserError
from storage.brapi import lists
from storage.brapi.client import Client
from storage.brapi.lists import NamedLine, ServerCross
from storage.brapi.replies import RefusedError, ServerError, as_text
from storage.formats.words import some
from storage.queries import outside_ids, servers
from storage.queries.servers import PushRecord
from workflows.catalogue.cohorts import load_cohort
from workflows.core.wording import counted
from workflows.core.workspace import Workspace
from workflows.selections import cross_log
from workflows.selections.state import State
from workflows.selections.verdicts import accepted_rows

_AGAIN = "Sending again is safe: it first looks at what the server has."
_under_way: dict[tuple[str, str], Lock] = {}


@dataclass(frozen=True)
class ListToSend:
    address: str
    name: str
    description: str
    lines: dict[str, NamedLine]
    """By their names here."""
    earlier: PushRecord | None


@dataclass(frozen=True)
class CrossesToSend:
    address: str
    name: str
    """Of their crossing project."""
    crosses: list[ServerCross]


def list_to_send(workspace: Workspace, state: State, address: str, name: str | None = None) -> ListToSend:
    """Nothing is contacted. The usual name ends in a code for the lines, by which the list is found again."""
    cohort = load_cohort(workspace, state.selection.cohort_id)
    accepted = [cohort.names[row] for row in accepted_rows(cohort, state)]
    if not accepted:
        raise UserError(
            f"No line of cohort {cohort.info.name} has been accepted, so there is nothing to send."
        )
    code = sha256("\n".join(sorted(accepted)).encode()).hexdigest()[:6]
    name = as_text(name) or as_text(f"{workspace.programme.label} {cohort.info.name} accepted {code}")
    on_server = server_names(workspace, address)
    with workspace.read() as connection:
        earlier = servers.read_push(connection, workspace.programme.id, address, name)
    description = (
        f"The accepted lines of cohort {cohort.info.name} in {workspace.programme.label}, from Breeder's Eye."
    )
    return ListToSend(address, name, description, {line: on_server(line) for line in accepted}, earlier)


def crosses_to_send(
    workspace: Workspace, cohort_id: int, address: str, name: str | None = None
) -> CrossesToSend:
    """Nothing is contacted."""
    cohort, on_server = load_cohort(workspace, cohort_id).info, server_names(workspace, address)
    crosses = [
        ServerCross(each.stored.family or "", on_server(each.pair.female), on_server(each.pair.male))
        for each in cross_log.cohort_crosses(workspace, cohort_id)
    ]
    if not crosses:
        raise UserError(f"No cross of cohort {cohort.name} has been accepted, so there is nothing to send.")
    return CrossesToSend(
        address, as_text(name) or as_text(f"{workspace.programme.label} {cohort.name} crosses"), crosses
    )


def server_names(workspace: Workspace, address: str) -> Callable[[str], NamedLine]:
    """A line that was pulled goes back under the server's spelling."""
    with workspace.read() as connection:
        said = outside_ids.read_outside_lines(connection, workspace.programme.id, address)
    known = {each.line: NamedLine(each.name, each.outside_id) for each in said}
    return lambda line: known.get(line) or NamedLine(line)


def send_list(workspace: Workspace, client: Client, plan: ListToSend) -> str:
    """Returns a sentence on what the server holds now."""
    with _alone(workspace, client, plan.name):
        return _ListPush(workspace, client, plan).run()


def send_crosses(workspace: Workspace, client: Client, plan: CrossesToSend) -> str:
    """Only those that the server lacks. Returns a sentence on what it holds now."""
    with _alone(workspace, client, plan.name):
        if not lists.takes_crosses(client):
            raise UserError(
                f"{client.host} does not take planned crosses. For Breedbase, upload its sheet of crosses "
                "(Export page, or `breeders-eye brapi sheet --crosses`)."
            )
        parents = _with_ids(client, [line for each in plan.crosses for line in (each.female, each.male)])
        crosses = [
            each._replace(female=parents[each.female], male=parents[each.male]) for each in plan.crosses
        ]
        project = lists.ensure_project(client, plan.name)
        failure = ""
        if new := _lacking(client, project, crosses):
            try:
                lists.add_crosses(client, plan.name, project, new)
            except ServerError as error:
                failure = f" {error}"
            if missing := _lacking(client, project, crosses):
                raise UserError(
                    f"{client.host} lacks {some(each.name for each in missing)}.{failure} {_AGAIN}"
                )
    held = f"{counted(len(crosses), 'planned cross', 'planned crosses')} in {plan.name}"
    return f"{client.host} has {held}, read back and checked. Sent now: {len(new):,}."


@contextmanager
def _alone(workspace: Workspace, client: Client, name: str) -> Iterator[None]:
    """A double click, or a colleague's, waits for the first and then finds its work."""
    with workspace.read() as connection:
        workspace.require_decider(connection)
    client.begin("Sending")
    with _under_way.setdefault((client.address, name), Lock()):
        yield


def _lacking(client: Client, project: str, crosses: Sequence[ServerCross]) -> list[ServerCross]:
    def same(ours: NamedLine, theirs: NamedLine) -> bool:
        return ours.name == theirs.name or (bool(ours.id) and ours.id == theirs.id)

    there = {each.name: each for each in lists.read_crosses(client, project)}
    if others := [
        each.name
        for each in crosses
        if (found := there.get(each.name))
        and not (same(each.female, found.female) and same(each.male, found.male))
    ]:
        raise UserError(
            f"{client.host} has {some(others)} with other parents. Choose another name for the project."
        )
    return [each for each in crosses if each.name not in there]


def _with_ids(client: Client, lines: Sequence[NamedLine]) -> dict[NamedLine, NamedLine]:
    """Refuses lines that the server is seen not to have."""
    names = list(dict.fromkeys(each.name for each in lines if not each.id))
    found = lists.find_lines(client, names)
    if found is not None and (unknown := [name for name in names if name not in found]):
        raise UserError(
            f"Nothing was stored on {client.host}: it has no line, or several, named {some(unknown, 12)}. "
            "Add them there first."
        )
    return {each: each._replace(id=each.id or (found or {}).get(each.name, "")) for each in lines}


class _ListPush:
    def __init__(self, workspace: Workspace, client: Client, plan: ListToSend) -> None:
        self._workspace, self._client, self._plan = workspace, client, plan
        self._key = workspace.programme.id, plan.address, plan.name
        self._lines = list(plan.lines.values())
        self._names = [each.name for each in self._lines]

    def run(self) -> str:
        client, plan = self._client, self._plan
        with self._workspace.read() as connection:
            earlier = servers.read_push(connection, *self._key)
        shown = lists.find_lists(client, plan.name)
        if found := self._read_back([*filter(None, [earlier and earlier.outside_id]), *(shown or ())]):
            return f"{client.host} has the list {plan.name} already (id {found}). Nothing was sent."
        if shown or (earlier and shown is None):
            raise UserError(
                f"{plan.name} was sent to {client.host} before, and cannot be read back. "
                "Look there, and if it is missing, send it under another name."
            )
        try:
            found = self._send(self._names)
        except RefusedError as error:
            if error.status in (401, 403, 409, 429):
                raise
            # Breedbase takes names, and the specification says ids. Neither says which line it lacks.
            self._lines = list(_with_ids(client, self._lines).values())
            if error.status >= 500 or not all(each.id for each in self._lines):
                raise
            found = self._send([each.id for each in self._lines])
        sent = counted(len(self._lines), "line")
        return f"Sent {sent} to {client.host} as the list {plan.name} (id {found}), and read them back."

    def _send(self, items: Sequence[str]) -> str:
        """Whatever the answer, only the server's lists show whether it arrived."""
        client, plan, failure, made = self._client, self._plan, None, None
        self._record()
        try:
            made = lists.add_list(client, plan.name, plan.description, items)
            self._record(made)
        except ServerError as error:
            failure = error
        if found := self._read_back([made] if made else lists.find_lists(client, plan.name) or ()):
            return found
        if isinstance(failure, RefusedError):
            if failure.status < 500:
                with self._workspace.write() as connection:
                    servers.delete_push(connection, *self._key)
            raise failure
        raise UserError(f"{failure or f'{client.host} took the list, but does not show it.'} {_AGAIN}")

    def _read_back(self, ids: Sequence[str]) -> str | None:
        """The id of the list that holds exactly these lines. None if there is no list at all."""
        held = {own: items for own in ids if (items := lists.read_list(self._client, own)) is not None}
        for own, items in held.items():
            if sorted(items) != sorted(self._names) and not set(items) & set(self._names):
                self._lines = list(_with_ids(self._client, self._lines).values())
            if sorted(items) in (sorted(self._names), sorted(each.id for each in self._lines)):
                self._record(own)
                return own
        for own, items in held.items():
            lacking = [each.name for each in self._lines if each.name not in items and each.id not in items]
            raise UserError(
                f"The list {self._plan.name} on {self._client.host} (id {own}) is not this one: it has "
                f"{counted(len(items), 'line')}{f', and lacks {some(lacking)}' if lacking else ''}. "
                "Delete it there, or send this one under another name."
            )
        return None

    def _record(self, outside_id: str | None = None) -> None:
        with self._workspace.write() as connection:
            servers.save_push(connection, *self._key, self._workspace.user, outside_id)
