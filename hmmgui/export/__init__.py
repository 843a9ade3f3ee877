"""Figures, tables, reports and scripts as files."""
