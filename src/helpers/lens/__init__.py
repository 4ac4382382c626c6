"""The Jacobian lens: fitting it and reading with it."""
