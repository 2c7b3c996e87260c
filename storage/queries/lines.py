"""Queries on lines: their names and other spellings, and what each import said of them."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from sqlalchemy import Connection, bindparam, delete, exists, insert, select, update

from storage.queries.bulk import insert_columns
from storage.schema.germplasm import entries, imports, lines
from storage.schema.markers import samples
from storage.schema.names import aliases, listings

Facts = dict[str, Any]
"""What one row of a file said: any of family, female_parent, male_parent, check, texts, decision and note."""


class Listing(NamedTuple):
    line_id: int
    entry_id: int | None
    facts: Facts


class Origin(NamedTuple):
    family: str | None = None
    female_parent: str | None = None
    male_parent: str | None = None


def line_ids(connection: Connection, programme_id: int, *, listed: bool = False) -> dict[str, int]:
    """By name. With `listed`, only the lines that a table names, not those known from a sample alone."""
    query = select(*lines.c["name", "id"]).where(lines.c.programme_id == programme_id)
    if listed:
        query = query.where(exists().where(listings.c.line_id == lines.c.id))
    return dict(connection.execute(query).all())


def ensure_lines(connection: Connection, programme_id: int, names: Iterable[str]) -> dict[str, int]:
    """Add those that are new, and return the ids of all the programme's lines."""
    known = line_ids(connection, programme_id)
    new = [name for name in dict.fromkeys(names) if name not in known]
    if not new:
        return known
    insert_columns(connection, lines, programme_id=programme_id, name=new)
    return line_ids(connection, programme_id)


def delete_unused_lines(connection: Connection, programme_id: int) -> None:
    unused = (~exists().where(table.c.line_id == lines.c.id) for table in (listings, samples, entries))
    connection.execute(delete(lines).where(lines.c.programme_id == programme_id, *unused))


def read_aliases(connection: Connection, programme_id: int, *, settled: bool = False) -> dict[str, str]:
    """Each other spelling's line name. With `settled`, only those that the breeder gave."""
    query = select(aliases.c.name, lines.c.name).join_from(aliases, lines)
    query = query.where(aliases.c.programme_id == programme_id)
    return dict(connection.execute(query.where(aliases.c.settled) if settled else query).all())


def set_aliases(
    connection: Connection, programme_id: int, line_of: Mapping[str, int], *, settled: bool
) -> None:
    if line_of:
        same = (aliases.c.programme_id == programme_id, aliases.c.name == bindparam("spelling"))
        connection.execute(delete(aliases).where(*same), [{"spelling": name} for name in line_of])
        connection.execute(
            insert(aliases).values(programme_id=programme_id, settled=settled),
            [{"name": name, "line_id": line_id} for name, line_id in line_of.items()],
        )


def add_listings(connection: Connection, import_id: int, rows: Sequence[Listing]) -> None:
    columns = {name: [row[at] for row in rows] for at, name in enumerate(Listing._fields)}
    insert_columns(connection, listings, import_id=import_id, **columns)


def read_listings(connection: Connection, programme_id: int) -> dict[int, list[Listing]]:
    """By import, oldest first."""
    query = select(*listings.c["import_id", "line_id", "entry_id", "facts"]).join(imports)
    found: dict[int, list[Listing]] = {}
    query = query.where(imports.c.programme_id == programme_id).order_by(listings.c.id)
    for import_id, *row in connection.execute(query):
        found.setdefault(import_id, []).append(Listing(*row))
    return found


def read_origins(connection: Connection, programme_id: int) -> dict[int, Origin]:
    query = select(*lines.c["id", *Origin._fields]).where(lines.c.programme_id == programme_id)
    return {line_id: Origin(*origin) for line_id, *origin in connection.execute(query)}


def set_origins(connection: Connection, origins: Mapping[int, Origin]) -> None:
    if origins:
        rows = [origin._asdict() | {"line": line_id} for line_id, origin in origins.items()]
        connection.execute(update(lines).where(lines.c.id == bindparam("line")), rows)


def check_lines(connection: Connection, cohort_ids: Collection[int]) -> set[int]:
    """The lines that are a check in any of these cohorts."""
    query = select(entries.c.line_id).where(entries.c.cohort_id.in_(cohort_ids), entries.c.is_check)
    return set(connection.scalars(query))
