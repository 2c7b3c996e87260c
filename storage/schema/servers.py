"""Tables for breeding databases: addresses, and what came and went. None of them holds a secret."""

from sqlalchemy import JSON, Column, DateTime, Table, Text

from storage.schema.base import metadata, owner

# Where people sign in, these are the only addresses that the app contacts.
servers = Table("servers", metadata, Column("address", Text, primary_key=True))

# An import brought this study or marker set whole, and so replaces what earlier pulls said of it.
pulls = Table(
    "pulls",
    metadata,
    owner("import_id", "imports", key=True, index=False),
    Column("outside_id", Text, primary_key=True),
    Column("address", Text, nullable=False),
    Column("digest", Text, nullable=False),
    # The breeder's answers, with which the next pull is read.
    Column("answers", JSON, nullable=False),
)

# A list is recorded before it is sent, and gets the server's id once that is known.
pushes = Table(
    "pushes",
    metadata,
    owner("programme_id", "programmes", key=True, index=False),
    Column("address", Text, primary_key=True),
    Column("name", Text, primary_key=True),
    Column("outside_id", Text),
    Column("made_by", Text, nullable=False),
    Column("made_at", DateTime, nullable=False),
)
