"""Formulas: their tree, their terms, and the notation in which they are written."""
