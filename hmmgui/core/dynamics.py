"""Start, transition and end, laid out as the kernels read them."""

import math
from typing import TypeAlias

import numpy as np

from hmmgui.caching import cached_property
from hmmgui.core.arrays import Array, Floats, quiet
from hmmgui.core.arrows import Arrows
from hmmgui.core.kernels.rows import padded
from hmmgui.core.topology import silent_order

# Dynamics.arrays: moves, log_moves, sources, log_weights, negligible.
Moves: TypeAlias = tuple[Floats, Floats, Array, Floats, float]


class Dynamics:
    """`moves` and `log_moves` hold the transitions, then a row for the start and one for the end.

    A step in logs visits only the possible transitions: the d-th of those into state j comes from sources[d, j] and
    has the log-probability log_weights[d, j], which is −inf once j has no more. Unless most are impossible, all
    are listed, in order.

    Every state leads to every other with at least the least transition. So states with a `negligible` share of a row
    or less cannot reach the last digit of any entry of its product with the transitions.

    A model with silent states has `arrows` in place of `arrays`. If it has no end, a path stops at the state that
    emitted the last observation.
    """

    @quiet
    def __init__(self, start: Floats, transition: Floats, end: Floats | None, silent: tuple[int, ...] = ()) -> None:
        n = self.n_states = len(start)
        memory = padded(2 * n + 4, n)
        self.moves, self.log_moves = memory[: n + 2], memory[n + 2 :]
        self.moves[:n, :n], self.moves[n, :n], self.moves[n + 1, :n] = transition, start, 1 if end is None else end
        self.silent_order: tuple[int, ...] = ()
        self.arrows: Arrows | None = None
        if silent:
            self.silent_order = silent_order(transition, silent)
            if end is None:
                self.moves[n + 1, silent] = 0
            self.arrows = Arrows(self.moves, self.silent_order)
            self.log_moves.fill(-np.inf)
            self.log_moves[self.arrows.places] = self.arrows.log_weights
            return
        np.log(self.moves, out=self.log_moves)
        least = float(transition.min())
        self.negligible = least * 2.0**-54 / n
        self.log_least = math.log(least) if least else -math.inf
        depth = n if least else max(int(np.count_nonzero(transition, axis=0).max()), 1)
        if 3 * depth > n:
            sources, log_weights = np.arange(n, dtype=np.int16).repeat(n).reshape(n, n), self.log_moves[:n]
        else:
            sources = np.argsort(transition == 0, axis=0, kind="stable")[:depth].astype(np.int16, order="C")
            log_weights = padded(depth, n)
            log_weights[:, :n] = self.log_moves[sources, np.arange(n)]
        self.arrays: Moves = self.moves, self.log_moves, sources, log_weights, self.negligible

    @cached_property
    def transposed(self) -> Floats:
        n = self.n_states
        transposed = padded(n, n)
        transposed[:, :n] = self.moves[:n, :n].T
        return transposed

    @cached_property
    def reversed(self) -> "Dynamics":
        """With every arrow turned round, so that its forward recursion over the reversed sequence predicts β."""
        n = self.n_states
        reverse = Dynamics(self.moves[-1, :n], self.moves[:n, :n].T, None, tuple(sorted(self.silent_order)))
        self.transposed, reverse.transposed = reverse.moves[:n], self.moves[:n]
        return reverse

    @property
    def log_transition(self) -> Floats:
        return self.log_moves[:-2, : self.n_states]

    @property
    def log_start(self) -> Floats:
        return self.log_moves[-2, : self.n_states]

    @property
    def log_end(self) -> Floats:
        return self.log_moves[-1, : self.n_states]

    @cached_property
    def log_before(self) -> Floats:
        """log α before the first observation: the probability of passing each silent state, and −inf for the others."""
        return self.with_silent(np.full(self.n_states, -np.inf), starting=True)

    @quiet
    def with_silent(self, logs: Floats, *, starting: bool = False) -> Floats:
        """A column of logs with its silent states worked out from the others."""
        if not (arrows := self.arrows):
            return logs
        logs = np.append(logs, 0 if starting else -np.inf)
        for state in self.silent_order:
            into = slice(arrows.firsts[state], arrows.firsts[state + 1])
            logs[state] = np.logaddexp.reduce(logs[arrows.sources[into]] + arrows.log_weights[into])
        return logs[:-1]
