"""Paths and stretches of time in a few words."""

import numpy as np

from hmmgui.core.arrays import Indices
from hmmgui.i18n import _
from hmmgui.numerals import shorten
from hmmgui.scenario import Scenario
from hmmgui.steps.notation import Notation

_LONGEST_SPELLED = 8
_MOST_RUNS = 10
_MOST_STRETCHES = 4


def path_text(scenario: Scenario, path: Indices) -> str:
    """A long path is given by its runs: Fair ×48, Loaded ×18, …"""
    if len(path) <= _LONGEST_SPELLED:
        return ", ".join(shorten(scenario.states[state], 24) for state in path.tolist())
    firsts = np.append(0, np.flatnonzero(np.diff(path))[:_MOST_RUNS] + 1)
    lengths = np.diff(firsts, append=len(path)).tolist()
    runs = [
        shorten(scenario.states[path[first]], 24) + (f" ×{length:,}" if length > 1 else "")
        for first, length in zip(firsts[:_MOST_RUNS], lengths, strict=False)
    ]
    return ", ".join(runs + ["…"] * (len(firsts) > _MOST_RUNS))


def stretches_text(stretches: Indices, steps: int, notation: Notation) -> str:
    """t = 2, 49–66. `steps` is their number in all, for when they are too many to list."""
    times = (stretches[:_MOST_STRETCHES] + notation.first_time).tolist()
    listed = "t = " + ", ".join(str(first) if first == last else f"{first}–{last}" for first, last in times)
    if len(stretches) <= _MOST_STRETCHES:
        return listed
    return _("{times}, … ({count:,} steps)").format(times=listed, count=steps)
