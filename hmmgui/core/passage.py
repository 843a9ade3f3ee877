"""A chain's expected visits and first-passage times. Nothing is subtracted, so tiny chances keep their digits."""

import numpy as np

from hmmgui.core.arrays import Floats, Indices, quiet
from hmmgui.core.chain import ChainAnalysis, solve_transient


@quiet
def fundamental_matrix(transition: Floats, analysis: ChainAnalysis) -> Floats:
    """N = (I − Q)⁻¹ over the transient states: the expected visits to each column's state from each row's."""
    transient = list(analysis.transient)
    rows = transition[transient]
    exits = np.delete(rows, transient, axis=1).sum(axis=1) + analysis.leaks[transient]
    return solve_transient(rows[:, transient], exits[:, None], np.eye(len(transient)))[:, 1:]


@quiet
def first_passage_times(transition: Floats, analysis: ChainAnalysis) -> Floats:
    """The expected steps from each row's state to each column's: 0 on the diagonal, ∞ if it may never be reached."""
    classes = np.full(len(transition), -1)
    for number, states in enumerate(analysis.closed):
        classes[list(states)] = number
    return _passage_times(transition, analysis.leaks, np.ones(len(transition)), classes)


def _passage_times(moves: Floats, leaks: Floats, durations: Floats, classes: Indices) -> Floats:
    """The times to each half of the states come from the chain as it is seen in that half alone: O(N³) in all.

    `durations` is the expected time of each state's move, and `classes` has its closed class, or −1.
    """
    n = len(moves)
    times = np.zeros((n, n))
    halves = slice(0, n // 2), slice(n // 2, n)
    for kept, removed in (halves, halves[::-1]) if n > 1 else ():
        # A closed class with no state in the kept half never leads there, just as a leak does not.
        trapped = (classes[removed] >= 0) & ~np.isin(classes[removed], classes[kept])
        exits = np.column_stack([moves[removed, kept], leaks[removed] + trapped])
        solved = solve_transient(moves[removed, removed], exits, durations[removed, None])
        entry, lost, delay = solved[:, :-2], solved[:, -2], solved[:, -1]
        out = moves[kept, removed]
        times[kept, kept] = inner = _passage_times(
            moves[kept, kept] + out @ entry,
            leaks[kept] + out @ lost,
            durations[kept] + _weighted(out, delay),
            classes[kept],
        )
        times[removed, kept] = np.where(lost > 0, np.inf, delay)[:, None] + _weighted(entry, inner)
    return times


def _weighted(weights: Floats, times: Floats) -> Floats:
    """weights @ times, where 0 × ∞ is 0."""
    endless = np.isinf(times)
    total = weights @ np.where(endless, 0, times)
    return np.where(weights @ endless > 0, np.inf, total) if endless.any() else total
