"""Tables for crosses. A cross plan is a selection whose marks are on crosses."""

from sqlalchemy import JSON, Boolean, Column, Integer, Table, Text, UniqueConstraint

from storage.schema.base import identity, metadata, owner

# Parents are held by name, and a cross belongs to the programme. Once its seed exists, progeny must find
# their parents whatever becomes of the plan, or of the imports that brought those parents.
crosses = Table(
    "crosses",
    metadata,
    identity(),
    owner("programme_id", "programmes", index=False),
    # The year in which it is made, or 0 where its plan's cohort has none.
    Column("year", Integer, nullable=False),
    Column("female", Text, nullable=False),
    Column("male", Text, nullable=False),
    # Given when it is first accepted, and never changed or given again.
    Column("family", Text),
    UniqueConstraint("programme_id", "year", "female", "male"),
    UniqueConstraint("programme_id", "family"),
    sqlite_autoincrement=True,
)

# What an event says of each cross, as `marks` has it for lines.
cross_marks = Table(
    "cross_marks",
    metadata,
    owner("event_id", "events", key=True, index=False),
    owner("cross_id", "crosses", key=True),
    Column("verdict", Text),
    Column("reason", Text),
    Column("note", Text),
    Column("tags", JSON(none_as_null=True)),
    Column("merit", Boolean),
)
