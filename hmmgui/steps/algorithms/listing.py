"""The paths that the Paths page lists, with their probabilities."""

import math
from collections.abc import Callable, Sequence
from functools import cache

import numpy as np

from hmmgui import core
from hmmgui.core.arrays import Floats, Indices
from hmmgui.core.inference.factors import Path, differences
from hmmgui.core.inference.paths import log_path_count
from hmmgui.steps.algorithms.ranking import Ranking
from hmmgui.steps.formula.path_text import PathText
from hmmgui.steps.formula.terms import KEPT_TERMS
from hmmgui.steps.solution import Solution

MOST_LISTED = 5_000
_MOST_RANKED = 300  # With silent states the paths are found one by one.
_BEST_FEW = 10


def all_listed(n_states: int, length: int) -> bool:
    return length * math.log(n_states) <= math.log(MOST_LISTED)


class Listing:
    """All the paths in dictionary order, or else the best few. With silent states, only those that are possible."""

    def __init__(self, solution: Solution, best: int = 0) -> None:
        n, length, model = solution.n_states, solution.length, solution.model
        self._solution = solution
        self.log_count = log_path_count(model, solution.observations) if model.silent else length * math.log(n)
        self.few = self.log_count <= math.log(_MOST_RANKED) if model.silent else all_listed(n, length)
        self.complete = self.few and not best
        self.ranking: Ranking | None = None
        self.paths: Sequence[Indices] = []
        if self.complete and not model.silent:
            every = np.arange(n**length)[:, None] // n ** np.arange(length - 1, -1, -1) % n
            self.paths, factors = list(every), self._factors(Path(model, every))
        else:
            if solution.impossible_at is None and self.complete:
                found = core.best_paths(model, solution.observations, _MOST_RANKED + 1)
                self.paths = sorted((each.path for each in found), key=tuple)
            elif solution.impossible_at is None:
                self.ranking = Ranking(solution, best or _BEST_FEW)
                self.paths = [contrast.rival for contrast in self.ranking.contrasts]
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
