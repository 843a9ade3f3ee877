"""The pages that step through an algorithm on the trellis."""
