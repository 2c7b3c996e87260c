"""Queries on designs of trials: what was asked for, their fields, and the files that measured their plots."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, fields
from typing import Any, NamedTuple

from sqlalchemy import Connection, exists, insert, select

from storage.formats.plots.records import TrialFacts
from storage.schema.designs import design_fields, designs
from storage.schema.germplasm import imports, lines
from storage.schema.names import listings
from storage.schema.plots import plot_listings, plot_traits, trial_listings
from storage.schema.traits import trait_listings


@dataclass(frozen=True)
class DesignRecord:
    import_id: int
    cohort_id: int | None
    selection_id: int | None
    """Both are None once they have been deleted."""
    code: str
    request: dict[str, Any]
    summary: list[str]
    reason: str
    seed_in_store: dict[str, float]


class SownPlot(NamedTuple):
    """Everything counts from 1."""

    line: str
    is_check: bool
    rep: int
    block: int
    row: int
    col: int


@dataclass(frozen=True)
class FieldRecord:
    facts: TrialFacts
    rows: int
    cols: int
    serpentine: bool
    first_plot: int
    plots: dict[int, SownPlot]
    """By number, without the fillers."""


def add_design(connection: Connection, record: DesignRecord, shapes: Mapping[str, Mapping[str, Any]]) -> None:
    """Once its import has listed its trials. `shapes` has each one's row of `design_fields`, by name."""
    connection.execute(insert(designs).values(asdict(record)))
    listed = select(*trial_listings.c["id", "name"]).where(trial_listings.c.import_id == record.import_id)
    rows = [{"trial_listing_id": own, **shapes[name]} for own, name in connection.execute(listed).all()]
    connection.execute(insert(design_fields), rows)


def list_designs(connection: Connection, programme_id: int) -> list[DesignRecord]:
    """Oldest first."""
    query = select(*designs.c[*(each.name for each in fields(DesignRecord))]).join(imports)
    query = query.where(imports.c.programme_id == programme_id).order_by(designs.c.import_id)
    return [DesignRecord(*row) for row in connection.execute(query)]


def read_fields(connection: Connection, import_id: int) -> list[FieldRecord]:
    """In the order of the sites' numbers."""
    facts = trial_listings.c[*(each.name for each in fields(TrialFacts))]
    shape = design_fields.c["rows", "cols", "serpentine", "first_plot"]
    query = select(trial_listings.c.id, *shape, *facts).join_from(trial_listings, design_fields)
    found = {
        own: FieldRecord(TrialFacts(*said), rows, cols, serpentine, first_plot, {})
        for own, rows, cols, serpentine, first_plot, *said in connection.execute(
            query.where(trial_listings.c.import_id == import_id).order_by(trial_listings.c.id)
        )
    }
    places = plot_listings.c["trial_listing_id", "plot", "is_check", "rep", "block", "row", "col"]
    plots = select(lines.c.name, *places).select_from(plot_listings.join(listings).join(lines))
    for line, own, plot, is_check, *place in connection.execute(
        plots.where(plot_listings.c.import_id == import_id)
    ):
        found[own].plots[int(plot)] = SownPlot(line, is_check, *map(int, place))
    return list(found.values())


def harvests_of(connection: Connection, import_id: int) -> list[int]:
    """The imports that have values and name any of this one's plots, oldest first."""
    own = plot_listings.alias()
    measured = exists().where(
        trait_listings.c.import_id == plot_listings.c.import_id,
        plot_traits.c.trait_listing_id == trait_listings.c.id,
    )
    query = select(plot_listings.c.import_id).where(
        plot_listings.c.plot_id.in_(select(own.c.plot_id).where(own.c.import_id == import_id)), measured
    )
    return list(connection.scalars(query.distinct().order_by(plot_listings.c.import_id)))
