"""Queries on lines: their names and other spellings, and what each import said of them."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, case, delete, exists, func, select

from storage.queries.bulk import MOST_PARAMETERS, as_text, decoded, insert_columns, plain_rows, update_rows
from storage.queries.pulls import is_replaced_listing
from storage.schema.germplasm import cohorts, entries, imports, lines
from storage.schema.markers import samples
from storage.schema.names import listings

Facts = dict[str, Any]
"""What one row of a file said: any of family, female_parent, male_parent, check, texts, decision and note."""


class Listing(NamedTuple):
    """An import's mention of a line."""

    name: str
    """As written."""
    line_id: int
    facts: Facts
    entry_id: int | None = None
    same_as: str | None = None
    year: int | None = None
    """Of its plots; once stored, also of its cohort."""
    import_id: int = 0
    id: int = 0


def line_ids(connection: Connection, programme_id: int, *, listed: bool = False) -> dict[str, int]:
    """By name. With `listed`, only the lines that a table names, not those known from a sample alone."""
    query = select(*lines.c["name", "id"]).where(lines.c.programme_id == programme_id)
    if listed:
        query = query.where(exists().where(listings.c.line_id == lines.c.id))
    return dict(plain_rows(connection, query))


def ensure_lines(connection: Connection, programme_id: int, names: Iterable[str]) -> dict[str, int]:
    """Add those that are new, and return the ids of these at least."""
    wanted = list(dict.fromkeys(names))
    query = select(*lines.c["name", "id"]).where(lines.c.programme_id == programme_id)
    asked = query if len(wanted) > MOST_PARAMETERS else query.where(lines.c.name.in_(wanted))
    known = dict(plain_rows(connection, asked))
    if new := [name for name in wanted if name not in known]:
        last = connection.scalar(select(func.max(lines.c.id))) or 0
        insert_columns(connection, lines, programme_id=programme_id, name=new)
        known.update(plain_rows(connection, query.where(lines.c.id > last)))
    return known


def delete_unused_lines(connection: Connection, programme_id: int) -> None:
    unused = (~exists().where(table.c.line_id == lines.c.id) for table in (listings, samples, entries))
    connection.execute(delete(lines).where(lines.c.programme_id == programme_id, *unused))


def read_spellings(connection: Connection, programme_id: int) -> dict[str, str]:
    """The line that each name in a table was last taken for, where that is spelt otherwise."""
    query = select(listings.c.name, lines.c.name).join_from(listings, lines).order_by(listings.c.id)
    query = query.where(lines.c.programme_id == programme_id, listings.c.name != lines.c.name)
    return dict(connection.execute(query).all())


def rename_lines(connection: Connection, names: Mapping[int, str]) -> None:
    update_rows(connection, lines, {line_id: {"name": name} for line_id, name in names.items()})


def add_listings(connection: Connection, import_id: int, rows: Sequence[Listing]) -> list[Listing]:
    """Returns them with their ids."""
    stored = ("name", "line_id", "facts", "entry_id", "same_as", "year")
    columns = {name: [getattr(row, name) for row in rows] for name in stored}
    insert_columns(connection, listings, import_id=import_id, **columns)
    latest = select(listings.c.id).where(listings.c.import_id == import_id).order_by(listings.c.id.desc())
    ids = reversed(connection.scalars(latest.limit(len(rows))).all())
    return [Listing._make((*row[: len(stored)], import_id, new)) for row, new in zip(rows, ids, strict=True)]


def move_listings(connection: Connection, moved: Iterable[Listing]) -> None:
    """Store their lines and entries."""
    places = {each.id: {"line_id": each.line_id, "entry_id": each.entry_id} for each in moved}
    update_rows(connection, listings, places)


def read_listings(connection: Connection, programme_id: int) -> list[Listing]:
    """Oldest first."""
    ours = select(imports.c.id).where(imports.c.programme_id == programme_id)
    return _read_listings(connection, listings.c.import_id.in_(ours))


def listings_of_cohort_lines(connection: Connection, cohort_id: int) -> list[Listing]:
    """All that any import says of the cohort's lines, oldest first."""
    members = entries.alias()
    ours = select(members.c.line_id).where(members.c.cohort_id == cohort_id)
    return _read_listings(connection, listings.c.line_id.in_(ours))


def listings_of_import_lines(connection: Connection, import_id: int) -> list[Listing]:
    """All that any import says of the lines that this one names, oldest first."""
    own = listings.alias()
    ours = select(own.c.line_id).where(own.c.import_id == import_id)
    return _read_listings(connection, listings.c.line_id.in_(ours))


def listings_of_lines(connection: Connection, line_ids: Sequence[int]) -> list[Listing]:
    """Each line's oldest first."""
    batches = (
        line_ids[start : start + MOST_PARAMETERS] for start in range(0, len(line_ids), MOST_PARAMETERS)
    )
    return [each for batch in batches for each in _read_listings(connection, listings.c.line_id.in_(batch))]


def check_lines(connection: Connection, cohort_ids: Collection[int]) -> set[int]:
    """The lines that are a check in any of these cohorts."""
    query = select(entries.c.line_id).where(entries.c.cohort_id.in_(cohort_ids), entries.c.is_check)
    return set(connection.scalars(query))


def _read_listings(connection: Connection, which: ColumnElement[bool]) -> list[Listing]:
    year = func.coalesce(cohorts.c.year, listings.c.year)
    # So a parent that was deleted on a server goes, and one that a file gave stays.
    standing = case((is_replaced_listing(), "{}"), else_=as_text(listings.c.facts))
    worked_out = {"year": year, "facts": standing}
    query = select(*(worked_out.get(name, listings.c[name]) for name in Listing._fields))
    query = query.select_from(listings.outerjoin(entries).outerjoin(cohorts)).where(which)
    if not (rows := plain_rows(connection, query.order_by(listings.c.import_id, listings.c.id))):
        return []
    names, line_ids, facts, *rest = zip(*rows, strict=True)
    return list(map(Listing._make, zip(names, line_ids, decoded(facts), *rest, strict=True)))
