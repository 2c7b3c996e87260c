"""Answers about units and suspect plots, and the stored fits of trials."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    _create(
        "unit_answers",
        ["trial", "trait_listing"],
        sa.Column("factor", sa.Double, nullable=False),
        sa.Column("level", sa.Double, nullable=False),
    )
    _create("plots_kept", ["plot", "trait_listing"], sa.Column("value", sa.Double, nullable=False))
    _create(
        "trial_fits",
        ["trial", "trait"],
        sa.Column("kind", sa.Text, primary_key=True),
        sa.Column("digest", sa.Text, nullable=False),
        sa.Column("arrays", sa.LargeBinary, nullable=False),
    )


def _create(table: str, owners: list[str], *columns: sa.schema.SchemaItem) -> None:
    keys = [
        sa.Column(
            f"{name}_id", sa.Integer, sa.ForeignKey(f"{name}s.id", ondelete="CASCADE"), primary_key=True
        )
        for name in owners
    ]
    op.create_table(table, *keys, *columns)
    for name in owners[1:]:
        op.create_index(f"ix_{table}_{name}_id", table, [f"{name}_id"])
