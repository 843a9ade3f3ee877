"""Where a model can start, move and stop, and with what probabilities."""

from collections.abc import Sequence
from graphlib import CycleError, TopologicalSorter
from heapq import heappop, heappush
from typing import NamedTuple

import numpy as np

from hmmgui.core.arrays import Array, Floats, Indices, Mask, read_only, reestimate_rows
from hmmgui.errors import InputError
from hmmgui.i18n import _


class Topology(NamedTuple):
    """moves[i, j] is P(next j | state i). If the model can stop, the end is target N, in a last column."""

    start: Floats
    moves: Floats
    silent: tuple[int, ...] = ()  # The states that emit nothing, in rising order.

    @classmethod
    def of(
        cls, start: Floats, transition: Floats, end: Floats | None = None, silent: tuple[int, ...] = ()
    ) -> "Topology":
        return cls(start, transition if end is None else read_only(np.column_stack([transition, end])), silent)

    @property
    def n_states(self) -> int:
        return len(self.start)

    @property
    def n_targets(self) -> int:
        return int(self.moves.shape[1])

    @property
    def stops(self) -> bool:
        return self.n_targets > self.n_states

    @property
    def transition(self) -> Floats:
        return self.moves[:, : self.n_states]

    @property
    def end(self) -> Floats | None:
        return self.moves[:, -1] if self.stops else None

    @property
    def arrows(self) -> Mask:
        return self.moves > 0

    def rows(self, transition: Array, end: Array) -> Array:
        """Counts or locks, laid out as `moves`."""
        return np.column_stack([transition, end]) if self.stops else transition

    def reordered(self, order: Indices) -> "Topology":
        """State i of the result is state order[i]."""
        targets = np.append(order, np.arange(self.n_states, self.n_targets))
        silent = tuple(np.flatnonzero(np.isin(order, self.silent)).tolist())
        return Topology(self.start[order], self.moves[np.ix_(order, targets)], silent)

    def between_emitting(self) -> Floats:
        """`moves` from one emitting state to the next, or to the end, summed over the ways through silent states."""
        moves = self.moves.copy() if self.silent else self.moves
        for state in self.silent:
            origins, targets = np.flatnonzero(moves[:, state]), np.flatnonzero(moves[state])
            moves[np.ix_(origins, targets)] += np.outer(moves[origins, state], moves[state, targets])
            moves[origins, state] = moves[state] = 0
        return moves

    def with_guess(self, start: Floats, transition: Floats, stop: float) -> "Topology":
        """A guess that knows of no zeros and no end, given this topology's. `stop` is the guess for P(end | state)."""
        moves = self.rows(transition * (1 - stop * self.stops), np.full(self.n_states, stop))
        return Topology(
            reestimate_rows(self.start, start * (self.start > 0), 0, None),
            reestimate_rows(self.moves, moves * self.arrows, 0, None),
            self.silent,
        )


class SilentLoop(InputError):
    """Silent states that lead to each other, so that a path could go round for ever without emitting."""

    def __init__(self, states: Sequence[int], names: Sequence[str] = ()) -> None:
        self.states = states
        message = _("A loop of silent states alone: {loop}. Let one of them emit, or remove one of its arrows.")
        super().__init__(message.format(loop=" → ".join(f"“{names[i]}”" if names else str(i) for i in states)))


def silence_problem(n_silent: int, n_states: int, *, hidden: bool) -> str:
    """Why so many states cannot be silent, if they cannot."""
    if n_silent and not hidden:
        return _("Every state of a visible chain is seen, so none can be silent.")
    return _("Every state is silent. At least one must emit.") if n_silent == n_states else ""


def silent_order(transition: Floats, silent: Sequence[int]) -> tuple[int, ...]:
    """The silent states, each after all that lead to it, and otherwise in the model's order."""
    states = np.array(silent, np.intp)
    among = (transition[states] > 0)[:, states]
    if not np.tril(among).any():
        return tuple(silent)
    sorter = TopologicalSorter({j: states[column].tolist() for j, column in zip(silent, among.T, strict=True)})
    try:
        sorter.prepare()
    except CycleError as error:
        raise SilentLoop(error.args[1]) from None
    order: list[int] = []
    ready: list[int] = []
    while sorter.is_active():
        for state in sorter.get_ready():
            heappush(ready, state)
        order.append(heappop(ready))
        sorter.done(order[-1])
    return tuple(order)


def count_moves(states: Indices, bounds: Indices, n: int) -> tuple[Floats, Floats, Floats]:
    """The starts, transitions and ends of joined paths. A move to or from a state of −1 (unknown) is left out."""
    # Row and column 0 collect the unknown states, and row and column n + 1 the starts and the ends.
    size, here = n + 2, states + 1
    following = np.append(here[1:], 0)
    following[bounds[1:] - 1] = n + 1
    counts = np.bincount(here * size + following, minlength=size**2).reshape(size, size).astype(np.float64)
    counts[-1] = np.bincount(here[bounds[:-1]], minlength=size)
    return counts[-1, 1:-1], counts[1:-1, 1:-1], counts[1:-1, -1]
