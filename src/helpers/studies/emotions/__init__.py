"""What feeling a model attaches to a name."""
