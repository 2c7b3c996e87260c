"""Pulling from a breeding database. What is fetched becomes drafts, which are imported as files are."""
