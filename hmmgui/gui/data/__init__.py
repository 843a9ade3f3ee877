"""Importing data, and showing it decoded."""
