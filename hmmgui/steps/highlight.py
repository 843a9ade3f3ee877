"""What a step touches in the model, to be lit in the graph and the tables."""

from dataclasses import dataclass

from hmmgui.scenario import Cell


@dataclass(frozen=True)
class Highlight:
    parameters: frozenset[Cell] = frozenset()  # Used: drawn in the accent colour.
    rivals: frozenset[Cell] = frozenset()  # Weighed and passed over, like Viterbi's losing arrows.
    states: frozenset[int] = frozenset()
    variable: int | None = None  # The one that a forecast is of.
