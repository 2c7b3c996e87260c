"""Queries on programmes."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any
from uuid import uuid4

from sqlalchemy import Connection, func, select, update

from storage.queries.bulk import insert_row
from storage.schema.germplasm import cohorts, imports, programmes
from storage.schema.selections import events, selections


@dataclass(frozen=True)
class Programme:
    id: int
    name: str
    simulated: bool

    @property
    def label(self) -> str:
        return f"{self.name} (simulated)" if self.simulated else self.name


def list_programmes(connection: Connection) -> list[Programme]:
    query = select(programmes.c.id, programmes.c.name, programmes.c.simulated).order_by(programmes.c.id)
    return [Programme(*row) for row in connection.execute(query)]


def last_used(connection: Connection) -> dict[int, datetime]:
    """For each programme that has any, the time of its latest import or event."""
    imported = select(imports.c.programme_id, func.max(imports.c.made_at)).group_by(imports.c.programme_id)
    decided = select(cohorts.c.programme_id, func.max(events.c.made_at)).select_from(
        events.join(selections).join(cohorts)
    )
    times = [*connection.execute(imported), *connection.execute(decided.group_by(cohorts.c.programme_id))]
    return dict(sorted(map(tuple, times), key=lambda row: row[1]))


def add_programme(connection: Connection, name: str, *, simulated: bool = False) -> Programme:
    new = insert_row(
        connection, programmes, name=name, simulated=simulated, settings={}, revision=uuid4().hex
    )
    return Programme(new, name, simulated)


def revision(connection: Connection, programme_id: int) -> str:
    """A token that changes with the programme's data, but not with its selections' logs."""
    return str(connection.scalar(select(programmes.c.revision).where(programmes.c.id == programme_id)))


def revisions(connection: Connection) -> set[str]:
    return set(connection.scalars(select(programmes.c.revision)))


def touch(connection: Connection, programme_id: int) -> None:
    """Replace the revision, so that every process drops what it has cached."""
    connection.execute(update(programmes).where(programmes.c.id == programme_id).values(revision=uuid4().hex))


def data_version(connection: Connection, programme_id: int) -> int:
    """The id of the programme's latest import, or 0."""
    return (
        connection.scalar(select(func.max(imports.c.id)).where(imports.c.programme_id == programme_id)) or 0
    )


def read_settings(connection: Connection, programme_id: int) -> dict[str, Any]:
    query = select(programmes.c.settings).where(programmes.c.id == programme_id)
    return dict(connection.execute(query).scalar_one())


def change_settings(connection: Connection, programme_id: int, **changes: Any) -> None:
    settings = read_settings(connection, programme_id) | changes
    connection.execute(update(programmes).where(programmes.c.id == programme_id).values(settings=settings))
