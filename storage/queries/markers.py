"""Storing and reading marker panels."""

import zlib
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from sqlalchemy import Connection, bindparam, exists, func, insert, select, update

from recommender.arrays import Calls, Ints
from recommender.genomics.alleles import Markers
from recommender.genomics.filters import line_quality
from storage.database import rehearsal_of
from storage.formats.contents import Genotypes
from storage.queries.bulk import insert_columns, plain_rows
from storage.queries.pulls import replaced_imports
from storage.schema.germplasm import entries, imports, lines
from storage.schema.markers import call_blocks, panels, samples
from storage.schema.names import listings

BLOCK_BYTES = 4_000_000
"""Before compression: small enough to read one cohort out of a large panel, and for any driver."""
_PACKERS = 2


@dataclass(frozen=True)
class PanelInfo:
    import_id: int
    file_name: str
    ploidy: int
    marker_count: int
    year: int | None
    """Where the breeder gave it."""


class Sample(NamedTuple):
    import_id: int
    position: int
    name: str
    line_id: int
    call_rate: float
    heterozygosity: float | None
    same_as: str | None
    """The line that the breeder said it is."""
    line: str


def add_panel(
    connection: Connection, import_id: int, genotypes: Genotypes, line_ids: Sequence[int], year: int | None
) -> None:
    count = len(genotypes.markers)
    connection.execute(
        insert(panels).values(
            import_id=import_id,
            ploidy=genotypes.ploidy,
            marker_count=count,
            year=year,
            markers=genotypes.markers,
            counted=genotypes.counted or [""] * count,
            other=genotypes.other or [""] * count,
        )
    )
    call_rates, heterozygosities = line_quality(genotypes.calls)
    insert_columns(
        connection,
        samples,
        import_id=import_id,
        position=list(range(len(line_ids))),
        name=genotypes.lines,
        line_id=list(line_ids),
        call_rate=call_rates.tolist(),
        heterozygosity=[None] * len(line_ids) if genotypes.het_share is None else heterozygosities.tolist(),
    )
    if (held := rehearsal_of(connection)) is not None:
        held[call_blocks, import_id] = genotypes.calls
        return
    step = max(BLOCK_BYTES // count, 1)
    starts = range(0, len(line_ids), step)
    with ThreadPoolExecutor(_PACKERS) as pool:
        packed = pool.map(lambda at: zlib.compress(genotypes.calls[at : at + step].tobytes(), 1), starts)
        for start, calls in zip(starts, packed, strict=True):
            stop = min(start + step, len(line_ids))
            connection.execute(
                insert(call_blocks).values(import_id=import_id, start=start, stop=stop, calls=calls)
            )


def list_panels(connection: Connection, programme_id: int) -> list[PanelInfo]:
    """Oldest first, without those that a later pull has replaced."""
    query = select(imports.c.id, imports.c.file_name, *panels.c["ploidy", "marker_count", "year"])
    query = query.join_from(panels, imports).where(imports.c.programme_id == programme_id)
    query = query.where(imports.c.id.not_in(replaced_imports(programme_id)))
    return [PanelInfo(*row) for row in connection.execute(query.order_by(imports.c.id))]


def read_samples(connection: Connection, import_id: int) -> list[Sample]:
    """In the file's order."""
    query = select(samples, lines.c.name).join_from(samples, lines).where(samples.c.import_id == import_id)
    return list(map(Sample._make, plain_rows(connection, query.order_by(samples.c.position))))


def read_markers(connection: Connection, import_id: int) -> Markers:
    query = select(*panels.c["markers", "counted", "other"]).where(panels.c.import_id == import_id)
    return Markers(*connection.execute(query).one())


def read_calls(connection: Connection, panel: PanelInfo, positions: Ints) -> Calls:
    """The calls of the samples at these positions. Only the blocks that hold them are fetched."""
    held: Calls | None = (rehearsal_of(connection) or {}).get((call_blocks, panel.import_id))
    if held is not None:
        return held if np.array_equal(positions, np.arange(len(held))) else held[positions]
    calls = np.empty((len(positions), panel.marker_count), dtype=np.uint8)
    of_panel = call_blocks.c.import_id == panel.import_id
    for start, stop in connection.execute(select(*call_blocks.c["start", "stop"]).where(of_panel)).all():
        inside = (positions >= start) & (positions < stop)
        if inside.any():
            query = select(call_blocks.c.calls).where(of_panel, call_blocks.c.start == start)
            block = np.frombuffer(zlib.decompress(connection.execute(query).scalar_one()), dtype=np.uint8)
            calls[inside] = block.reshape(stop - start, -1)[positions[inside] - start]
    return calls


def genotyped_lines(connection: Connection, programme_id: int) -> dict[int, str]:
    """The id and name of every line with a sample, whether or not it is in a cohort."""
    query = select(*lines.c["id", "name"]).where(lines.c.programme_id == programme_id)
    standing = select(samples.c.line_id).where(samples.c.import_id.not_in(replaced_imports(programme_id)))
    query = query.where(lines.c.id.in_(standing))
    return dict(plain_rows(connection, query))


def count_genotyped(connection: Connection, programme_id: int, import_id: int) -> int:
    """How many of the lines that a table names have a sample."""
    standing = samples.c.import_id.not_in(replaced_imports(programme_id))
    sampled = exists().where(samples.c.line_id == listings.c.line_id, standing)
    query = select(func.count(listings.c.line_id.distinct())).where(
        listings.c.import_id == import_id, sampled
    )
    return connection.execute(query).scalar_one()


def panels_with_other_names(connection: Connection, programme_id: int) -> set[int]:
    """Those with a sample that does not simply bear the name of a line in a table."""
    listed = exists().where(listings.c.line_id == samples.c.line_id)
    other = (samples.c.name != lines.c.name) | samples.c.same_as.is_not(None) | ~listed
    query = select(samples.c.import_id).join(lines).where(lines.c.programme_id == programme_id, other)
    return set(connection.scalars(query.distinct()))


def lines_on_panels(connection: Connection, programme_id: int) -> dict[PanelInfo, set[int]]:
    """Oldest first."""
    held = {panel: set[int]() for panel in list_panels(connection, programme_id)}
    by_import = {panel.import_id: own for panel, own in held.items()}
    query = select(*samples.c["import_id", "line_id"]).where(samples.c.import_id.in_(by_import))
    for import_id, line_id in plain_rows(connection, query):
        by_import[import_id].add(line_id)
    return held


def cohorts_on_panel(connection: Connection, import_id: int) -> set[int]:
    """Those with a line that it has a sample of."""
    query = select(entries.c.cohort_id).join(samples, samples.c.line_id == entries.c.line_id)
    return set(connection.scalars(query.where(samples.c.import_id == import_id).distinct()))


def set_year(connection: Connection, import_id: int, year: int | None) -> None:
    connection.execute(update(panels).where(panels.c.import_id == import_id).values(year=year))


def settle_samples(connection: Connection, import_id: int, same_as: Mapping[str, str]) -> None:
    """Store what the breeder said of the samples of these names. It does not move them."""
    named = select(*samples.c["position", "name"]).where(samples.c.import_id == import_id)
    found = connection.execute(named).all() if same_as else []
    rows = [{"at": position, "same_as": same_as[name]} for position, name in found if name in same_as]
    _change_samples(connection, import_id, rows)


def move_samples(connection: Connection, import_id: int, line_at: Mapping[int, int]) -> None:
    """Give the samples at these positions to other lines."""
    _change_samples(connection, import_id, [{"at": at, "line_id": line} for at, line in line_at.items()])


def _change_samples(connection: Connection, import_id: int, rows: Sequence[Mapping[str, object]]) -> None:
    if rows:
        same = (samples.c.import_id == import_id, samples.c.position == bindparam("at"))
        connection.execute(update(samples).where(*same), rows)
