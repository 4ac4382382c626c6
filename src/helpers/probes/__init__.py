"""How a model expects a text to go on: scored endings and free continuations."""
