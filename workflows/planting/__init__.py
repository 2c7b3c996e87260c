"""The next trial: its design from a list of accepted lines, and the way on from its harvest."""
