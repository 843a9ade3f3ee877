"""Figures of the Markov chain."""
