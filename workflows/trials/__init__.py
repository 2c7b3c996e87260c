"""Trial results: each trial's quality, the lines' means over trials, and genetic gain."""
