"""The recursions over one model and its sequences."""
