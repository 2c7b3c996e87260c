"""Tables for traits, the columns that hold them, their values in cohorts, and the runs that predict them."""

from sqlalchemy import JSON, Boolean, Column, Double, Integer, Table, Text, UniqueConstraint

from storage.schema.base import identity, metadata, owner

# One identity in sheets, plots and predictions. It follows from the trait listings.
traits = Table(
    "traits",
    metadata,
    identity(),
    owner("programme_id", "programmes", index=False),
    Column("name", Text, nullable=False),
    # +1 where higher is better, -1 where lower is, 0 where neither.
    Column("direction", Integer, nullable=False),
    Column("unit", Text),
    Column("ontology_id", Text),
    UniqueConstraint("programme_id", "name"),
)

# An import had this column. Without an import, it is the breeder's correction to a trait.
trait_listings = Table(
    "trait_listings",
    metadata,
    identity(),
    owner("trait_id", "traits"),
    owner("import_id", "imports", nullable=True),
    Column("heading", Text, nullable=False),
    Column("basis", Text, nullable=False),
    # What the breeder said that the heading stands for.
    Column("same_as", Text),
    Column("direction", Integer),
    Column("direction_given", Boolean, nullable=False),
    Column("unit", Text),
    # The sites that a prediction was aimed at.
    Column("target", Text),
    # What the column is called in the programme. Like `trait_id`, it follows from the listings up to it.
    Column("label", Text, nullable=False),
    sqlite_autoincrement=True,
)

# The value of the latest import stands; earlier ones are what earlier decisions train with.
trait_values = Table(
    "trait_values",
    metadata,
    owner("listing_id", "listings", key=True, index=False),
    owner("trait_listing_id", "trait_listings", key=True),
    Column("value", Double),
    # For a predicted value, its expected accuracy from 0 to 1.
    Column("accuracy", Double),
    sqlite_with_rowid=False,
)

# The breeder has chosen this column's basis for its trait in this cohort.
bases_on_show = Table(
    "bases_on_show",
    metadata,
    owner("cohort_id", "cohorts", key=True, index=False),
    owner("trait_listing_id", "trait_listings", key=True),
)

prediction_runs = Table(
    "prediction_runs",
    metadata,
    owner("import_id", "imports", key=True, index=False),
    Column("settings", JSON, nullable=False),
    # Of the plots that it used; empty where any of them has no year.
    Column("last_year", Integer),
)

# A prediction run used this import's plots or markers.
prediction_sources = Table(
    "prediction_sources",
    metadata,
    owner("import_id", "imports", key=True, index=False),
    owner("source_id", "imports", key=True),
)
