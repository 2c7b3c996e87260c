"""Samples that own their match to a line, the year of a marker file, and marker positions."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"

# A settled alias held for every sample of that name in the programme.
_MOVE_MATCHES = """
UPDATE samples SET same_as = (
    SELECT lines.name
    FROM imports
    JOIN aliases ON aliases.programme_id = imports.programme_id
    JOIN lines ON lines.id = aliases.line_id
    WHERE imports.id = samples.import_id AND aliases.name = samples.name AND aliases.settled
)
"""


def upgrade() -> None:
    op.add_column("samples", sa.Column("same_as", sa.Text))
    op.add_column("panels", sa.Column("year", sa.Integer))
    op.execute(_MOVE_MATCHES)
    op.drop_table("aliases")
    op.create_table(
        "marker_positions",
        sa.Column("import_id", sa.Integer, nullable=False),
        sa.Column("markers", sa.JSON, nullable=False),
        sa.Column("chromosomes", sa.JSON, nullable=False),
        sa.Column("centimorgans", sa.JSON, nullable=False),
        sa.Column("base_pairs", sa.JSON, nullable=False),
        sa.ForeignKeyConstraint(
            ["import_id"], ["imports.id"], name="fk_marker_positions_import_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("import_id", name="pk_marker_positions"),
    )
