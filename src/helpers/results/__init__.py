"""Stored results, with their provenance."""
