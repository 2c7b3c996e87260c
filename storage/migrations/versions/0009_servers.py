"""Breeding databases, what came from them, and what was sent to them."""

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
    op.create_table("servers", sa.Column("address", sa.Text, primary_key=True))
    op.create_table(
        "pulls",
        _owner("import"),
        sa.Column("outside_id", sa.Text, primary_key=True),
        sa.Column("address", sa.Text, nullable=False),
        sa.Column("digest", sa.Text, nullable=False),
        sa.Column("answers", sa.JSON, nullable=False),
    )
    op.create_table(
        "pushes",
        _owner("programme"),
        sa.Column("address", sa.Text, primary_key=True),
        sa.Column("name", sa.Text, primary_key=True),
        sa.Column("outside_id", sa.Text),
        sa.Column("made_by", sa.Text, nullable=False),
        sa.Column("made_at", sa.DateTime, nullable=False),
    )


def _owner(name: str) -> sa.Column[int]:
    reference = sa.ForeignKey(f"{name}s.id", ondelete="CASCADE")
    return sa.Column(f"{name}_id", sa.Integer, reference, primary_key=True)
