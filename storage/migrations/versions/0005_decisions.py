"""Reasons that say whether they are about merit."""

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    pass
