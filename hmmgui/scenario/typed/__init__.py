"""Typed or pasted observations as a sequence of the document."""
