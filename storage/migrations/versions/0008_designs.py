"""Designs of trials."""

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    op.create_table(
        "designs",
        _reference("designs", "import_id", "imports", "CASCADE"),
        _reference("designs", "cohort_id", "cohorts", "SET NULL"),
        _reference("designs", "selection_id", "selections", "SET NULL"),
        sa.Column("code", sa.Text, nullable=False),
        sa.Column("request", sa.JSON, nullable=False),
        sa.Column("summary", sa.JSON, nullable=False),
        sa.Column("reason", sa.Text, nullable=False),
        sa.Column("seed_in_store", sa.JSON, nullable=False),
        sa.PrimaryKeyConstraint("import_id", name="pk_designs"),
    )
    op.create_table(
        "design_fields",
        _reference("design_fields", "trial_listing_id", "trial_listings", "CASCADE"),
        sa.Column("rows", sa.Integer, nullable=False),
        sa.Column("cols", sa.Integer, nullable=False),
        sa.Column("serpentine", sa.Boolean, nullable=False),
        sa.Column("first_plot", sa.Integer, nullable=False),
        sa.PrimaryKeyConstraint("trial_listing_id", name="pk_design_fields"),
    )


def _reference(table: str, name: str, target: str, on_delete: str) -> sa.Column[int]:
    key = sa.ForeignKey(f"{target}.id", ondelete=on_delete, name=f"fk_{table}_{name}")
    return sa.Column(name, sa.Integer, key, nullable=on_delete != "CASCADE")
