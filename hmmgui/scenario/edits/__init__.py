"""Edits of a document. Each is a function from one Scenario to the next."""
