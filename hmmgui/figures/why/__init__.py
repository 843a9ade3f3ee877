"""Figures that compare the best path with others."""
