"""Queries on selections and their logs."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from datetime import datetime
from enum import StrEnum
from itertools import chain, count
from typing import Any, NamedTuple
from uuid import uuid4

import numpy as np
from sqlalchemy import Connection, Select, Table, delete, func, insert, null, select, update

from recommender.arrays import Floats
from storage.database import now, rehearsal_of
from storage.queries.bulk import insert_columns, insert_row
from storage.schema.crosses import cross_marks
from storage.schema.germplasm import cohorts, entries
from storage.schema.selections import events, issued_plot_ids, marks, rankings, selections


class Subject(StrEnum):
    """What a log decides on."""

    LINES = "lines"
    CROSSES = "crosses"


class Verdict(StrEnum):
    ACCEPT = "accept"
    REJECT = "reject"
    HOLD = "hold"


class Destination(StrEnum):
    """Where an accepted line goes."""

    ADVANCE = "advance"
    """To the next stage."""
    RETEST = "retest"
    """To the same stage in the next year."""
    PARENT = "parent"
    """To the crossing block, and no further trial."""


class EventKind(StrEnum):
    MARK = "mark"
    """Decisions, reasons, notes or tags for one line or many: one step to undo."""
    UNDO = "undo"
    REFIT = "refit"
    SETTINGS = "settings"
    FINISH = "finish"
    REOPEN = "reopen"
    MEETING = "meeting"
    """Names the selections that a meeting joins."""
    PLANNING = "planning"
    """A cross plan's settings."""


class Decision(NamedTuple):
    """What an event says of one line. None leaves that part as it was."""

    entry_id: int
    """In a cross plan, the id of the cross."""
    verdict: str | None = None
    """Empty to leave the line undecided again."""
    reason: str | None = None
    note: str | None = None
    tags: list[str] | None = None
    shown_index: float | None = None
    destination: str | None = None
    merit: bool | None = None
    """Whether `reason` is about merit. Where it is not given, the log's writer judges by the words."""


@dataclass(frozen=True, slots=True)
class Event:
    kind: str
    made_by: str
    data_version: int
    round: int = 0
    detail: dict[str, Any] = field(default_factory=dict)
    marks: tuple[Decision, ...] = ()
    uid: str = field(default_factory=lambda: uuid4().hex)
    made_at: datetime = field(default_factory=now)
    id: int = 0
    """Its place in the log, once stored."""

    @property
    def imported(self) -> bool:
        """Whatever is done in the app is done in a round."""
        return not self.round


@dataclass(frozen=True)
class Selection:
    id: int
    uid: str
    cohort_id: int
    name: str
    breeder: str | None
    """None where the selection is the programme's: imported, or settled in a meeting."""
    import_id: int | None
    started_at: datetime
    finished_at: datetime | None
    first_uid: str | None = None
    subject: str = Subject.LINES

    @property
    def lasting_uid(self) -> str:
        """The same in every database that the programme is moved to."""
        return self.first_uid or self.uid


_EVENT_COLUMNS = ("kind", "made_by", "data_version", "round", "detail", "uid", "made_at")
_MARKED = {Subject.LINES: marks.c.entry_id, Subject.CROSSES: cross_marks.c.cross_id}
"""The column that holds a decision's `entry_id`. Its table has the other fields that apply."""


def list_selections(
    connection: Connection, programme_id: int, subject: str | None = Subject.LINES
) -> list[Selection]:
    """The programme's selections on that subject, or on any, oldest first."""
    query = select(selections).join(cohorts).where(cohorts.c.programme_id == programme_id)
    query = query.where(selections.c.subject == subject) if subject else query
    return [Selection(*row) for row in connection.execute(query.order_by(selections.c.id))]


def last_worked_on(connection: Connection, programme_id: int) -> Selection | None:
    """The selection of lines with the latest event, imported ones aside."""
    latest = select(func.max(events.c.id)).where(events.c.selection_id == selections.c.id).scalar_subquery()
    query = select(selections).join(cohorts).where(cohorts.c.programme_id == programme_id)
    query = query.where(selections.c.import_id.is_(None), selections.c.subject == Subject.LINES)
    row = connection.execute(query.order_by(latest.desc())).first()
    return Selection(*row) if row else None


def find_selection(
    connection: Connection, programme_id: int, selection_id: int, *, lock: bool = False
) -> Selection | None:
    """With `lock`, other writers to this selection wait until the transaction ends."""
    query = select(selections).join(cohorts)
    query = query.where(cohorts.c.programme_id == programme_id, selections.c.id == selection_id)
    row = connection.execute(_locking(connection, query, selections) if lock else query).one_or_none()
    return Selection(*row) if row else None


def lock_cohort(connection: Connection, programme_id: int, cohort_id: int) -> bool:
    """Others who ask for this lock wait until the transaction ends. False if there is no such cohort."""
    query = select(cohorts.c.id).where(cohorts.c.programme_id == programme_id, cohorts.c.id == cohort_id)
    return connection.scalar(_locking(connection, query, cohorts)) is not None


def _locking(
    connection: Connection, query: Select[*tuple[Any, ...]], table: Table
) -> Select[*tuple[Any, ...]]:
    """A rehearsal takes no lock, and the rows that it adds do not stand in the way of this one."""
    return query.with_for_update(of=table, key_share=True) if rehearsal_of(connection) is None else query


def free_name(connection: Connection, cohort_id: int, stem: str, first_number: int | None = None) -> str:
    """A name that is new to the cohort: the stem alone, or with a number from the one given."""
    names = connection.scalars(select(selections.c.name).where(selections.c.cohort_id == cohort_id))
    taken = {name.casefold() for name in names}
    numbered = (f"{stem} {number}" for number in count(first_number or 2))
    return next(name for name in chain([stem] * (not first_number), numbered) if name.casefold() not in taken)


def imported_selection(connection: Connection, cohort_id: int) -> Selection | None:
    query = select(selections).where(selections.c.cohort_id == cohort_id, selections.c.import_id.is_not(None))
    row = connection.execute(query).first()
    return Selection(*row) if row else None


def add_selection(
    connection: Connection,
    cohort_id: int,
    name: str,
    breeder: str | None,
    import_id: int | None = None,
    subject: str = Subject.LINES,
) -> Selection:
    selection_id = insert_row(
        connection,
        selections,
        uid=uuid4().hex,
        cohort_id=cohort_id,
        name=name,
        breeder=breeder,
        import_id=import_id,
        started_at=now(),
        subject=subject,
    )
    return Selection(*connection.execute(select(selections).where(selections.c.id == selection_id)).one())


def delete_selection(connection: Connection, selection_id: int) -> None:
    """With its log."""
    connection.execute(delete(selections).where(selections.c.id == selection_id))


def put_back(connection: Connection, selection: Selection) -> None:
    """A deleted selection under its old id, with an empty log."""
    connection.execute(insert(selections).values(asdict(selection)))


def set_name(connection: Connection, selection_id: int, name: str) -> None:
    connection.execute(update(selections).where(selections.c.id == selection_id).values(name=name))


def set_finished(connection: Connection, selection_id: int, at: datetime | None) -> None:
    connection.execute(update(selections).where(selections.c.id == selection_id).values(finished_at=at))


def add_imported_selection(
    connection: Connection, cohort_id: int, import_id: int, made_by: str, decisions: Iterable[Decision]
) -> Selection:
    """Store a file's decisions as a finished selection that belongs to the programme."""
    name = free_name(connection, cohort_id, "Imported decisions")
    selection = add_selection(connection, cohort_id, name, None, import_id)
    append(connection, selection.id, Event(EventKind.MARK, made_by, import_id, marks=tuple(decisions)))
    set_finished(connection, selection.id, selection.started_at)
    return selection


def append(connection: Connection, selection_id: int, event: Event, subject: str = Subject.LINES) -> int:
    """Add an event to the log and return its id."""
    values = {name: getattr(event, name) for name in _EVENT_COLUMNS}
    event_id = insert_row(connection, events, selection_id=selection_id, **values)
    if event.marks:
        marked = _MARKED[Subject(subject)]
        names = (marked.name, *Decision._fields[1:])
        said = zip(names, map(list, zip(*event.marks, strict=True)), strict=True)
        columns = {name: values for name, values in said if name in marked.table.c}
        insert_columns(connection, marked.table, event_id=event_id, **columns)
    return event_id


def read_events(
    connection: Connection, selection_id: int, after: int = 0, subject: str = Subject.LINES
) -> list[Event]:
    """The log in order, from just after the event with id `after`."""
    wanted = (events.c.selection_id == selection_id, events.c.id > after)
    rows = connection.execute(
        select(*events.c[*_EVENT_COLUMNS, "id"]).where(*wanted).order_by(events.c.id)
    ).all()
    if not rows:
        return []
    marked = _MARKED[Subject(subject)]
    fields = (marked.table.c.get(name, null()) for name in Decision._fields[1:])
    said = select(events.c.id, marked, *fields).join_from(marked.table, events)
    said = said.where(*wanted, events.c.id <= rows[-1].id)
    by_event = defaultdict(list)
    for row in connection.execute(said.order_by(events.c.id, marked)).all():
        by_event[row[0]].append(Decision._make(row[1:]))
    return [Event(**row._mapping, marks=tuple(by_event[row.id])) for row in rows]


def check_entries(connection: Connection, programme_id: int) -> set[int]:
    query = (
        select(entries.c.id).join(cohorts).where(cohorts.c.programme_id == programme_id, entries.c.is_check)
    )
    return set(connection.scalars(query))


def read_plot_ids(connection: Connection, selection_id: int) -> dict[int, str]:
    """By entry id."""
    query = select(*issued_plot_ids.c["entry_id", "plot_id"])
    return dict(connection.execute(query.where(issued_plot_ids.c.selection_id == selection_id)).all())


def read_ranking(connection: Connection, selection_id: int, fingerprint: str) -> Floats | None:
    """The cached breeder index, if it was made from the state that `fingerprint` names."""
    wanted = (rankings.c.selection_id == selection_id, rankings.c.fingerprint == fingerprint)
    stored = connection.scalar(select(rankings.c.breeder_index).where(*wanted))
    return None if stored is None else np.frombuffer(stored, dtype="<f8")


def write_ranking(connection: Connection, selection_id: int, fingerprint: str, index: Floats) -> None:
    connection.execute(delete(rankings).where(rankings.c.selection_id == selection_id))
    stored = index.astype("<f8").tobytes()
    connection.execute(
        insert(rankings).values(selection_id=selection_id, fingerprint=fingerprint, breeder_index=stored)
    )
