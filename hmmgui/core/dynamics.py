"""Start, transition and end, laid out as the kernels read them."""

from typing import TypeAlias

import numpy as np

from hmmgui.caching import cached_property
from hmmgui.core.arrays import Floats, Indices, log_sum, quiet
from hmmgui.core.arrows import Arrows
from hmmgui.core.kernels.rows import padded
from hmmgui.core.topology import silent_order

# Dynamics.arrays: moves, log_moves, sources, log_weights.
Moves: TypeAlias = tuple[Floats, Floats, Indices, Floats]


class Dynamics:
    """`moves` and `log_moves` hold the transitions, then a row for the start and one for the end.

    A step in logs visits only the possible transitions: the d-th of those into state j comes from sources[d, j] and
    has the log-probability log_weights[d, j], which is −inf once j has no more. Unless most are impossible, all
    are listed, in order.

    A model with silent states has `arrows` too, and its recursions read those. If it has no end, a path stops at the
    state that emitted the last observation.
    """

    @quiet
    def __init__(self, start: Floats, transition: Floats, end: Floats | None, silent: tuple[int, ...] = ()) -> None:
        n = self.n_states = len(start)
        memory = padded(3 * n + 4, n)
        self.moves, self.log_moves = memory[: n + 2], memory[n + 2 : 2 * n + 4]
        self.moves[:n, :n], self.moves[n, :n], self.moves[n + 1, :n] = transition, start, 1 if end is None else end
        self.silent_order: tuple[int, ...] = ()
        self.arrows: Arrows | None = None
        if silent:
            self.silent_order = silent_order(transition, silent)
            if end is None:
                self.moves[n + 1, silent] = 0
            moves = np.column_stack([self.moves[: n + 1, :n], np.append(self.moves[n + 1, :n], 0)])
            self.arrows = Arrows(moves, self.silent_order)
        np.log(self.moves, out=self.log_moves)
        depth = n if transition.all() else max(int(np.count_nonzero(transition, axis=0).max()), 1)
        if 3 * depth > n:
            sources, log_weights = np.arange(n).repeat(n).reshape(n, n), self.log_moves[:n]
        else:
            sources, log_weights = np.argsort(transition == 0, axis=0, kind="stable")[:depth].copy(), memory[-depth:]
            log_weights[:, :n] = self.log_moves[sources, np.arange(n)]
        self.arrays: Moves = self.moves, self.log_moves, sources, log_weights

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

    def with_silent(self, logs: Floats, *, starting: bool = False) -> Floats:
        """A column of logs with its silent states worked out from the others."""
        if self.silent_order:
            logs = logs.copy()
        for state in self.silent_order:
            ways = np.append(logs + self.log_transition[:, state], self.log_start[state] if starting else -np.inf)
            logs[state] = log_sum(ways)
        return logs
