"""Reading a cohort whole: its entries, and every version of their values on every basis."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from sqlalchemy import Connection, select

from recommender.arrays import Bools, Floats, Ints
from storage.queries import prediction_runs, traits
from storage.queries.bulk import as_text, decoded, plain_rows
from storage.queries.cohorts import CohortInfo
from storage.queries.traits import Basis, TraitListing
from storage.schema.germplasm import entries, lines
from storage.schema.names import listings
from storage.schema.traits import bases_on_show, trait_values

PREDICTED = " (predicted)"
"""Ends the name of a predicted column, in a cohort that has an uploaded one with its label."""


@dataclass(frozen=True)
class TraitColumn:
    """A trait on one basis."""

    id: int
    """The same in every cohort that has this column."""
    name: str
    """No other column of the cohort has it."""
    direction: int
    unit: str | None
    basis: str
    trait_id: int
    label: str
    """As its listings have it: the name, unless an uploaded column has that too."""


class Origin(NamedTuple):
    family: str | None = None
    female_parent: str | None = None
    male_parent: str | None = None
    pedigree: str | None = None
    """As written."""


_UNKNOWN = Origin()


@dataclass(frozen=True, eq=False)
class ValueVersion:
    """The values that one import gave one column."""

    import_id: int
    trait_listing_id: int
    column: int
    rows: Ints
    values: Floats
    accuracies: Floats


@dataclass(frozen=True, eq=False)
class CohortData:
    """A cohort's entries, checks included, in the order of their names. Columns are in import order."""

    info: CohortInfo
    entry_ids: Ints
    line_ids: Ints
    names: list[str]
    origins: list[Origin]
    is_check: Bools
    attributes: list[dict[str, str]]
    columns: list[TraitColumn]
    """All that are stored."""
    on_show: list[int]
    """The places in `columns` of those that the breeder sees and the model learns from: one basis a trait."""
    value_versions: list[ValueVersion]
    """Oldest first."""
    last_years: Mapping[int, int | None]
    """For each import that is a prediction run, the last year of its plots."""
    families_filled_in: frozenset[int] = frozenset()
    """The lines, by id, that may have a family only because they were kept. No model learns from those."""
    last_tested_whole: int | None = None
    """The last year in which most candidates had plots, if some went on and the name tells no year."""

    @cached_property
    def row_of(self) -> dict[int, int]:
        """Each entry id's row."""
        return {entry_id: row for row, entry_id in enumerate(self.entry_ids.tolist())}

    @cached_property
    def families(self) -> list[str | None]:
        return [origin.family for origin in self.origins]

    @cached_property
    def parents(self) -> list[tuple[str | None, str | None]]:
        return [(origin.female_parent, origin.male_parent) for origin in self.origins]

    @cached_property
    def crosses(self) -> list[str]:
        """Each entry's parents, as far as they are known."""
        return [" × ".join(filter(None, parents)) for parents in self.parents]

    @cached_property
    def traits(self) -> list[TraitColumn]:
        """The columns on show."""
        return [self.columns[at] for at in self.on_show]

    @cached_property
    def versions(self) -> list[int]:
        """The imports that brought trait values, oldest first."""
        return list(dict.fromkeys(each.import_id for each in self.value_versions))

    @cached_property
    def stored_values(self) -> Floats:
        """(entries, columns) as they stand now, NaN where unknown."""
        return self.table(self.versions)

    @cached_property
    def values(self) -> Floats:
        """(entries, traits) those on show."""
        return self.stored_values.take(self.on_show, axis=1)

    @cached_property
    def accuracies(self) -> Floats:
        """(entries, traits) the expected accuracy of predicted values, NaN for the others."""
        return self.table(self.versions, accuracies=True).take(self.on_show, axis=1)

    def versions_until(self, version: int) -> list[int]:
        return [known for known in self.versions if known <= version]

    def values_at(self, version: int) -> Floats:
        """(entries, traits) as they stood after import `version`."""
        return self.table(self.versions_until(version)).take(self.on_show, axis=1)

    def table(self, versions: Collection[int], *, accuracies: bool = False) -> Floats:
        """(entries, columns) as these imports alone would leave them."""
        table = np.full((len(self.names), len(self.columns)), np.nan)
        for each in self.value_versions:
            if each.import_id in versions:
                # Two runs deviate from different means, so one never fills the other's gaps.
                if self.columns[each.column].basis != Basis.UPLOADED:
                    table[:, each.column] = np.nan
                table[each.rows, each.column] = each.accuracies if accuracies else each.values
        return table


def read_cohort(
    connection: Connection, programme_id: int, info: CohortInfo, origins: Mapping[int, Origin]
) -> CohortData:
    """`origins` are by line id."""
    listed = select(lines.c.name, *entries.c["id", "line_id", "is_check"], as_text(entries.c.attributes))
    # Sorted here, since databases disagree on the order of text.
    rows = sorted(
        plain_rows(connection, listed.join_from(entries, lines).where(entries.c.cohort_id == info.id))
    )
    names, ids, line_ids, checks, attributes = ([row[at] for row in rows] for at in range(5))
    entry_ids = np.array(ids, dtype=np.int64)
    said = [each for each in traits.read_trait_listings(connection, programme_id) if each.import_id]
    first = {(each.basis, each.label): each for each in reversed(said)}
    column_ids = {each.id: first[each.basis, each.label].id for each in said}

    valued = _read_values(connection, info.id, entry_ids)
    places = {column: at for at, column in enumerate(sorted({column_ids[each] for each in valued}))}
    versions = [
        ValueVersion(each.import_id or 0, each.id, places[column_ids[each.id]], *valued[each.id])
        for each in said
        if each.id in valued
    ]
    columns = _columns(connection, programme_id, [each for each in said if each.id in places])
    chosen = set(connection.scalars(select(bases_on_show.c.trait_listing_id).filter_by(cohort_id=info.id)))
    return CohortData(
        info=info,
        entry_ids=entry_ids,
        line_ids=np.array(line_ids, dtype=np.int64),
        names=names,
        origins=[origins.get(line, _UNKNOWN) for line in line_ids],
        is_check=np.array(checks, dtype=bool),
        attributes=decoded(attributes),
        columns=columns,
        on_show=_on_show(columns, versions, chosen),
        value_versions=versions,
        last_years=prediction_runs.last_years(connection, {each.import_id for each in versions}),
    )


def _read_values(
    connection: Connection, cohort_id: int, entry_ids: Ints
) -> dict[int, tuple[Ints, Floats, Floats]]:
    """By trait listing: rows, values and accuracies."""
    query = select(listings.c.entry_id, *trait_values.c["trait_listing_id", "value", "accuracy"])
    query = query.select_from(entries.join(listings).join(trait_values)).where(
        entries.c.cohort_id == cohort_id
    )
    records = np.array(plain_rows(connection, query), dtype=float).reshape(-1, 4)
    records = records[np.argsort(records[:, 1], kind="stable")]
    listing_ids, starts = np.unique(records[:, 1].astype(int), return_index=True)
    by_id = np.argsort(entry_ids)
    return {
        listing_id: (by_id[np.searchsorted(entry_ids, part[:, 0], sorter=by_id)], part[:, 2], part[:, 3])
        for listing_id, part in zip(listing_ids.tolist(), np.split(records, starts)[1:], strict=True)
    }


def _columns(connection: Connection, programme_id: int, firsts: list[TraitListing]) -> list[TraitColumn]:
    known = {trait.id: trait for trait in traits.list_traits(connection, programme_id)}
    uploaded = {each.label for each in firsts if each.basis == Basis.UPLOADED}
    columns = []
    for each in firsts:
        trait = known[each.trait_id]
        name = each.label + PREDICTED * (each.basis != Basis.UPLOADED and each.label in uploaded)
        columns.append(
            TraitColumn(each.id, name, trait.direction, trait.unit, each.basis, trait.id, each.label)
        )
    return columns


def _on_show(columns: list[TraitColumn], versions: list[ValueVersion], chosen: set[int]) -> list[int]:
    """For each trait the basis that the breeder chose, or else the one that the cohort had first."""
    leading: dict[int, TraitColumn] = {}
    for version in sorted(versions, key=lambda each: each.trait_listing_id not in chosen):
        leading.setdefault(columns[version.column].trait_id, columns[version.column])
    # A sheet may hold a trait twice, such as a mean and a BLUP, and is shown whole.
    return [
        at
        for at, column in enumerate(columns)
        if column == leading[column.trait_id]
        or column.basis == leading[column.trait_id].basis == Basis.UPLOADED
    ]
