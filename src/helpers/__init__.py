"""The library under The Empty Chair: what a language model inherits from the period it read."""
