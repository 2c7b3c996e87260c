"""Queries on cohorts: their entries, and every version of their trait values."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from sqlalchemy import Connection, bindparam, func, select, update

from recommender.arrays import Bools, Floats, Ints
from storage.queries.bulk import insert_columns, insert_row
from storage.schema.germplasm import cohorts, entries, lines, trait_values, traits


@dataclass(frozen=True)
class CohortInfo:
    id: int
    name: str
    year: int
    stage: str | None
    candidates: int


@dataclass(frozen=True)
class Trait:
    id: int
    name: str
    direction: int


@dataclass(frozen=True, eq=False)
class CohortData:
    """A cohort's entries, checks included, in the order of their names. Traits are in import order."""

    info: CohortInfo
    entry_ids: Ints
    line_ids: Ints
    names: list[str]
    families: list[str | None]
    parents: list[tuple[str | None, str | None]]
    is_check: Bools
    attributes: list[dict[str, str]]
    traits: list[Trait]
    records: Floats
    """(values ever imported, 5): row, column, import id, value and accuracy, by ascending import."""

    @cached_property
    def row_of(self) -> dict[int, int]:
        """Each entry id's row."""
        return {entry_id: row for row, entry_id in enumerate(self.entry_ids.tolist())}

    @cached_property
    def crosses(self) -> list[str]:
        """Each entry's parents, as far as they are known."""
        return [" × ".join(filter(None, parents)) for parents in self.parents]

    @cached_property
    def versions(self) -> list[int]:
        """The imports that brought trait values, oldest first."""
        return [int(version) for version in np.unique(self.records[:, 2])]

    @cached_property
    def values(self) -> Floats:
        """(entries, traits) as they stand now, NaN where unknown."""
        return self._table(3, self.versions)

    @cached_property
    def accuracies(self) -> Floats:
        """(entries, traits) the expected accuracy of predicted values, NaN for the others."""
        return self._table(4, self.versions)

    def values_at(self, version: int) -> Floats:
        """The values as they stood after import `version`."""
        return self._table(3, [known for known in self.versions if known <= version])

    def _table(self, field: int, versions: list[int]) -> Floats:
        table = np.full((len(self.names), len(self.traits)), np.nan)
        for version in versions:
            records = self.records[self.records[:, 2] == version]
            table[records[:, 0].astype(int), records[:, 1].astype(int)] = records[:, field]
        return table


def list_cohorts(connection: Connection, programme_id: int) -> list[CohortInfo]:
    """The programme's cohorts, earliest first."""
    size = select(func.count()).where(entries.c.cohort_id == cohorts.c.id, ~entries.c.is_check)
    query = (
        select(cohorts.c.id, cohorts.c.name, cohorts.c.year, cohorts.c.stage, size.scalar_subquery())
        .where(cohorts.c.programme_id == programme_id)
        .order_by(cohorts.c.year, cohorts.c.id)
    )
    return [CohortInfo(*row) for row in connection.execute(query)]


def read_cohort(connection: Connection, info: CohortInfo) -> CohortData:
    in_cohort = entries.c.cohort_id == info.id
    listed = select(
        *entries.c["id", "line_id", "is_check", "attributes"],
        *lines.c["name", "family", "female_parent", "male_parent"],
    ).join_from(entries, lines)
    # Sorted here, since databases disagree on the order of text.
    rows = sorted(connection.execute(listed.where(in_cohort)), key=lambda row: row[4])
    entry_ids = np.array([row[0] for row in rows], dtype=np.int64)

    stored = select(*trait_values.c["entry_id", "trait_id", "import_id", "value", "accuracy"]).join(entries)
    records = np.array(list(map(tuple, connection.execute(stored.where(in_cohort)))), dtype=float)
    records = records.reshape(-1, 5)
    trait_ids, columns = np.unique(records[:, 1].astype(int), return_inverse=True)
    by_id = np.argsort(entry_ids)
    records[:, 0] = by_id[np.searchsorted(entry_ids, records[:, 0], sorter=by_id)]
    records[:, 1] = columns
    named = select(*traits.c["id", "name", "direction"]).where(traits.c.id.in_(trait_ids.tolist()))
    return CohortData(
        info=info,
        entry_ids=entry_ids,
        line_ids=np.array([row[1] for row in rows], dtype=np.int64),
        names=[row[4] for row in rows],
        families=[row[5] for row in rows],
        parents=[(row[6], row[7]) for row in rows],
        is_check=np.array([row[2] for row in rows], dtype=bool),
        attributes=[row[3] for row in rows],
        traits=[Trait(*row) for row in connection.execute(named.order_by(traits.c.id))],
        records=records[np.argsort(records[:, 2], kind="stable")],
    )


class Description(NamedTuple):
    is_check: bool
    attributes: dict[str, str]


def add_cohort(connection: Connection, programme_id: int, name: str, year: int, stage: str | None) -> int:
    return insert_row(connection, cohorts, programme_id=programme_id, name=name, year=year, stage=stage)


def change_cohort(connection: Connection, cohort_id: int, **values: Any) -> None:
    connection.execute(update(cohorts).where(cohorts.c.id == cohort_id).values(**values))


def entry_ids(connection: Connection, cohort_id: int) -> dict[int, int]:
    """By line id."""
    query = select(*entries.c["line_id", "id"]).where(entries.c.cohort_id == cohort_id)
    return dict(connection.execute(query).all())


def add_entries(connection: Connection, cohort_id: int, by_line: Mapping[int, Description]) -> None:
    columns = {name: [each[at] for each in by_line.values()] for at, name in enumerate(Description._fields)}
    insert_columns(connection, entries, cohort_id=cohort_id, line_id=list(by_line), **columns)


def read_descriptions(connection: Connection, cohort_id: int) -> dict[int, Description]:
    """By entry id."""
    query = select(*entries.c["id", *Description._fields]).where(entries.c.cohort_id == cohort_id)
    return {entry_id: Description(*rest) for entry_id, *rest in connection.execute(query)}


def set_descriptions(connection: Connection, by_entry: Mapping[int, Description]) -> None:
    if by_entry:
        rows = [description._asdict() | {"entry": entry_id} for entry_id, description in by_entry.items()]
        connection.execute(update(entries).where(entries.c.id == bindparam("entry")), rows)
