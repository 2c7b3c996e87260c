"""Tables for what each import said of lines and cohorts. What they are now follows from these."""

from sqlalchemy import JSON, Boolean, Column, Integer, Table, Text

from storage.schema.base import identity, metadata, owner

# An import named this line, perhaps in a cohort.
listings = Table(
    "listings",
    metadata,
    identity(),
    owner("import_id", "imports"),
    # These two follow from the listings up to this one, and can change when an import is removed.
    owner("line_id", "lines"),
    owner("entry_id", "entries", nullable=True),
    Column("facts", JSON, nullable=False),
    # As written.
    Column("name", Text, nullable=False),
    # The line that the breeder said it is.
    Column("same_as", Text),
    # Of its plots. A listing in a cohort has the cohort's year.
    Column("year", Integer),
)

# An import put lines in this cohort. Without an import, it is the breeder's correction.
cohort_listings = Table(
    "cohort_listings",
    metadata,
    identity(),
    owner("cohort_id", "cohorts"),
    owner("import_id", "imports", nullable=True),
    Column("name", Text, nullable=False),
    Column("year", Integer, nullable=False),
    # Otherwise the year counts only if this listing is the cohort's first.
    Column("year_given", Boolean, nullable=False),
    Column("stage", Text),
    # Otherwise it is from a column of the file.
    Column("stage_given", Boolean, nullable=False),
    sqlite_autoincrement=True,
)


# How the breeder said that a file is to be read. Later files with the same headers are read so too.
readings = Table(
    "readings",
    metadata,
    owner("import_id", "imports", key=True, index=False),
    # A digest of the headers, as they are found without any answer.
    Column("headers", Text, nullable=False),
    Column("header_row", Integer, nullable=False),
    Column("hints", JSON, nullable=False),
)
