"""Queries on what imports said of trials and plots, and on their observations."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import asdict, dataclass, fields
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sqlalchemy import ColumnElement, Connection, Select, bindparam, insert, select, update

from storage.formats.plots.records import Observations, TrialFacts
from storage.queries.bulk import insert_columns, insert_row, plain_rows
from storage.queries.designs import unsown_designs
from storage.queries.pulls import replaced_trial_listings
from storage.schema.germplasm import imports
from storage.schema.names import listings
from storage.schema.plots import plot_listings, plot_traits, plots, trial_listings
from storage.schema.traits import trait_listings


class PlotPlace(NamedTuple):
    """What a file says of where a plot lies and what grew there. Whatever it does not say is None."""

    line: int | None = None
    outside_id: str | None = None
    name: str | None = None
    set: str | None = None
    rep: str | None = None
    block: str | None = None
    plot: str | None = None
    row: float | None = None
    col: float | None = None


LABELS = ("outside_id", "name", "set", "rep", "block", "plot")
POSITIONS = ("row", "col")


class ListedTrait(NamedTuple):
    import_id: int
    trait_id: int
    label: str
    observations: Observations
    """Their `plots` are rows of `ListedPlots.rows`."""


@dataclass(frozen=True, eq=False)
class ListedPlots:
    """All that a programme's imports said of plots, oldest first, less what has been replaced."""

    rows: pd.DataFrame
    """import_id, position, trial_listing_id, is_check, the labels and positions; and line_id, plot_id and
    trial_id, which are 0 where there is none."""
    traits: list[ListedTrait]

    def places(self) -> list[PlotPlace]:
        said = self.rows[[*LABELS, *POSITIONS]]
        columns = (column.astype(object).where(column.notna(), None).tolist() for _, column in said.items())
        lines = (line or None for line in self.rows["line_id"].tolist())
        return list(map(PlotPlace._make, zip(lines, *columns, strict=True)))


def add_trial_listing(connection: Connection, import_id: int, facts: TrialFacts) -> int:
    return insert_row(connection, trial_listings, import_id=import_id, **asdict(facts))


def add_plot_listings(connection: Connection, import_id: int, **columns: list[Any]) -> None:
    """Each column has an item for each plot, in the order of the file."""
    positions = list(range(len(columns["is_check"])))
    insert_columns(connection, plot_listings, import_id=import_id, position=positions, **columns)


def add_observations(connection: Connection, trait_listing_id: int, observations: Observations) -> None:
    times = observations.times
    stored = {
        "positions": observations.plots.astype("<i4").tobytes(),
        "measurements": observations.values.astype("<f8").tobytes(),
        "times": None if times is None else times.astype("<f8").tobytes(),
        "repeats": observations.rule,
    }
    connection.execute(insert(plot_traits).values(trait_listing_id=trait_listing_id, **stored))


def point_listings(connection: Connection, moved: Sequence[tuple[int, int, int | None]]) -> None:
    """Each item is a listing's import and position, and its plot."""
    # A new file's listings and their plots count up together, so that one statement serves them all.
    runs: list[dict[str, Any]] = []
    expected = None
    for source, at, plot in moved:
        if (source, at, plot) != expected:
            runs.append({"source": source, "first": at, "offset": plot and plot - at})
        runs[-1]["last"], expected = at, (source, at + 1, plot and plot + 1)
    position = plot_listings.c.position
    run = (
        plot_listings.c.import_id == bindparam("source"),
        position.between(bindparam("first"), bindparam("last")),
    )
    if runs:
        connection.execute(
            update(plot_listings).where(*run).values(plot_id=position + bindparam("offset")), runs
        )


def imports_of_trial_listings(connection: Connection, programme_id: int) -> Mapping[int, int]:
    """By the listings' ids."""
    query = (
        select(*trial_listings.c["id", "import_id"])
        .join(imports)
        .where(imports.c.programme_id == programme_id)
    )
    return dict(plain_rows(connection, query))


def read_trial_listings(connection: Connection, programme_id: int) -> Mapping[int, TrialFacts]:
    """By their ids."""
    query = select(*trial_listings.c["id", *(each.name for each in fields(TrialFacts))]).join(imports)
    found = connection.execute(query.where(imports.c.programme_id == programme_id))
    return {listing_id: TrialFacts(*facts) for listing_id, *facts in found}


def listing_stands(programme_id: int) -> ColumnElement[bool]:
    """Of a plot's listing: that no later pull or design has taken its place."""
    pulled_again = plot_listings.c.trial_listing_id.in_(replaced_trial_listings(programme_id))
    return ~pulled_again & plot_listings.c.import_id.not_in(unsown_designs(programme_id))


def read_listed_plots(connection: Connection, programme_id: int, only: Collection[int] = ()) -> ListedPlots:
    """Of all imports, or `only` of these."""
    ours = select(imports.c.id).where(imports.c.programme_id == programme_id)
    if only:
        ours = ours.where(imports.c.id.in_(bindparam("only", list(only), literal_execute=True)))
    ids = [
        *plot_listings.c["import_id", "position", "trial_listing_id", "plot_id"],
        listings.c.line_id,
        plots.c.trial_id,
    ]
    query = (
        select(*ids, *plot_listings.c["is_check", *LABELS, *POSITIONS])
        .select_from(plot_listings.outerjoin(listings).outerjoin(plots))
        .where(plot_listings.c.import_id.in_(ours))
        .where(listing_stands(programme_id))
        .order_by(plot_listings.c.import_id, plot_listings.c.position)
    )
    cells = np.array(plain_rows(connection, query), dtype=object).reshape(-1, len(query.selected_columns))
    kinds: dict[str, Any] = (
        {"is_check": bool} | dict.fromkeys(LABELS, "str") | dict.fromkeys(POSITIONS, float)
    )
    rows = pd.DataFrame(
        {each.name: np.nan_to_num(cells[:, at].astype(float)).astype(int) for at, each in enumerate(ids)}
        | {
            name: pd.Series(cells[:, at], dtype=kind)
            for at, (name, kind) in enumerate(kinds.items(), len(ids))
        }
    )
    rows_of, positions = rows.groupby("import_id").indices, rows["position"].to_numpy()
    traits = [
        each._replace(observations=each.observations.of_plots(positions[own], int(own[0])))
        for each in _read_traits(connection, ours)
        if len(own := np.asarray(rows_of.get(each.import_id, ())))
    ]
    return ListedPlots(rows, [each for each in traits if len(each.observations.values)])


def _read_traits(connection: Connection, import_ids: Select[int]) -> list[ListedTrait]:
    stored = plot_traits.c["positions", "measurements", "times", "repeats"]
    query = select(*trait_listings.c["import_id", "trait_id", "label"], *stored)
    query = query.select_from(plot_traits.join(trait_listings))
    query = query.where(trait_listings.c.import_id.in_(import_ids)).order_by(
        *trait_listings.c["import_id", "id"]
    )
    found = []
    for import_id, trait_id, label, positions, values, times, rule in connection.execute(query):
        arrays = np.frombuffer(positions, "<i4"), np.frombuffer(values, "<f8")
        timed = None if times is None else np.frombuffer(times, "<f8")
        found.append(ListedTrait(import_id, trait_id, label, Observations(*arrays, timed, rule)))
    return found
