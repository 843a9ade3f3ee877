"""The recursions arrow by arrow, for models with silent states.

A column holds the emitting states at an observation, and then the silent states that may follow it, each after all that
lead to it. Before the first observation there is a column with the start and the silent states alone.
"""
