"""Tables for the analysis of trials: the breeder's answers to its questions, and its stored results."""

from sqlalchemy import Column, Double, LargeBinary, Table, Text

from storage.schema.base import metadata, owner

# What to multiply one file's values in a trial by.
unit_answers = Table(
    "unit_answers",
    metadata,
    owner("trial_id", "trials", key=True, index=False),
    owner("trait_listing_id", "trait_listings", key=True),
    Column("factor", Double, nullable=False),
    # The median of those values, by which they are known again in a later file.
    Column("level", Double, nullable=False),
)

# Suspect values that the breeder has looked at and kept.
plots_kept = Table(
    "plots_kept",
    metadata,
    owner("plot_id", "plots", key=True, index=False),
    owner("trait_listing_id", "trait_listings", key=True),
    Column("value", Double, nullable=False),
)

# Fits as NumPy archives of plain arrays. That of a series belongs to its last trial. Safe to delete.
trial_fits = Table(
    "trial_fits",
    metadata,
    owner("trial_id", "trials", key=True, index=False),
    owner("trait_id", "traits", key=True),
    Column("kind", Text, primary_key=True),
    # Of the data and the method. A fit is used only while it matches.
    Column("digest", Text, nullable=False),
    Column("arrays", LargeBinary, nullable=False),
)
