"""Tables for selections: each is an append-only log of events."""

from sqlalchemy import (
    JSON,
    Boolean,
    Column,
    DateTime,
    Double,
    ForeignKey,
    Integer,
    LargeBinary,
    Table,
    Text,
    UniqueConstraint,
)

from storage.schema.base import identity, metadata, owner

selections = Table(
    "selections",
    metadata,
    identity(),
    # Names the selection to a browser's outbox, which may outlive this database.
    Column("uid", Text, nullable=False),
    owner("cohort_id", "cohorts"),
    Column("name", Text, nullable=False),
    # Empty where the selection is the programme's: imported, or settled in a meeting.
    Column("breeder", Text),
    owner("import_id", "imports", nullable=True),
    Column("started_at", DateTime, nullable=False),
    Column("finished_at", DateTime),
    # Its `uid` before it first moved in an archive. Workbooks and field files go on naming it by this.
    Column("first_uid", Text),
    # What it decides on: the cohort's lines, or crosses. A cross plan's marks are in `cross_marks`.
    Column("subject", Text, nullable=False, server_default="lines"),
    sqlite_autoincrement=True,
)

events = Table(
    "events",
    metadata,
    identity(),
    owner("selection_id", "selections"),
    # Made by the sender, so that an event sent twice is stored once.
    Column("uid", Text, nullable=False),
    Column("kind", Text, nullable=False),
    Column("made_by", Text, nullable=False),
    Column("made_at", DateTime, nullable=False),
    Column("round", Integer, nullable=False),
    # The latest import whose trait values the breeder saw.
    Column("data_version", Integer, nullable=False),
    Column("detail", JSON, nullable=False),
    UniqueConstraint("selection_id", "uid"),
    sqlite_autoincrement=True,
)

# What an event says of each line. An empty column leaves that part as it was.
marks = Table(
    "marks",
    metadata,
    owner("event_id", "events", key=True, index=False),
    owner("entry_id", "entries", key=True),
    Column("verdict", Text),
    Column("reason", Text),
    Column("note", Text),
    Column("tags", JSON(none_as_null=True)),
    Column("shown_index", Double),
    Column("destination", Text),
    # Whether the reason is about merit. It is stored, so that a decision always trains as it first did.
    Column("merit", Boolean),
)

# The imports that carried a list's accepted lines out of its cohort, so that a later carry replaces them.
carries = Table(
    "carries",
    metadata,
    owner("import_id", "imports", key=True, index=False),
    owner("cohort_id", "cohorts", index=False),
    Column("selection_id", Integer, ForeignKey("selections.id", ondelete="SET NULL")),
)

# Field Book identifiers that cannot be worked out again, because they were made from ids of a database.
issued_plot_ids = Table(
    "issued_plot_ids",
    metadata,
    owner("selection_id", "selections", key=True, index=False),
    owner("entry_id", "entries", key=True),
    Column("plot_id", Text, nullable=False),
)

# The last ranking as little-endian float64, so that reopening need not wait for a fit. Safe to delete.
rankings = Table(
    "rankings",
    metadata,
    owner("selection_id", "selections", key=True, index=False),
    Column("fingerprint", Text, nullable=False),
    Column("breeder_index", LargeBinary, nullable=False),
)
