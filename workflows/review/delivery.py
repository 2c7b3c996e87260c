"""Taking in a browser's outbox. A message may arrive twice, late, or from a second tab; it counts once."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from hashlib import sha256
from itertools import groupby
from typing import Any

from recommender.errors import UserError
from storage.database import Database, StorageError
from storage.queries.programmes import Programme
from storage.queries.selections import Decision, EventKind, Selection, Subject
from workflows.catalogue.cohorts import load_cohort
from workflows.core.workspace import LocalOwner, NotAllowedError, User, Workspace, list_programmes
from workflows.review.conflicts import conflict
from workflows.review.messages import SentEvent, addressee, decision_in, pairs_in, said_in
from workflows.selections import cross_log, log

LARGEST_BATCH = 500

MarksIn = Callable[[dict[str, Any]], tuple[Decision, ...]]
"""Gives the marks that a message asks for, or says why they cannot be recorded."""


@dataclass(frozen=True)
class Refusal:
    """Nothing was stored. The browser keeps the message until the breeder applies or discards it."""

    why: str
    remedy: str = "Try again"
    """What applying it is called."""
    amendment: dict[str, Any] = field(default_factory=dict)
    """To apply it, the message is sent again with these parts. They answer this refusal and no later one."""


@dataclass(frozen=True)
class Receipt:
    stored: list[str] = field(default_factory=list)
    """The ids of the messages that are on disk."""
    refused: dict[str, Refusal] = field(default_factory=dict)


_GONE = Refusal("Its selection is not in this database, or is no longer yours to see.")


def database_key(database: Database) -> str:
    """From where the database is, since a backup that is restored elsewhere takes along all that is in it."""
    return sha256(database.name.encode(errors="replace")).hexdigest()[:16]


def deliver_all(database: Database, user: User, outbox: list[dict[str, Any]]) -> Receipt:
    """`deliver` each message to the selection that it names, in whichever programme that is."""
    receipt = Receipt()
    homes = {
        selection.uid: (programme, selection)
        for programme in (list_programmes(database, user) if outbox else ())
        for selection in log.list_selections(Workspace.of(database, programme, user), subject=None)
    }
    runs = groupby(outbox[:LARGEST_BATCH], lambda message: (str(addressee(message)), message.get("by")))
    for (uid, by), run in runs:
        messages = list(run)
        if uid in homes:
            programme, selection = homes[uid]
            # Without sign-in, the tab that hands a decision in may be working under another name.
            maker = LocalOwner(str(by)) if by and isinstance(user, LocalOwner) else user
            try:
                part = deliver(Workspace.of(database, programme, maker), selection, messages)
            except NotAllowedError as error:
                part = _all_refused(messages, Refusal(str(error)))
        else:
            part = _all_refused(messages, _moved_or_gone(database, uid, homes.values()))
        receipt.stored.extend(part.stored)
        receipt.refused.update(part.refused)
    return receipt


def deliver(workspace: Workspace, selection: Selection, outbox: list[dict[str, Any]]) -> Receipt:
    """Store the messages in order and commit. If that raises, none is stored and the browser keeps them."""
    receipt = Receipt()
    if not outbox:
        return receipt
    with _writing(workspace, selection) as (writer, marks_in):
        known = {event.uid for event in writer.state.events}
        for message in outbox[:LARGEST_BATCH]:
            uid = str(message.get("id"))
            try:
                refusal = None if uid in known else _store(workspace, writer, marks_in, message, known)
            except StorageError:
                raise
            except UserError as error:
                refusal = Refusal(str(error))
            if refusal:
                receipt.refused[uid] = refusal
            else:
                receipt.stored.append(uid)
    return receipt


@contextmanager
def _writing(workspace: Workspace, selection: Selection) -> Iterator[tuple[log.Writer, MarksIn]]:
    if selection.subject == Subject.CROSSES:
        with cross_log.writing(workspace, selection) as plan:
            yield (
                plan,
                lambda message: tuple(plan.checked(pair, said_in(message)) for pair in pairs_in(message)),
            )
    else:
        cohort = load_cohort(workspace, selection.cohort_id)
        with log.writing(workspace, selection.id) as writer:
            yield writer, lambda message: log.checked(cohort, [decision_in(message, cohort)])


def _moved_or_gone(database: Database, uid: str, known: Iterable[tuple[Programme, Selection]]) -> Refusal:
    copies = [(programme, selection) for programme, selection in known if selection.first_uid == uid]
    if not copies:
        return _GONE
    programme, selection = max(copies, key=lambda each: each[1].id)
    return Refusal(
        f"Its selection has come here in an archive, and is now in the programme {programme.name}.",
        "Apply there",
        # The move has renumbered the imports, which the versions of the data go by.
        {"movedTo": selection.uid, "database": database_key(database), "dataVersion": None},
    )


def _all_refused(messages: list[dict[str, Any]], refusal: Refusal) -> Receipt:
    return Receipt(refused={str(message.get("id")): refusal for message in messages})


def _store(
    workspace: Workspace, writer: log.Writer, marks_in: MarksIn, message: dict[str, Any], known: set[str]
) -> Refusal | None:
    sent, state, here = SentEvent.read(message), writer.state, database_key(workspace.database)
    last = state.events[-1].uid
    if sent.selection not in (None, state.selection.uid):
        return _GONE
    if sent.database not in (None, here):
        why = "It was made in another database, and is saved there when that one is opened again."
        return Refusal(why, "Apply here", {"database": here})
    fields: dict[str, Any] = {"uid": sent.id, "detail": {"sender": sent.sender, "next": sent.next}}
    if sent.upcoming:
        fields["detail"]["upcoming"] = sent.upcoming
    if sent.data_version is not None:
        fields["data_version"] = min(max(sent.data_version, 0), writer.data_version)
    if sent.kind == EventKind.MARK:
        fields["marks"] = marks_in(message)
        overturned = [
            conflict(state, sent, writer.completed(mark), workspace.user) for mark in fields["marks"]
        ]
        if any(overturned):
            names = [f"{pair}: " for pair in pairs_in(message)] if overturned[1:] else [""]
            why = " ".join(name + each for name, each in zip(names, overturned, strict=True) if each)
            return Refusal(why, "Apply mine", {"seen": last, "held": True})
    elif sent.kind == EventKind.UNDO:
        if sent.undoes not in known:
            # What it takes back was refused, and the browser now drops both.
            return None
        fields["detail"]["undoes"] = sent.undoes
    elif sent.kind == EventKind.PLANNING:
        fields["detail"]["changes"] = {} if sent.diversity is None else {"diversity": sent.diversity}
    if state.finished:
        if sent.reopens != last:
            why = f"{state.selection.name} was finished before it arrived."
            return Refusal(why, "Reopen and apply", {"reopens": last, "held": True})
        writer.reopen()
    writer.add(sent.kind, **fields)
    known.add(sent.id)
    return None
