"""Execute the notebooks and build the site."""
