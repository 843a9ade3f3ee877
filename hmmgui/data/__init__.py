"""Readers of data files and of other tools' models."""
