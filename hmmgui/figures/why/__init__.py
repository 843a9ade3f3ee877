"""Figures that question the best path."""
