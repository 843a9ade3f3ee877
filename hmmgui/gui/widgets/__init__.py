"""Widgets that any panel or page may use."""
