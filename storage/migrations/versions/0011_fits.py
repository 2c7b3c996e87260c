"""Prepared markers and fits that outlast a restart."""

revision = "0011"
down_revision = "0010"


def upgrade() -> None:
    pass
