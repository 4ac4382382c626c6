"""What a notebook calls: each instrument, run on a named model and kept in the result store."""
