"""Paths and stretches of time in a few words."""

from hmmgui.core.arrays import Indices
from hmmgui.i18n import _
from hmmgui.scenario import Scenario
from hmmgui.steps.formula.notation import Notation
from hmmgui.steps.formula.path_text import PathText
from hmmgui.text.numerals import shorten

_MOST_STRETCHES = 4


def path_text(scenario: Scenario, path: Indices) -> str:
    return PathText(path).text(lambda state: shorten(scenario.states[state], 24))


def stretches_text(stretches: Indices, steps: int, notation: Notation) -> str:
    """t = 2, 49–66. `steps` is their number in all, for when they are too many to list."""
    times = (stretches[:_MOST_STRETCHES] + notation.first_time).tolist()
    listed = "t = " + ", ".join(str(first) if first == last else f"{first}–{last}" for first, last in times)
    if len(stretches) <= _MOST_STRETCHES:
        return listed
    return _("{times}, … ({count:,} steps)").format(times=listed, count=steps)
