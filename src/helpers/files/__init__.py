"""One table reader and one safe writer."""
