"""The tables of start, transition and emission probabilities."""
