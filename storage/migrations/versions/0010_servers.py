"""Breeding databases, and what was sent to them."""

revision = "0010"
down_revision = "0009"


def upgrade() -> None:
    pass
