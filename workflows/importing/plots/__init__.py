"""Importing plots. Each import keeps what it said, and `replay` derives trials and plots from that."""

from workflows.importing.plots.deriving import replay
from workflows.importing.plots.harvests import joined_to_designs
from workflows.importing.plots.storing import store

__all__ = ["joined_to_designs", "replay", "store"]
