"""How far a drag or a key moves a value."""

import math

from hmmgui.scenario import Cell, Scenario
from hmmgui.scenario.edits import values


def moved_by_notches(before: Scenario, cell: Cell, notches: float) -> Scenario:
    """A notch is 0.01 of a probability, and about a hundredth of any other value.

    Pass the document as it stood when the gesture began, so that going back restores it exactly.
    """
    if not round(notches):
        return before
    value = before.value(cell)
    places = 2 if before.is_probability(cell) else 2 - round(math.log10(abs(value) or 1))
    return values.drag_value(before, cell, round(value + notches * 10.0**-places, places))
