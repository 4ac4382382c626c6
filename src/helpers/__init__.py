"""The library under The Empty Chair: what a language model inherits from the period it read."""

import warnings

# Libraries under us ask for widget progress bars in a notebook. Plain ones serve, and survive publishing.
warnings.filterwarnings("ignore", message="IProgress not found")
