"""Exports from the window."""

from hmmgui.gui.exporting.dialog import export, export_report
from hmmgui.gui.exporting.exercise import new_exercise

__all__ = ["export", "export_report", "new_exercise"]
