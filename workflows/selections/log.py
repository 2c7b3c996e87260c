"""Starting a selection, reading it, and every step that is added to its log."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import datetime
from functools import cached_property
from typing import Any

from recommender.errors import UserError
from storage.database import Connection, now
from storage.queries import programmes, selections
from storage.queries.cohort_data import CohortData
from storage.queries.cohorts import CohortInfo
from storage.queries.selections import Decision, Destination, Event, EventKind, Selection, Subject, Verdict
from workflows.catalogue.cohorts import load_cohort
from workflows.core.cache import cache
from workflows.core.workspace import Workspace
from workflows.selections.faults import trait_ids
from workflows.selections.merit import about_merit
from workflows.selections.settings import Settings
from workflows.selections.state import State, fold

LONGEST_TEXT = 10_000
LONGEST_NAME = 300
# PostgreSQL holds no NUL, and UTF-8 no half of a surrogate pair. Either would fail a whole outbox.
_UNSTORABLE = re.compile(r"[\x00\ud800-\udfff]")


def list_selections(
    workspace: Workspace, cohort_id: int | None = None, subject: str | None = Subject.LINES
) -> list[Selection]:
    """Oldest first. A cross plan is among them only if its subject, or None, is asked for."""
    with workspace.read() as connection:
        known = selections.list_selections(connection, workspace.programme.id, subject)
    return [selection for selection in known if cohort_id in (None, selection.cohort_id)]


def last_worked_on(workspace: Workspace) -> Selection | None:
    with workspace.read() as connection:
        return selections.last_worked_on(connection, workspace.programme.id)


def start(
    workspace: Workspace, cohort: CohortInfo, settings: Settings | None = None, name: str = ""
) -> Selection:
    """A new selection for the workspace's user."""
    with workspace.write() as connection:
        settings = settings or Settings.usual(cohort.candidates)
        return begin(workspace, connection, cohort, settings, name).state.selection


def begin(
    workspace: Workspace,
    connection: Connection,
    cohort: CohortInfo,
    settings: Settings,
    name: str = "",
    *,
    own: bool = True,
) -> "Writer":
    """`start` as part of a larger action. With `own` false, the selection is the programme's."""
    if not cohort.candidates:
        raise UserError(f"Cohort {cohort.name} has only checks. Import its candidates first.")
    known = lock_cohort(workspace, connection, cohort.id)
    name = name.strip() or selections.free_name(connection, cohort.id, "Selection", len(known) + 1)
    breeder = workspace.user if own else None
    selection = selections.add_selection(connection, cohort.id, checked_name(name, known), breeder)
    writer = Writer(workspace, connection, selection.id)
    writer.add(EventKind.SETTINGS, detail=settings.to_json())
    return writer


def lock_cohort(
    workspace: Workspace, connection: Connection, cohort_id: int, subject: str = Subject.LINES
) -> list[Selection]:
    """The cohort's selections, oldest first. Nobody else adds, renames or deletes one until the commit."""
    if not selections.lock_cohort(connection, workspace.programme.id, cohort_id):
        raise UserError("That cohort has been removed. Choose another.")
    known = selections.list_selections(connection, workspace.programme.id, subject)
    return [selection for selection in known if selection.cohort_id == cohort_id]


def checked_name(name: str, others: Iterable[Selection]) -> str:
    name = name.strip()
    if not 0 < len(name) <= LONGEST_NAME or _UNSTORABLE.search(name):
        raise UserError(f"A selection's name has 1 to {LONGEST_NAME} characters.")
    for other in others:
        if other.name.casefold() == name.casefold():
            owner = other.breeder or "The programme"
            raise UserError(
                f"{owner} already has a selection named {other.name} on this cohort. Choose another name."
            )
    return name


def load(workspace: Workspace, selection_id: int) -> State:
    with workspace.read() as connection:
        revision, state = _read(workspace, connection, selection_id)
    slot = (State, workspace.place, selection_id)
    return state if cache.get(slot, revision) is state else cache.put(slot, state, revision)


def _read(
    workspace: Workspace, connection: Connection, selection_id: int, *, lock: bool = False
) -> tuple[str, State]:
    selection = selections.find_selection(connection, workspace.programme.id, selection_id, lock=lock)
    if selection is None:
        raise UserError("That selection has been removed. Choose another.")
    revision = programmes.revision(connection, workspace.programme.id)
    known: State | None = cache.get((State, workspace.place, selection_id), revision)
    events = selections.read_events(
        connection, selection_id, known.position if known else 0, selection.subject
    )
    if known and not events and known.selection == selection:
        return revision, known
    return revision, fold(selection, events, known)


class Writer:
    """Adds to one selection's log inside a transaction, while other writers to it wait."""

    def __init__(self, workspace: Workspace, connection: Connection, selection_id: int) -> None:
        self._workspace = workspace
        self._connection = connection
        self.state = _read(workspace, connection, selection_id, lock=True)[1]
        self.data_version = programmes.data_version(connection, workspace.programme.id)

    def add(self, kind: EventKind, **fields: Any) -> Event:
        """`fields` are those of `Event`."""
        state = self.state
        if state.finished and kind != EventKind.REOPEN:
            raise UserError(f"{state.selection.name} is finished. Reopen it to change it.")
        fields = {"data_version": self.data_version, "round": state.rounds.number} | fields
        fields["marks"] = tuple(map(self.completed, fields.get("marks", ())))
        event = Event(kind, self._workspace.user, **fields)
        event = replace(event, id=self._append(event))
        self.state = fold(state.selection, [event], state)
        return event

    def _append(self, event: Event) -> int:
        selection = self.state.selection
        return selections.append(self._connection, selection.id, event, selection.subject)

    def finish(self) -> None:
        self.add(EventKind.FINISH)
        self._set_finished(now())

    def reopen(self) -> None:
        if self.state.finished:
            self.add(EventKind.REOPEN)
            self._set_finished(None)

    def _set_finished(self, at: datetime | None) -> None:
        selections.set_finished(self._connection, self.state.selection.id, at)
        self.state = replace(self.state, selection=replace(self.state.selection, finished_at=at))

    def completed(self, mark: Decision) -> Decision:
        """The mark as it is stored: with whether its reason is about merit, and without a stale reason."""
        if mark.merit is not None:
            return mark
        now = self.state.of(mark.entry_id)
        repeated = mark.reason in (None, now.reason)
        against = now.verdict in (Verdict.REJECT, Verdict.HOLD) or not now.merit
        if now.reason and repeated and against and mark.verdict == Verdict.ACCEPT != now.verdict:
            return mark._replace(reason="")
        if not mark.reason:
            return mark
        return mark._replace(merit=now.merit if repeated else about_merit(mark.reason, self._trait_names))

    @cached_property
    def _trait_names(self) -> list[str]:
        return list(trait_ids(self._connection, self._workspace.programme.id))


@contextmanager
def writing(workspace: Workspace, selection_id: int) -> Iterator[Writer]:
    with workspace.write() as connection:
        yield Writer(workspace, connection, selection_id)


def checked(cohort: CohortData, marks: Iterable[Decision]) -> tuple[Decision, ...]:
    """The marks, one a line, once it is sure that they can be recorded."""
    by_entry = {mark.entry_id: mark for mark in marks}
    for mark in by_entry.values():
        row = cohort.row_of.get(mark.entry_id)
        if row is None:
            raise UserError(f"That line is no longer in cohort {cohort.info.name}.")
        if cohort.is_check[row]:
            raise UserError(f"{cohort.names[row]} is a check, and checks are never candidates.")
        if mark.verdict is not None and mark.verdict not in list(Verdict):
            raise UserError(f"A decision is accept, reject or hold, not {mark.verdict}.")
        if mark.destination is not None and mark.destination not in list(Destination):
            raise UserError(f"A destination is advance, retest or parent, not {mark.destination}.")
        if mark.destination and mark.verdict not in (None, Verdict.ACCEPT):
            raise UserError(
                f"Only an accepted line has a destination. Accept {cohort.names[row]}, or give none."
            )
        if mark.merit is not None and not mark.reason:
            raise UserError("Give the reason as well, and not only whether it is about merit.")
        check_words(mark, cohort.names[row])
    return tuple(by_entry.values())


def check_words(mark: Decision, name: str) -> None:
    """`name` is that of the line or cross."""
    written = "".join(filter(None, (mark.reason, mark.note, *(mark.tags or ()))))
    if _UNSTORABLE.search(written):
        raise UserError(f"The note on {name} holds a broken character. Type it again.")
    if len(written) > LONGEST_TEXT:
        raise UserError(f"The note on {name} is over {LONGEST_TEXT:,} characters. Shorten it.")


def mark(workspace: Workspace, selection: Selection, marks: Iterable[Decision]) -> Event:
    """Record decisions, reasons, notes or tags for any number of lines, as one step to undo."""
    marks = checked(load_cohort(workspace, selection.cohort_id), marks)
    if not marks:
        raise UserError("No line was chosen.")
    with writing(workspace, selection.id) as writer:
        return writer.add(EventKind.MARK, marks=marks)


def undo(workspace: Workspace, selection: Selection, step_uid: str | None = None) -> Event:
    """Take back the step named, or else the user's last one, and return it."""
    with writing(workspace, selection.id) as writer:
        steps = writer.state.steps if step_uid else writer.state.own_steps(workspace.user)
        for step in (step.event for step in reversed(steps)):
            if step_uid in (None, step.uid):
                writer.add(EventKind.UNDO, detail={"undoes": step.uid})
                return step
    raise UserError("There is nothing to undo.")


def retrain(workspace: Workspace, selection: Selection) -> None:
    """End the round now."""
    with writing(workspace, selection.id) as writer:
        writer.add(EventKind.REFIT)


def change_settings(workspace: Workspace, selection: Selection, **changes: Any) -> None:
    """`changes` are fields of `Settings`; the others stay."""
    with writing(workspace, selection.id) as writer:
        settings = replace(writer.state.settings, **changes)
        if settings != writer.state.settings:
            writer.add(EventKind.SETTINGS, detail=settings.to_json())


def rename_trait(
    workspace: Workspace, connection: Connection, old: str, new: str, cohort_id: int | None = None
) -> None:
    """Keep the selections' limits and weights on a trait that is given another name, in one cohort or all."""
    every = selections.list_selections(connection, workspace.programme.id)
    for selection in (each for each in every if cohort_id in (None, each.cohort_id)):
        writer = Writer(workspace, connection, selection.id)
        before = writer.state.settings
        after = before.with_trait_renamed(old, new)
        if after != before:
            # Not through the writer, which would refuse a finished selection.
            fields = workspace.user, writer.data_version, writer.state.rounds.number, after.to_json()
            selections.append(connection, selection.id, Event(EventKind.SETTINGS, *fields))


def finish(workspace: Workspace, selection: Selection) -> None:
    """Close the selection, which makes its decisions history for later cohorts."""
    with writing(workspace, selection.id) as writer:
        writer.finish()


def reopen(workspace: Workspace, selection: Selection) -> None:
    with writing(workspace, selection.id) as writer:
        writer.reopen()
