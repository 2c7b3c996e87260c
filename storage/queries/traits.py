"""Queries on traits, their listings and their values."""

import math
from collections.abc import Collection, Iterable, Mapping
from dataclasses import asdict, dataclass, fields, replace
from enum import StrEnum

from sqlalchemy import Connection, delete, exists, func, select

from recommender.arrays import Floats, Ints
from storage.queries.bulk import insert_columns, insert_row, update_rows
from storage.schema.germplasm import entries
from storage.schema.names import listings
from storage.schema.traits import bases_on_show, trait_listings, trait_values, traits


class Basis(StrEnum):
    """What kind of number a column holds."""

    UPLOADED = "uploaded"
    ADJUSTED_MEAN = "adjusted mean"
    GENETIC_VALUE = "genetic value"
    GEBV = "GEBV"
    OBSERVED = "observed"
    """Of a plot. An entry has the others."""


@dataclass(frozen=True)
class Trait:
    id: int
    name: str
    direction: int
    unit: str | None = None
    ontology_id: str | None = None


@dataclass(frozen=True)
class TraitListing:
    """A column of an import or, without an import, the breeder's correction to a trait."""

    import_id: int | None
    heading: str
    basis: str = Basis.UPLOADED
    same_as: str | None = None
    direction: int | None = None
    direction_given: bool = False
    unit: str | None = None
    target: str | None = None
    label: str = ""
    trait_id: int = 0
    id: int = 0


def list_traits(connection: Connection, programme_id: int) -> list[Trait]:
    """In the order in which they came."""
    first = select(func.min(trait_listings.c.id)).where(trait_listings.c.trait_id == traits.c.id)
    query = select(*traits.c[*_names(Trait)]).where(traits.c.programme_id == programme_id)
    return [Trait(*row) for row in connection.execute(query.order_by(first.scalar_subquery()))]


def add_trait(connection: Connection, programme_id: int, trait: Trait) -> Trait:
    return replace(trait, id=insert_row(connection, traits, programme_id=programme_id, **_stored(trait)))


def change_traits(connection: Connection, changed: Iterable[Trait]) -> None:
    update_rows(connection, traits, {trait.id: _stored(trait) for trait in changed})


def delete_traits(connection: Connection, trait_ids: Collection[int]) -> None:
    connection.execute(delete(traits).where(traits.c.id.in_(trait_ids)))


def read_trait_listings(connection: Connection, programme_id: int) -> list[TraitListing]:
    """Oldest first."""
    query = select(*trait_listings.c[*_names(TraitListing)]).join(traits)
    query = query.where(traits.c.programme_id == programme_id).order_by(trait_listings.c.id)
    return [TraitListing(*row) for row in connection.execute(query)]


def add_trait_listing(connection: Connection, listing: TraitListing) -> TraitListing:
    return replace(listing, id=insert_row(connection, trait_listings, **_stored(listing)))


def change_trait_listings(connection: Connection, changed: Iterable[TraitListing]) -> None:
    update_rows(connection, trait_listings, {listing.id: _stored(listing) for listing in changed})


def delete_trait_listings(connection: Connection, listing_ids: Collection[int]) -> None:
    connection.execute(delete(trait_listings).where(trait_listings.c.id.in_(listing_ids)))


def trait_listings_of_cohort(connection: Connection, cohort_id: int) -> set[int]:
    """The ids of those with values in this cohort and in no other."""
    valued = trait_values.join(listings).join(entries)
    query = select(trait_values.c.trait_listing_id).select_from(valued).group_by("trait_listing_id")
    only = (func.min(entries.c.cohort_id) == cohort_id, func.max(entries.c.cohort_id) == cohort_id)
    return set(connection.scalars(query.having(*only)))


def add_values(
    connection: Connection, trait_listing_id: int, listing_ids: Ints, values: Floats, accuracies: Floats
) -> None:
    """An accuracy is NaN where none is stated."""
    insert_columns(
        connection,
        trait_values,
        trait_listing_id=trait_listing_id,
        listing_id=listing_ids.tolist(),
        value=values.tolist(),
        accuracy=[None if math.isnan(accuracy) else accuracy for accuracy in accuracies.tolist()],
    )


def value_count(connection: Connection, import_id: int) -> int:
    query = select(func.count()).select_from(trait_values.join(trait_listings))
    return connection.execute(query.where(trait_listings.c.import_id == import_id)).scalar_one()


def cohorts_by_trait_listing(connection: Connection, programme_id: int) -> Mapping[int, set[int]]:
    """For each trait listing, the cohorts that have values of it."""
    query = select(trait_values.c.trait_listing_id, entries.c.cohort_id).select_from(
        trait_values.join(listings).join(entries).join(trait_listings).join(traits)
    )
    found: dict[int, set[int]] = {}
    for listing_id, cohort_id in connection.execute(
        query.where(traits.c.programme_id == programme_id).distinct()
    ):
        found.setdefault(listing_id, set()).add(cohort_id)
    return found


def show_basis(connection: Connection, cohort_id: int, trait_id: int, listing_ids: list[int]) -> None:
    """Put these listings' column on show in the cohort, in place of the trait's others."""
    of_trait = exists().where(
        trait_listings.c.id == bases_on_show.c.trait_listing_id, trait_listings.c.trait_id == trait_id
    )
    connection.execute(delete(bases_on_show).where(bases_on_show.c.cohort_id == cohort_id, of_trait))
    insert_columns(connection, bases_on_show, cohort_id=cohort_id, trait_listing_id=listing_ids)


def _names(record: type[Trait | TraitListing]) -> list[str]:
    return [field.name for field in fields(record)]


def _stored(record: Trait | TraitListing) -> dict[str, object]:
    return {name: value for name, value in asdict(record).items() if name != "id"}
