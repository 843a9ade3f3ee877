"""The pages that question the best path."""
