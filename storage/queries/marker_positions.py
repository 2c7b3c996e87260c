"""Storing and reading where maps and marker files place their markers."""

from typing import NamedTuple

from sqlalchemy import Connection, insert, select

from storage.formats.contents import Positions
from storage.schema.germplasm import imports
from storage.schema.markers import marker_positions, panels


class PlacedMarkers(NamedTuple):
    is_map: bool
    """Otherwise the positions came with calls."""
    markers: list[str]
    positions: Positions


def add_positions(connection: Connection, import_id: int, markers: list[str], positions: Positions) -> None:
    row = {"import_id": import_id, "markers": markers, **vars(positions)}
    connection.execute(insert(marker_positions), row)


def read_positions(connection: Connection, programme_id: int) -> list[PlacedMarkers]:
    """By import, oldest first."""
    columns = marker_positions.c["markers", "chromosomes", "centimorgans", "base_pairs"]
    query = select(panels.c.import_id.is_(None), *columns).select_from(
        marker_positions.join(imports).outerjoin(panels)
    )
    query = query.where(imports.c.programme_id == programme_id).order_by(imports.c.id)
    return [
        PlacedMarkers(bool(is_map), markers, Positions(*lists))
        for is_map, markers, *lists in connection.execute(query)
    ]
