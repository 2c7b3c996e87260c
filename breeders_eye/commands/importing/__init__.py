"""Bringing data in, looking at a file first, and taking an import out again."""
