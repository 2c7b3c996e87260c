"""Serving the app, and looking after its people and backups."""
