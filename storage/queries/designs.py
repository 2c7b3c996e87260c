"""Queries on designs of trials: what was asked for, their fields, and the files that measured their plots.

A design that was replaced may have been sown all the same. So it stays stored, under trial names of its own,
and is passed over for as long as no other import names one of those trials.
"""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, fields
from typing import Any, NamedTuple

from sqlalchemy import Connection, Select, exists, insert, select, update

from storage.formats.plots.records import TrialFacts
from storage.schema.designs import design_fields, designs
from storage.schema.germplasm import imports, lines
from storage.schema.names import listings
from storage.schema.plots import plot_listings, plot_traits, trial_listings
from storage.schema.traits import trait_listings

DESIGN, REPLACED_DESIGN = "design", "replaced design"
"""Kinds of import."""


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


def set_aside(connection: Connection, record: DesignRecord) -> None:
    """Mark it as replaced, and free its trials' names."""
    connection.execute(update(imports).where(imports.c.id == record.import_id).values(kind=REPLACED_DESIGN))
    own = update(trial_listings).where(trial_listings.c.import_id == record.import_id)
    connection.execute(own.values(name=trial_listings.c.name + f" ({record.code})"))


def unsown_designs(programme_id: int) -> Select[Any]:
    """The imports of the replaced designs that are passed over."""
    design, later = imports.alias(), imports.alias()
    own, named = trial_listings.alias(), trial_listings.alias()
    sown = exists().where(
        own.c.import_id == design.c.id,
        named.c.name == own.c.name,
        named.c.import_id == later.c.id,
        later.c.programme_id == programme_id,
        later.c.id > design.c.id,
    )
    return select(design.c.id).where(
        design.c.programme_id == programme_id, design.c.kind == REPLACED_DESIGN, ~sown
    )


def list_designs(connection: Connection, programme_id: int, *, unsown: bool = False) -> list[DesignRecord]:
    """Oldest first: those that stand, or else the `unsown` ones."""
    query = select(*designs.c[*(each.name for each in fields(DesignRecord))]).join(imports)
    passed_over = designs.c.import_id.in_(unsown_designs(programme_id))
    query = query.where(imports.c.programme_id == programme_id, passed_over if unsown else ~passed_over)
    return [DesignRecord(*row) for row in connection.execute(query.order_by(designs.c.import_id))]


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


def imports_sharing_plots(connection: Connection, import_id: int, *, with_values: bool = False) -> list[int]:
    """The other imports that name any of this one's plots, oldest first."""
    own = plot_listings.alias()
    query = select(plot_listings.c.import_id).where(
        plot_listings.c.plot_id.in_(select(own.c.plot_id).where(own.c.import_id == import_id)),
        plot_listings.c.import_id != import_id,
    )
    measured = exists().where(
        trait_listings.c.import_id == plot_listings.c.import_id,
        plot_traits.c.trait_listing_id == trait_listings.c.id,
    )
    query = query.where(measured) if with_values else query
    return list(connection.scalars(query.distinct().order_by(plot_listings.c.import_id)))


def harvests_of(connection: Connection, import_id: int) -> list[int]:
    """The imports that gave a design's plots values, oldest first."""
    return imports_sharing_plots(connection, import_id, with_values=True)


def designed_cohorts(connection: Connection, programme_id: int) -> dict[int, bool]:
    """The ids of the cohorts that have a design, and whether any of its plots have values."""
    found: dict[int, bool] = {}
    for each in list_designs(connection, programme_id):
        if each.cohort_id and not found.get(each.cohort_id):
            found[each.cohort_id] = bool(harvests_of(connection, each.import_id))
    return found
