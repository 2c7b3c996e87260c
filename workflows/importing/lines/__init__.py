"""Importing tables of lines and trial lists: their cohorts, entries and past decisions."""
