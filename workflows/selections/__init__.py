"""A selection: its log, the state that follows from it, its settings and its limits."""
