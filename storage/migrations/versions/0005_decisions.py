"""Reasons that say whether they are about merit, and where an accepted line goes."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"

_NOT_MERIT = {"no seed", "mix-up", "other, not merit"}
"""Until now a rejection trained unless its reason was one of these, in any case."""


def upgrade() -> None:
    op.add_column("marks", sa.Column("destination", sa.Text))
    op.add_column("marks", sa.Column("merit", sa.Boolean))
    _flag_reasons(op.get_bind())


def _flag_reasons(connection: sa.Connection) -> None:
    marks = sa.table("marks", sa.column("reason", sa.Text), sa.column("merit", sa.Boolean))
    given = marks.c.reason != ""
    reasons = connection.scalars(sa.select(marks.c.reason).where(given).distinct())
    others = [reason for reason in reasons if reason.casefold() in _NOT_MERIT]
    connection.execute(marks.update().where(given).values(merit=marks.c.reason.not_in(others)))
