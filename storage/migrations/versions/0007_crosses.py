"""Cross plans."""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    op.add_column("selections", sa.Column("subject", sa.Text, nullable=False, server_default="lines"))
    op.create_table(
        "crosses",
        sa.Column("id", sa.Integer, nullable=False),
        _owner("crosses", "programme_id", "programmes"),
        sa.Column("year", sa.Integer, nullable=False),
        sa.Column("female", sa.Text, nullable=False),
        sa.Column("male", sa.Text, nullable=False),
        sa.Column("family", sa.Text),
        sa.PrimaryKeyConstraint("id", name="pk_crosses"),
        sa.UniqueConstraint(
            "programme_id", "year", "female", "male", name="uq_crosses_programme_id_year_female_male"
        ),
        sa.UniqueConstraint("programme_id", "family", name="uq_crosses_programme_id_family"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "cross_marks",
        _owner("cross_marks", "event_id", "events"),
        _owner("cross_marks", "cross_id", "crosses"),
        sa.Column("verdict", sa.Text),
        sa.Column("reason", sa.Text),
        sa.Column("note", sa.Text),
        sa.Column("tags", sa.JSON(none_as_null=True)),
        sa.Column("merit", sa.Boolean),
        sa.PrimaryKeyConstraint("event_id", "cross_id", name="pk_cross_marks"),
    )
    op.create_index("ix_cross_marks_cross_id", "cross_marks", ["cross_id"])


def _owner(table: str, name: str, target: str) -> sa.Column[int]:
    key = sa.ForeignKey(f"{target}.id", ondelete="CASCADE", name=f"fk_{table}_{name}")
    return sa.Column(name, sa.Integer, key, nullable=False)
