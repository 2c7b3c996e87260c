"""Tables for designs of trials. A design is an import, whose listings are its trials and plots."""

from sqlalchemy import JSON, Boolean, Column, ForeignKey, Integer, Table, Text

from storage.schema.base import metadata, owner

designs = Table(
    "designs",
    metadata,
    owner("import_id", "imports", key=True, index=False),
    # A trial that has been sown outlives the list that it came from.
    Column("cohort_id", Integer, ForeignKey("cohorts.id", ondelete="SET NULL")),
    Column("selection_id", Integer, ForeignKey("selections.id", ondelete="SET NULL")),
    # With which its plot ids begin.
    Column("code", Text, nullable=False),
    # What the breeder asked for, with the seed of the randomisation.
    Column("request", JSON, nullable=False),
    Column("summary", JSON, nullable=False),
    Column("reason", Text, nullable=False),
    # By the lines' names.
    Column("seed_in_store", JSON, nullable=False),
)

# A place that no plot listing takes is a filler.
design_fields = Table(
    "design_fields",
    metadata,
    owner("trial_listing_id", "trial_listings", key=True, index=False),
    Column("rows", Integer, nullable=False),
    Column("cols", Integer, nullable=False),
    Column("serpentine", Boolean, nullable=False),
    Column("first_plot", Integer, nullable=False),
)
