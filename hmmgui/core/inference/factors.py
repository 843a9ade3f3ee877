"""The factors of a path's probability, as logs. `path` may also be several paths, one in each row."""

import numpy as np

from hmmgui.core.arrays import Array, Floats, Indices
from hmmgui.core.kernels.jit import chunks
from hmmgui.core.model import HMM


def move_logs(model: HMM, path: Indices, times: Indices) -> Floats:
    """The move into each of these times: the start at 0, the stop one past the last, and transitions between."""
    dynamics, length = model.dynamics, path.shape[-1]
    logs: Floats = dynamics.log_transition[path[..., times - 1], path[..., np.minimum(times, length - 1)]]
    logs[..., times == 0] = dynamics.log_start[path[..., :1]]
    logs[..., times == length] = dynamics.log_end[path[..., -1:]]
    return logs


def emission_parts(model: HMM, observations: Array, path: Indices, times: Indices) -> tuple[Floats, Floats]:
    """The emission at each of these times, as a part that depends on the state plus a shift that does not."""
    states = path[..., times]
    logs, shifts = np.empty(states.shape), np.empty(len(times))
    for first, last in chunks(0, len(times), model.n_states):
        evidence = model.emitter.evidence(observations[times[first:last]], scaled=False)
        logs[..., first:last] = evidence.logs[evidence.rows, states[..., first:last]]
        shifts[first:last] = evidence.shifts[evidence.rows]
    return logs, shifts


def emission_logs(model: HMM, observations: Array, path: Indices, times: Indices) -> Floats:
    logs, shifts = emission_parts(model, observations, path, times)
    return logs + shifts


def differences(path: Indices, other: Indices) -> tuple[Indices, Indices]:
    """The times at which two paths make different moves, and those at which they are in different states."""
    differs = path != other
    return np.flatnonzero(np.append(differs, False) | np.append(False, differs)), np.flatnonzero(differs)


def factor_pairs(model: HMM, observations: Array, path: Indices, other: Indices) -> tuple[Floats, Floats]:
    """The moves and the emissions at the `differences`, each with a row for either path. Emissions have no shift."""
    both, (moves, states) = np.stack([path, other]), differences(path, other)
    return move_logs(model, both, moves), emission_parts(model, observations, both, states)[0]


def stretches(times: Indices) -> Indices:
    """The first and the last time of each run of consecutive times, one row a run."""
    breaks = np.flatnonzero(np.diff(times) > 1)
    return np.column_stack([np.append(times[:1], times[breaks + 1]), np.append(times[breaks], times[-1:])])
