"""The best path against its rivals, and how it depends on each parameter."""
