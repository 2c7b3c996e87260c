"""Designs of field trials."""
