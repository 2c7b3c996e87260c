"""Changing traits, their other headings and their values."""

import math

from sqlalchemy import Connection, delete, insert, select, update

from recommender.arrays import Floats, Ints
from storage.queries.bulk import insert_columns, insert_row
from storage.queries.cohorts import Trait
from storage.schema.germplasm import cohorts, entries, trait_values, traits
from storage.schema.names import trait_aliases


def list_traits(connection: Connection, programme_id: int) -> list[Trait]:
    query = select(*traits.c["id", "name", "direction"]).where(traits.c.programme_id == programme_id)
    return [Trait(*row) for row in connection.execute(query.order_by(traits.c.id))]


def add_trait(connection: Connection, programme_id: int, name: str, direction: int) -> Trait:
    trait_id = insert_row(connection, traits, programme_id=programme_id, name=name, direction=direction)
    return Trait(trait_id, name, direction)


def set_direction(connection: Connection, trait_id: int, direction: int) -> None:
    connection.execute(update(traits).where(traits.c.id == trait_id).values(direction=direction))


def read_aliases(connection: Connection, programme_id: int) -> dict[str, str]:
    """Each other heading's trait name."""
    query = select(trait_aliases.c.name, traits.c.name).join_from(trait_aliases, traits)
    return dict(connection.execute(query.where(traits.c.programme_id == programme_id)).all())


def set_alias(connection: Connection, programme_id: int, name: str, trait_id: int) -> None:
    same = (trait_aliases.c.programme_id == programme_id, trait_aliases.c.name == name)
    connection.execute(delete(trait_aliases).where(*same))
    connection.execute(insert(trait_aliases).values(programme_id=programme_id, name=name, trait_id=trait_id))


def add_values(
    connection: Connection, import_id: int, trait_id: int, entry_ids: Ints, values: Floats, accuracies: Floats
) -> None:
    """An accuracy is NaN where none is stated."""
    insert_columns(
        connection,
        trait_values,
        import_id=import_id,
        trait_id=trait_id,
        entry_id=entry_ids.tolist(),
        value=values.tolist(),
        accuracy=[None if math.isnan(accuracy) else accuracy for accuracy in accuracies.tolist()],
    )


def cohorts_by_trait(connection: Connection, programme_id: int) -> dict[int, set[int]]:
    """For each trait, the cohorts that have values of it."""
    query = select(trait_values.c.trait_id, entries.c.cohort_id).select_from(
        trait_values.join(entries).join(cohorts)
    )
    found: dict[int, set[int]] = {}
    for trait_id, cohort_id in connection.execute(
        query.where(cohorts.c.programme_id == programme_id).distinct()
    ):
        found.setdefault(trait_id, set()).add(cohort_id)
    return found


def merge_trait(connection: Connection, programme_id: int, trait: Trait, into: Trait) -> None:
    """The two must share no cohort."""
    for table in (trait_values, trait_aliases):
        connection.execute(update(table).where(table.c.trait_id == trait.id).values(trait_id=into.id))
    connection.execute(delete(traits).where(traits.c.id == trait.id))
    set_alias(connection, programme_id, trait.name, into.id)
