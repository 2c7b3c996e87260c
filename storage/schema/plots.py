"""Tables for field trials: what each import said of them, and the trials and plots that follow from that."""

from sqlalchemy import (
    Boolean,
    CheckConstraint,
    Column,
    Double,
    ForeignKey,
    Integer,
    LargeBinary,
    Table,
    Text,
)

from storage.schema.base import identity, metadata, owner

trials = Table(
    "trials",
    metadata,
    identity(),
    owner("programme_id", "programmes"),
    Column("name", Text, nullable=False),
    Column("year", Integer),
    Column("location", Text),
    Column("stage", Text),
    Column("design", Text),
    sqlite_autoincrement=True,
)

# A plot keeps its id while any import lists it. The latest listing to give a line or a position stands.
plots = Table("plots", metadata, identity(), owner("trial_id", "trials"), sqlite_autoincrement=True)

# An import described this trial.
trial_listings = Table(
    "trial_listings",
    metadata,
    identity(),
    owner("import_id", "imports"),
    Column("name", Text, nullable=False),
    Column("env", Text),
    Column("location", Text),
    Column("experiment", Text),
    Column("year", Integer),
    Column("stage", Text),
    Column("design", Text),
    # Whose ids this `outside_id` and those of its plots are.
    Column("source", Text),
    Column("outside_id", Text),
    Column("name_given", Boolean, nullable=False),
)

# An import described this plot.
plot_listings = Table(
    "plot_listings",
    metadata,
    owner("import_id", "imports", key=True, index=False),
    Column("position", Integer, primary_key=True, autoincrement=False),
    owner("trial_listing_id", "trial_listings"),
    # Empty where the file names only the plot.
    owner("listing_id", "listings", nullable=True),
    # It follows from all the listings, and is empty while none says what line grew here.
    Column("plot_id", Integer, ForeignKey("plots.id", ondelete="SET NULL"), index=True),
    Column("is_check", Boolean, nullable=False),
    Column("outside_id", Text),
    # The id by which Field Book and Breedbase know the plot.
    Column("name", Text),
    Column("set", Text),
    Column("rep", Text),
    Column("block", Text),
    Column("plot", Text),
    Column("row", Double),
    Column("col", Double),
)

# An import's observations of one trait, as little-endian arrays of one length.
plot_traits = Table(
    "plot_traits",
    metadata,
    owner("trait_listing_id", "trait_listings", key=True, index=False),
    # int32: each one's plot listing, by its position in the import.
    Column("positions", LargeBinary, nullable=False),
    # float64.
    Column("measurements", LargeBinary, nullable=False),
    # float64: seconds since 1970 by the clock in the field, NaN where unknown.
    Column("times", LargeBinary),
    # Whether the mean, the first or the last of a plot's observations is its value.
    Column("repeats", Text, nullable=False),
)

# What is left out goes by the trait listings' label, and follows it when that changes.
trials_left_out = Table(
    "trials_left_out",
    metadata,
    owner("trial_id", "trials", key=True, index=False),
    Column("label", Text, primary_key=True),
)

# The value is part of the key, so that one which a later file has corrected counts again.
observations_left_out = Table(
    "observations_left_out",
    metadata,
    owner("plot_id", "plots", key=True, index=False),
    Column("label", Text, primary_key=True),
    Column("value", Double, primary_key=True),
)

# A source's id for a line or a trait that an import named.
outside_ids = Table(
    "outside_ids",
    metadata,
    identity(),
    owner("import_id", "imports"),
    owner("listing_id", "listings", nullable=True),
    owner("trait_listing_id", "trait_listings", nullable=True),
    Column("source", Text, nullable=False),
    Column("outside_id", Text, nullable=False),
    CheckConstraint("(listing_id IS NULL) <> (trait_listing_id IS NULL)", name="of_one_thing"),
)
