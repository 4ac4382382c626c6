"""The empty-chair command."""
