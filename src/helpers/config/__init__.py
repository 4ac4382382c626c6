"""Profiles and designs: the settings of a run."""
