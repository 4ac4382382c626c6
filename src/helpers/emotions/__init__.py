"""Emotion vectors, the self-report and steering."""
