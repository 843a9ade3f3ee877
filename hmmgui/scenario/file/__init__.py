"""A document as a JSON file."""
