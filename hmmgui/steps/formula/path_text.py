"""A path of states in words."""

from collections.abc import Callable

import numpy as np

from hmmgui.core.arrays import Indices

_MOST_SPELLED = 10  # Longer paths are given as runs.
_MOST_RUNS = 8


class PathText:
    """Finds the changes of state once, so that writing any part of the path takes constant time."""

    def __init__(self, path: Indices) -> None:
        self.path = path
        self._run_ends = np.append(np.flatnonzero(path[1:] != path[:-1]) + 1, len(path))

    def text(self, name: Callable[[int], str], start: int = 0, whole_up_to: int = _MOST_RUNS + 1) -> str:
        """From one time on: `A → B → B`, or `A × 48 → B × 18 → …` past `whole_up_to` runs."""
        if len(self.path) - start <= _MOST_SPELLED:
            return " → ".join(map(name, self.path[start:].tolist()))
        first = int(self._run_ends.searchsorted(start, "right"))
        ends, parts = self._run_ends[first:], []
        for end in (ends if len(ends) <= whole_up_to else ends[:_MOST_RUNS]).tolist():
            state = name(int(self.path[start]))
            parts.append(state if end - start == 1 else f"{state} × {end - start:,}")
            start = end
        return " → ".join(parts + ["…"] * (start < len(self.path)))
