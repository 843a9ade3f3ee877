"""Practice: the panel that asks for each next value."""
