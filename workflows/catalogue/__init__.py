"""What a programme holds: cohorts, lines, traits and markers."""
