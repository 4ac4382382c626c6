"""Names to loaded models. Only this package knows an architecture or a tokenizer's habits."""
