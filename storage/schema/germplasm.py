"""Tables for what a programme imports: lines, cohorts and entries."""

from sqlalchemy import JSON, Boolean, Column, DateTime, Integer, Table, Text, UniqueConstraint

from storage.schema.base import identity, metadata, owner

programmes = Table(
    "programmes",
    metadata,
    identity(),
    Column("name", Text, nullable=False, unique=True),
    Column("simulated", Boolean, nullable=False),
    Column("settings", JSON, nullable=False),
    # A random token, replaced whenever something that rankings rest on changes. Caches key on it.
    Column("revision", Text, nullable=False),
    sqlite_autoincrement=True,
)

# An import's id is the version of the data that it brought, so ids are never reused.
imports = Table(
    "imports",
    metadata,
    identity(),
    owner("programme_id", "programmes"),
    Column("kind", Text, nullable=False),
    Column("file_name", Text, nullable=False),
    Column("digest", Text, nullable=False),
    Column("made_by", Text, nullable=False),
    Column("made_at", DateTime, nullable=False),
    Column("report", JSON, nullable=False),
    sqlite_autoincrement=True,
)

# A line's family and parents follow from its listings, since they depend on the year that is asked about.
lines = Table(
    "lines",
    metadata,
    identity(),
    owner("programme_id", "programmes", index=False),
    Column("name", Text, nullable=False),
    UniqueConstraint("programme_id", "name"),
)

# Cohorts are ordered by `year`, which is the import order where no name holds a year.
cohorts = Table(
    "cohorts",
    metadata,
    identity(),
    owner("programme_id", "programmes", index=False),
    Column("name", Text, nullable=False),
    Column("year", Integer, nullable=False),
    Column("stage", Text),
    UniqueConstraint("programme_id", "name"),
    sqlite_autoincrement=True,
)

entries = Table(
    "entries",
    metadata,
    identity(),
    owner("cohort_id", "cohorts", index=False),
    owner("line_id", "lines"),
    Column("is_check", Boolean, nullable=False),
    Column("attributes", JSON, nullable=False),
    UniqueConstraint("cohort_id", "line_id"),
    sqlite_autoincrement=True,
)
