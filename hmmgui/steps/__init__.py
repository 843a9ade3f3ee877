"""Each algorithm as a list of explained steps."""
