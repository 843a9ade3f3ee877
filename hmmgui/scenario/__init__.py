"""The document: a model with names, as it was typed, and its sequences; its edits; its JSON."""

from hmmgui.scenario.document import Scenario, Stop
from hmmgui.scenario.grid import Cell, Grid
from hmmgui.scenario.series import Series
from hmmgui.scenario.variables import Part, Variable

__all__ = ["Cell", "Grid", "Part", "Scenario", "Series", "Stop", "Variable"]
