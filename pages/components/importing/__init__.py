"""The parts of the screens that take files in."""
