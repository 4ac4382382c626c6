"""How a model expects a story about suffering to end."""
