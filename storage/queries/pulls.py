"""Queries on what was pulled from breeding databases. A later pull replaces what earlier ones said.

What was replaced stays stored and is passed over, so removing the later pull brings it back.
"""

from collections.abc import Mapping
from datetime import datetime
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, Select, exists, select

from storage.queries.bulk import insert_columns
from storage.schema.germplasm import imports
from storage.schema.names import listings
from storage.schema.plots import trial_listings
from storage.schema.servers import pulls


class PulledPart(NamedTuple):
    """A study or a marker set, as it was last pulled."""

    import_id: int
    kind: str
    """Of the import: plots or markers."""
    address: str
    outside_id: str
    digest: str
    answers: dict[str, Any]
    made_at: datetime


def add_pull(
    connection: Connection, import_id: int, address: str, digests: Mapping[str, str], answers: dict[str, Any]
) -> None:
    """`digests` are by the server's ids."""
    same: dict[str, list[Any]] = {"address": [address] * len(digests), "answers": [answers] * len(digests)}
    insert_columns(
        connection, pulls, import_id=import_id, outside_id=list(digests), digest=[*digests.values()], **same
    )


def read_pulls(connection: Connection, programme_id: int) -> list[PulledPart]:
    """Those that stand, oldest first."""
    said = pulls.c["address", "outside_id", "digest", "answers"]
    query = select(imports.c.id, imports.c.kind, *said, imports.c.made_at).join_from(pulls, imports)
    query = query.where(imports.c.programme_id == programme_id).order_by(imports.c.id, pulls.c.outside_id)
    parts = map(PulledPart._make, connection.execute(query))
    latest = {(each.kind, each.address, each.outside_id): each for each in parts}
    return sorted(latest.values(), key=lambda each: each.import_id)


def replaced_imports(programme_id: int) -> Select[Any]:
    """The ids of those of which a later pull has replaced some part. A pull of markers has only one."""
    own, later, later_import = imports.alias(), pulls.alias(), imports.alias()
    again = exists().where(
        later.c.import_id == later_import.c.id,
        later_import.c.programme_id == programme_id,
        later_import.c.id > own.c.id,
        later_import.c.kind == own.c.kind,
        later.c.address == pulls.c.address,
        later.c.outside_id == pulls.c.outside_id,
    )
    query = select(pulls.c.import_id).join(own, own.c.id == pulls.c.import_id)
    return query.where(own.c.programme_id == programme_id, again)


def replaced_trial_listings(programme_id: int) -> Select[Any]:
    """The ids of the studies' listings that a later pull has replaced."""
    said = trial_listings.alias()
    of_part = (said.c.import_id == pulls.c.import_id) & (said.c.outside_id == pulls.c.outside_id)
    return replaced_imports(programme_id).join(said, of_part).with_only_columns(said.c.id)


def is_replaced_listing() -> ColumnElement[bool]:
    """Whether a later pull of one of the same studies lists the line again, for the same year."""
    own, later, again = pulls.alias(), pulls.alias(), listings.alias()
    return listings.c.import_id.in_(select(pulls.c.import_id)) & exists().where(
        again.c.line_id == listings.c.line_id,
        again.c.import_id > listings.c.import_id,
        again.c.year.is_not_distinct_from(listings.c.year),
        exists()
        .where(
            own.c.import_id == listings.c.import_id,
            later.c.import_id == again.c.import_id,
            later.c.address == own.c.address,
            later.c.outside_id == own.c.outside_id,
        )
        .correlate(listings, again),
    )
