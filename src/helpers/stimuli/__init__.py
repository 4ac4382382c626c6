"""Validated inputs: probes, stories, carriers, profiles and the model registry."""
