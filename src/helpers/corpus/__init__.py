"""Dated corpora: read, audit, split by author and cut into equal readings."""
