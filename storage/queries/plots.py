"""Queries on field plots."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from sqlalchemy import Connection, insert, select

from recommender.arrays import Floats
from storage.queries.bulk import insert_columns
from storage.queries.traits import TraitListing
from storage.schema.germplasm import imports
from storage.schema.plots import plot_traits, plots
from storage.schema.traits import trait_listings

_IDENTITY = ["line_id", "set", "rep", "block", "plot", "row", "col"]


def add_plots(
    connection: Connection, import_id: int, layout: pd.DataFrame, traits: Mapping[TraitListing, Floats]
) -> None:
    """`layout` has the columns of the plots table, but for the key."""
    rows = (
        layout.assign(
            position=range(len(layout)),
        )
        .astype(dict.fromkeys(("year", "line_id", "listing_id"), "Int64"))
        .astype(object)
    )
    columns = {name: rows[name].where(rows[name].notna(), None).tolist() for name in rows.columns}
    insert_columns(connection, plots, import_id=import_id, **columns)
    for position, (column, values) in enumerate(traits.items()):
        stored = {
            "position": position,
            "name": column.label,
            "trait_listing_id": column.id,
            "measurements": values.astype("<f8").tobytes(),
        }
        connection.execute(insert(plot_traits).values(import_id=import_id, **stored))


def read_layouts(connection: Connection, programme_id: int) -> pd.DataFrame:
    """Every file's plots, oldest first. Rows that describe the same plot have the same `identity`."""
    query = select(plots).join(imports).where(imports.c.programme_id == programme_id)
    rows = connection.execute(query.order_by(plots.c.import_id, plots.c.position)).all()
    kinds: dict[str, Any] = {
        c.name: {str: "str", bool: bool}.get(c.type.python_type, float if c.nullable else int)
        for c in plots.c
    }
    table = pd.DataFrame(rows, columns=list(kinds)).astype(kinds)
    keys = pd.concat([table[["env", "name"]], table[_IDENTITY].where(table["name"].isna(), axis=0)], axis=1)
    place = keys.groupby(list(keys), dropna=False, sort=False).ngroup()
    # Within one file, rows that say the same are different plots.
    turn = place.groupby([table["import_id"], place]).cumcount()
    return table.assign(identity=place.groupby([place, turn], sort=False).ngroup())


def read_plots(connection: Connection, programme_id: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The plots as they stand, and their values with a column for each trait. Blanks overwrite nothing."""
    layouts = read_layouts(connection, programme_id)
    rows_of = layouts.groupby("import_id").indices
    values: dict[str, Floats] = {}
    query = select(plot_traits.c.import_id, trait_listings.c.label, plot_traits.c.measurements)
    query = query.select_from(
        plot_traits.join(imports).join(trait_listings, plot_traits.c.trait_listing_id == trait_listings.c.id)
    ).where(imports.c.programme_id == programme_id)
    for import_id, name, stored in connection.execute(query.order_by(imports.c.id, plot_traits.c.position)):
        rows = rows_of.get(import_id, [])
        column = values.setdefault(name, np.full(len(layouts), np.nan))
        column[rows] = np.frombuffer(stored, "<f8")[layouts["position"].to_numpy()[rows]]
    by_plot = layouts.groupby("identity")
    standing = (
        by_plot.last().assign(is_check=by_plot["is_check"].any()).drop(columns=["position", "listing_id"])
    )
    return standing, pd.DataFrame(values, layouts.index).groupby(layouts["identity"]).last()
