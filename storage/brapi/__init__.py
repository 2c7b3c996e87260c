"""Breeding databases, over BrAPI 2. What is pulled becomes the same records as a file does."""
