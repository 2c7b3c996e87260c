"""Samples that own their match to a line, and marker positions."""

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    pass
