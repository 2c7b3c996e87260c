"""Traits with bases, a pedigree, prediction runs, and imports that own what they say."""

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    pass
