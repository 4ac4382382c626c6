"""Verdicts on texts and readouts, from an endpoint, a batch, or local rules and models."""
