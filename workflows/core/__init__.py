"""What every workflow stands on: the workspace, long jobs and the cache."""
