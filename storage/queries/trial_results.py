"""Queries on the breeder's answers about units and suspect plots, and on the stored fits of trials."""

import io
from collections.abc import Collection, Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import Connection, Select, delete, exists, insert, select

from storage.queries.traits import Basis
from storage.schema.plots import trials
from storage.schema.traits import trait_listings, traits
from storage.schema.trial_results import plots_kept, trial_fits, unit_answers

Arrays = Mapping[str, NDArray[Any]]


class UnitAnswer(NamedTuple):
    trial_id: int
    import_id: int
    factor: float
    level: float


class FitKey(NamedTuple):
    """A trial holds one fit of each kind for a trait."""

    trial_id: int
    kind: str
    digest: str


def read_unit_answers(connection: Connection, trait_id: int, label: str) -> list[UnitAnswer]:
    query = select(unit_answers.c.trial_id, trait_listings.c.import_id, *unit_answers.c["factor", "level"])
    query = query.join_from(unit_answers, trait_listings).where(
        trait_listings.c.id.in_(_listings(trait_id, label))
    )
    return list(map(UnitAnswer._make, connection.execute(query.order_by(trait_listings.c.id))))


def set_unit_answers(
    connection: Connection, trait_id: int, label: str, trial_id: int, answers: Collection[UnitAnswer]
) -> None:
    """In place of the trial's earlier answers."""
    listings = _listings(trait_id, label)
    same = (unit_answers.c.trait_listing_id.in_(listings), unit_answers.c.trial_id == trial_id)
    connection.execute(delete(unit_answers).where(*same))
    for answer in answers:
        listing_id = connection.scalar(listings.where(trait_listings.c.import_id == answer.import_id))
        values = {"trait_listing_id": listing_id, "factor": answer.factor, "level": answer.level}
        connection.execute(insert(unit_answers).values(trial_id=trial_id, **values))


def read_kept(connection: Connection, trait_id: int, label: str) -> dict[int, float]:
    """The value that was kept, by plot."""
    ours = plots_kept.c.trait_listing_id.in_(_listings(trait_id, label))
    return dict(connection.execute(select(*plots_kept.c["plot_id", "value"]).where(ours)).all())


def forget_kept(connection: Connection, trait_id: int, label: str, plot_ids: Collection[int]) -> None:
    ours = plots_kept.c.trait_listing_id.in_(_listings(trait_id, label))
    connection.execute(delete(plots_kept).where(ours, plots_kept.c.plot_id.in_(plot_ids)))


def add_kept(
    connection: Connection, trait_id: int, label: str, plot_id: int, import_id: int, value: float
) -> None:
    listing_id = connection.scalar(_listings(trait_id, label).where(trait_listings.c.import_id == import_id))
    connection.execute(insert(plots_kept).values(plot_id=plot_id, trait_listing_id=listing_id, value=value))


def pass_on_answers(
    connection: Connection, of_trials: Mapping[int, Collection[int]], of_plots: Mapping[int, Collection[int]]
) -> None:
    """Give each trial's and plot's answers to its heirs, unless one has its own for that file's column."""
    for table, owner, heirs in ((unit_answers, "trial_id", of_trials), (plots_kept, "plot_id", of_plots)):
        rows = connection.execute(select(table)).mappings().all() if heirs else []
        held = {(row[owner], row["trait_listing_id"]) for row in rows}
        passed = {
            (heir, row["trait_listing_id"]): {**row, owner: heir}
            for row in rows
            for heir in heirs.get(row[owner], ())
        }
        if new := [row for key, row in passed.items() if key not in held]:
            connection.execute(insert(table), new)


def read_fits(
    connection: Connection, trait_id: int, trial_ids: Collection[int], kind: str
) -> dict[str, Arrays]:
    """By digest."""
    query = select(*trial_fits.c["digest", "arrays"]).filter_by(trait_id=trait_id, kind=kind)
    rows = connection.execute(query.where(trial_fits.c.trial_id.in_(trial_ids)))
    return {digest: dict(np.load(io.BytesIO(packed), allow_pickle=False)) for digest, packed in rows}


def write_fits(connection: Connection, trait_id: int, fits: Mapping[FitKey, Arrays]) -> None:
    """A fit whose trial or trait was removed while it was being made is passed over."""
    for key, arrays in fits.items():
        owners = exists().where(trials.c.id == key.trial_id) & exists().where(traits.c.id == trait_id)
        if connection.scalar(select(owners)):
            place = {"trait_id": trait_id, "trial_id": key.trial_id, "kind": key.kind}
            connection.execute(delete(trial_fits).filter_by(**place))
            np.savez(packed := io.BytesIO(), allow_pickle=False, **arrays)
            connection.execute(
                insert(trial_fits).values(**place, digest=key.digest, arrays=packed.getvalue())
            )


def _listings(trait_id: int, label: str) -> Select[int]:
    """Answers belong to a file's column, so that they follow it when its trait is renamed or joined."""
    return select(trait_listings.c.id).filter_by(trait_id=trait_id, label=label, basis=Basis.OBSERVED)
