"""Queries on prediction runs: what made a cohort's predicted values."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

from sqlalchemy import Connection, insert, select

from storage.queries.bulk import insert_columns
from storage.schema.germplasm import imports
from storage.schema.traits import prediction_runs, prediction_sources


@dataclass(frozen=True)
class PredictionRun:
    settings: Mapping[str, object]
    """Values that JSON can hold."""
    sources: Collection[int]
    """The imports whose plots and markers it used."""
    last_year: int | None
    """Of its plots; None where any of them has no year."""


def add_run(connection: Connection, import_id: int, run: PredictionRun) -> None:
    stored = {"import_id": import_id, "settings": run.settings, "last_year": run.last_year}
    connection.execute(insert(prediction_runs).values(stored))
    insert_columns(connection, prediction_sources, import_id=import_id, source_id=sorted(run.sources))


def last_years(connection: Connection, import_ids: Collection[int]) -> dict[int, int | None]:
    """For those of these imports that are prediction runs."""
    query = select(*prediction_runs.c["import_id", "last_year"])
    return dict(connection.execute(query.where(prediction_runs.c.import_id.in_(import_ids))).all())


def runs_using(connection: Connection, source_id: int) -> list[int]:
    """Their import ids, oldest first."""
    query = select(imports.c.id).join(prediction_sources, prediction_sources.c.import_id == imports.c.id)
    return list(connection.scalars(query.where(prediction_sources.c.source_id == source_id).order_by("id")))
