"""The paths that All paths lists, with their probabilities."""

import math
from collections.abc import Callable, Sequence
from functools import cache

import numpy as np

from hmmgui import core
from hmmgui.core.arrays import Floats, Indices
from hmmgui.core.inference.factors import Path, differences
from hmmgui.core.inference.paths import log_path_count
from hmmgui.steps.formula.path_text import PathText
from hmmgui.steps.formula.terms import KEPT_TERMS
from hmmgui.steps.solution import Solution

MOST_LISTED = 5_000
_MOST_RANKED = 300  # With silent states the paths are found one by one.
_BEST_FEW = 10
_MOST_KEPT_CELLS = 3_000_000


def all_listed(n_states: int, length: int) -> bool:
    return length * math.log(n_states) <= math.log(MOST_LISTED)


class Listing:
    """All the paths in dictionary order, or else the best few. With silent states, only those that are possible."""

    def __init__(self, solution: Solution) -> None:
        n, length, model = solution.n_states, solution.length, solution.model
        self._solution = solution
        self.log_count = log_path_count(model, solution.observations) if model.silent else length * math.log(n)
        self.complete = self.log_count <= math.log(_MOST_RANKED) if model.silent else all_listed(n, length)
        self.paths: Sequence[Indices] = []
        if self.complete and not model.silent:
            every = np.arange(n**length)[:, None] // n ** np.arange(length - 1, -1, -1) % n
            self.paths, factors = list(every), self._factors(Path(model, every))
        else:
            count = _MOST_RANKED + 1 if self.complete else max(2, min(_BEST_FEW, _MOST_KEPT_CELLS // length))
            if solution.impossible_at is None:
                found = [each.path for each in core.best_paths(model, solution.observations, count)]
                self.paths = sorted(found, key=tuple) if self.complete else found
            factors = np.array([self._factors(Path(model, path)) for path in self.paths]).reshape(-1, length + 1)
        self.later = factors[:, KEPT_TERMS:length].sum(axis=1)
        self._running = factors.cumsum(axis=1)
        self.logs = self._running[:, -1]
        self.sums, self.maxima = np.logaddexp.accumulate(self.logs), np.maximum.accumulate(self.logs)
        # Where each runner-up first leaves the best path, which is the place to look at.
        runners_up = () if self.complete else range(1, len(self.paths))
        self.detours = {k: int(differences(model, self.paths[k], self.paths[0])[1][0]) for k in runners_up}
        self._texts = {} if self.complete else dict(enumerate(map(PathText, self.paths)))
        self.path = cache(lambda number: Path(model, self.paths[number]))

    def _factors(self, path: Path) -> Floats:
        """For each time its move and its emission, and then the stop."""
        factors = path.move_logs(np.arange(self._solution.length + 1))
        factors[..., :-1] += path.emission_logs(self._solution.observations, path.times)
        return factors

    def text(self, number: int, name: Callable[[int], str]) -> str:
        return (self._texts.get(number) or PathText(self.paths[number])).text(name)

    def column(self, number: int, time: int) -> Floats:
        """A path's product so far, in the cells that it passes."""
        path, column = self.path(number), np.full(self._solution.n_states, np.nan)
        log = self._running[number, time] if time >= 0 else 0.0
        if time >= 0:
            column[path.emitting[time]] = log
        silent = np.array(path.arrows_of(time + 1)[:-1], np.intp)
        column[path.states[silent]] = log + path.arrow_logs(silent).cumsum()
        return column
