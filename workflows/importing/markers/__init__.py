"""Importing marker files and maps, and giving each sample its line."""
