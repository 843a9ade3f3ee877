"""The factors of a path's probability, as logs."""

from typing import NamedTuple

import numpy as np

from hmmgui.core.arrays import Array, Floats, Indices
from hmmgui.core.kernels.jit import chunks
from hmmgui.core.model import HMM


class Path(NamedTuple):
    """The pairs (t, states[t]); or several paths of one length, a row each.

    Move t leads into time t, so move 0 is the start, and the one past the last time is the stop. Where the model
    cannot stop, that one is not among `moves`, and its log is 0.
    """

    model: HMM
    states: Indices

    @property
    def times(self) -> Indices:
        return np.arange(self.states.shape[-1])

    @property
    def n_moves(self) -> int:
        return int(self.states.shape[-1] + self.model.topology.stops)

    @property
    def moves(self) -> Indices:
        return np.arange(self.n_moves)

    def move_logs(self, moves: Indices) -> Floats:
        dynamics, states, length = self.model.dynamics, self.states, self.states.shape[-1]
        logs: Floats = dynamics.log_transition[states[..., moves - 1], states[..., np.minimum(moves, length - 1)]]
        logs[..., moves == 0] = dynamics.log_start[states[..., :1]]
        logs[..., moves == length] = dynamics.log_end[states[..., -1:]]
        return logs

    def emission_parts(self, observations: Array, times: Indices) -> tuple[Floats, Floats]:
        """The emission at each of these times, as a part that depends on the state plus a shift that does not."""
        states = self.states[..., times]
        logs, shifts = np.empty(states.shape), np.empty(len(times))
        for first, last in chunks(0, len(times), self.model.n_states):
            evidence = self.model.emitter.evidence(observations[times[first:last]], scaled=False)
            logs[..., first:last] = evidence.logs[evidence.rows, states[..., first:last]]
            shifts[first:last] = evidence.shifts[evidence.rows]
        return logs, shifts

    def emission_logs(self, observations: Array, times: Indices) -> Floats:
        logs, shifts = self.emission_parts(observations, times)
        return logs + shifts


def differences(path: Indices, other: Indices) -> tuple[Indices, Indices]:
    """The times at which two paths make different moves, and those at which they are in different states."""
    differs = path != other
    return np.flatnonzero(np.append(differs, False) | np.append(False, differs)), np.flatnonzero(differs)


def factor_pairs(model: HMM, observations: Array, path: Indices, other: Indices) -> tuple[Floats, Floats]:
    """The moves and the emissions at the `differences`, each with a row for either path. Emissions have no shift."""
    both, (moves, states) = Path(model, np.stack([path, other])), differences(path, other)
    return both.move_logs(moves), both.emission_parts(observations, states)[0]


def stretches(times: Indices) -> Indices:
    """The first and the last time of each run of consecutive times, one row a run."""
    breaks = np.flatnonzero(np.diff(times) > 1)
    return np.column_stack([np.append(times[:1], times[breaks + 1]), np.append(times[breaks], times[-1:])])
