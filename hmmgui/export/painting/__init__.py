"""Figures painted by Qt, for the screen and for files alike."""
