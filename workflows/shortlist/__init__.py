"""From decisions to a final list: the chosen set, a second look, the meeting and the next stage."""
