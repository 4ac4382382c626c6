"""Verdicts on texts and readouts, from an endpoint or from local rules and models."""
