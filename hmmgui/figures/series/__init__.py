"""Plots of a decoded sequence."""
