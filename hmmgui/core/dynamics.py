"""Start, transition and end, laid out as the kernels read them."""

import numpy as np

from hmmgui.core.arrays import Floats, log


class Dynamics:
    def __init__(self, start: Floats, transition: Floats, end: Floats | None) -> None:
        n = len(start)
        self.n_states = n
        # The transitions, then a row for the start and one for the end.
        self.moves = np.empty((n + 2, n))
        self.moves[:n], self.moves[n], self.moves[n + 1] = transition, start, 1 if end is None else end
        self.log_moves = log(self.moves)
        # The states that lead to j are sources[offsets[j] : offsets[j + 1]].
        targets, sources = np.nonzero(transition.T)
        self.sources = np.ascontiguousarray(sources)
        self.offsets = np.searchsorted(targets, np.arange(n + 1))

    @property
    def log_transition(self) -> Floats:
        return self.log_moves[:-2, : self.n_states]

    @property
    def log_start(self) -> Floats:
        return self.log_moves[-2, : self.n_states]

    @property
    def log_end(self) -> Floats:
        return self.log_moves[-1, : self.n_states]
