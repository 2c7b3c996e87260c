"""Queries on the addresses of breeding databases, and on the lists that were sent to them."""

from datetime import datetime
from typing import NamedTuple

from sqlalchemy import ColumnElement, Connection, delete, insert, select

from storage.database import now
from storage.schema.servers import pushes, servers


class PushRecord(NamedTuple):
    outside_id: str | None
    """None while it is not known whether the list arrived."""
    made_by: str
    made_at: datetime


def list_addresses(connection: Connection) -> list[str]:
    return list(connection.scalars(select(servers.c.address).order_by(servers.c.address)))


def add_address(connection: Connection, address: str) -> None:
    delete_address(connection, address)
    connection.execute(insert(servers).values(address=address))


def delete_address(connection: Connection, address: str) -> None:
    connection.execute(delete(servers).where(servers.c.address == address))


def read_push(connection: Connection, programme_id: int, address: str, name: str) -> PushRecord | None:
    query = select(*pushes.c["outside_id", "made_by", "made_at"]).where(_is(programme_id, address, name))
    return next(map(PushRecord._make, connection.execute(query).all()), None)


def save_push(
    connection: Connection, programme_id: int, address: str, name: str, by: str, outside_id: str | None = None
) -> None:
    delete_push(connection, programme_id, address, name)
    said = {"address": address, "name": name, "outside_id": outside_id, "made_by": by, "made_at": now()}
    connection.execute(insert(pushes).values(programme_id=programme_id, **said))


def delete_push(connection: Connection, programme_id: int, address: str, name: str) -> None:
    connection.execute(delete(pushes).where(_is(programme_id, address, name)))


def _is(programme_id: int, address: str, name: str) -> ColumnElement[bool]:
    return (pushes.c.programme_id == programme_id) & (pushes.c.address == address) & (pushes.c.name == name)
