"""Plots of training, of a search and of the lab."""
