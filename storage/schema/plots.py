"""Tables for field plots. Each file is kept as it came; later files' values stand when they are read."""

from sqlalchemy import Boolean, Column, Double, Integer, LargeBinary, Table, Text

from storage.schema.base import metadata, owner

plots = Table(
    "plots",
    metadata,
    owner("import_id", "imports", key=True, index=False),
    Column("position", Integer, primary_key=True, autoincrement=False),
    owner("line_id", "lines"),
    Column("is_check", Boolean, nullable=False),
    # The id by which Field Book and Breedbase know the plot.
    Column("name", Text),
    Column("env", Text, nullable=False),
    Column("year", Integer),
    Column("location", Text),
    Column("set", Text),
    Column("rep", Text),
    Column("block", Text),
    Column("plot", Text),
    Column("row", Double),
    Column("col", Double),
    owner("listing_id", "listings", nullable=True),
)

# A trait's value for each of an import's plots, by position: little-endian float64, NaN where missing.
plot_traits = Table(
    "plot_traits",
    metadata,
    owner("import_id", "imports", key=True, index=False),
    Column("position", Integer, primary_key=True, autoincrement=False),
    Column("name", Text, nullable=False),
    Column("measurements", LargeBinary, nullable=False),
    owner("trait_listing_id", "trait_listings", nullable=True),
)
