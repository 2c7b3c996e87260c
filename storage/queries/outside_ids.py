"""Queries on the ids by which other systems know a programme's lines, traits, trials and plots."""

from collections.abc import Mapping
from typing import Any, Literal, NamedTuple

from sqlalchemy import Connection, Select, select

from storage.queries.bulk import insert_columns
from storage.schema.germplasm import imports
from storage.schema.germplasm import lines as line_table
from storage.schema.names import listings
from storage.schema.plots import outside_ids, plot_listings, plots, trial_listings
from storage.schema.traits import trait_listings

Identified = Literal["line", "trait", "trial", "plot"]


class OutsideLine(NamedTuple):
    line: str
    name: str
    """As the source spells it."""
    outside_id: str


def read_outside_lines(connection: Connection, programme_id: int, source: str) -> list[OutsideLine]:
    """Oldest first."""
    query = select(line_table.c.name, listings.c.name, outside_ids.c.outside_id)
    query = query.select_from(outside_ids.join(listings).join(line_table)).order_by(outside_ids.c.id)
    found = connection.execute(
        query.where(line_table.c.programme_id == programme_id, outside_ids.c.source == source)
    )
    return list(map(OutsideLine._make, found))


def add_outside_ids(
    connection: Connection, import_id: int, source: str, lines: Mapping[int, str], traits: Mapping[int, str]
) -> None:
    """`lines` and `traits` are by the ids of their listings."""
    for column, ids in (("listing_id", lines), ("trait_listing_id", traits)):
        columns: dict[str, list[Any]] = {column: list(ids), "outside_id": list(ids.values())}
        insert_columns(connection, outside_ids, import_id=import_id, source=[source] * len(ids), **columns)


def read_outside_ids(
    connection: Connection, programme_id: int, source: str, of: Identified
) -> dict[int, str]:
    """The source's id by our own. Where imports disagree, the latest stands."""
    query: Select[Any]
    if of in ("line", "trait"):
        said, ours = outside_ids, listings.c.line_id if of == "line" else trait_listings.c.trait_id
        query = select(ours, said.c.outside_id).join_from(said, ours.table)
    else:
        said, ours = trial_listings, plots.c.id if of == "plot" else plots.c.trial_id
        theirs = (plot_listings if of == "plot" else said).c.outside_id
        query = (
            select(ours, theirs).select_from(said.join(plot_listings).join(plots)).where(theirs.is_not(None))
        )
    programme = said.c.import_id.in_(select(imports.c.id).where(imports.c.programme_id == programme_id))
    found = connection.execute(query.where(programme, said.c.source == source).order_by(said.c.import_id))
    return {row[0]: row[1] for row in found}
