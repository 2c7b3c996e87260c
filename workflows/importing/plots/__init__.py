"""Importing plots. Each import keeps what it said, and `replay` derives trials and plots from that."""

from workflows.importing.plots.deriving import replay
from workflows.importing.plots.storing import store

__all__ = ["replay", "store"]
