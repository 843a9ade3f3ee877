"""The factors of a path's probability, as logs."""

from dataclasses import dataclass

import numpy as np

from hmmgui.caching import cached_property
from hmmgui.core.arrays import Array, Floats, Indices
from hmmgui.core.kernels.jit import chunks
from hmmgui.core.model import HMM


@dataclass(frozen=True, eq=False)
class Path:
    """States in the order in which they are passed; or, without silent states, several paths of one length, a row each.

    Move t leads to the state that emits at time t, through any silent states on the way. So move 0 is the start, and
    the one past the last time is the stop. Where the model cannot stop, that is not among `moves`, and its log is 0.
    """

    model: HMM
    states: Indices

    @cached_property
    def emitting(self) -> Indices:
        """The state at each of the `times`."""
        return self.model.emitting(self.states)

    @cached_property
    def columns(self) -> Indices:
        """Each state's column of the trellis: the time of the last observation so far, or −1."""
        columns: Indices = self.model.emits[self.states].cumsum(axis=-1) - 1
        return columns

    @property
    def times(self) -> Indices:
        return np.arange(self.emitting.shape[-1])

    @property
    def n_moves(self) -> int:
        return int(self.emitting.shape[-1] + self.model.topology.stops)

    @property
    def moves(self) -> Indices:
        return np.arange(self.n_moves)

    def places_at(self, time: int) -> range:
        """Which of the states are in this column."""
        return range(*self.columns.searchsorted([time, time + 1]).tolist())

    def arrows_of(self, move: int) -> range:
        """Arrow k leads into states[k], and the one past the last state is the stop."""
        if not self.model.silent:
            return range(move, move + 1)
        return range(int(self.columns.searchsorted(move - 1)) + 1 if move else 0, self.columns.searchsorted(move) + 1)

    def arrow_logs(self, arrows: Indices) -> Floats:
        dynamics, states, length = self.model.dynamics, self.states, self.states.shape[-1]
        logs: Floats = dynamics.log_transition[states[..., arrows - 1], states[..., np.minimum(arrows, length - 1)]]
        logs[..., arrows == 0] = dynamics.log_start[states[..., :1]]
        logs[..., arrows == length] = dynamics.log_end[states[..., -1:]]
        return logs

    def move_logs(self, moves: Indices) -> Floats:
        return self._move_logs[moves] if self.model.silent else self.arrow_logs(moves)

    @cached_property
    def _move_logs(self) -> Floats:
        firsts = np.append(0, np.flatnonzero(self.model.emits[self.states]) + 1)
        return np.add.reduceat(self.arrow_logs(np.arange(len(self.states) + 1)), firsts)

    def emission_parts(self, observations: Array, times: Indices) -> tuple[Floats, Floats]:
        """The emission at each of these times, as a part that depends on the state plus a shift that does not."""
        states = self.emitting[..., times]
        logs, shifts = np.empty(states.shape), np.empty(len(times))
        for first, last in chunks(0, len(times), self.model.n_states):
            evidence = self.model.emitter.evidence(observations[times[first:last]], scaled=False)
            logs[..., first:last] = evidence.logs[evidence.rows, states[..., first:last]]
            shifts[first:last] = evidence.shifts[evidence.rows]
        return logs, shifts

    def emission_logs(self, observations: Array, times: Indices) -> Floats:
        logs, shifts = self.emission_parts(observations, times)
        return logs + shifts


def differences(model: HMM, path: Indices, other: Indices) -> tuple[Indices, Indices]:
    """The times at which two paths may make different moves, and those at which they are in different states.

    Silent states count with the observation before them, or else with the first.
    """
    differs = model.emitting(path) != model.emitting(other)
    if model.silent:
        cells = (Path(model, each).columns * model.n_states + each for each in (path, other))
        differs[np.maximum(np.setxor1d(next(cells), next(cells), assume_unique=True) // model.n_states, 0)] = True
    return np.flatnonzero(np.append(differs, False) | np.append(False, differs)), np.flatnonzero(differs)


def factor_pairs(model: HMM, observations: Array, path: Indices, other: Indices) -> tuple[Floats, Floats]:
    """The moves and the emissions at the `differences`, each with a row for either path. Emissions have no shift."""
    (moves, states), both = differences(model, path, other), (Path(model, path), Path(model, other))
    emissions = [each.emission_parts(observations, states)[0] for each in both]
    return np.array([each.move_logs(moves) for each in both]), np.array(emissions)


def stretches(times: Indices) -> Indices:
    """The first and the last time of each run of consecutive times, one row a run."""
    breaks = np.flatnonzero(np.diff(times) > 1)
    return np.column_stack([np.append(times[:1], times[breaks + 1]), np.append(times[breaks], times[-1:])])
