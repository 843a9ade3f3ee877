"""The factors of one path's probability, and the parameters that they come from."""

import numpy as np

from hmmgui.core import HMM
from hmmgui.core.arrays import Array, Floats, Indices
from hmmgui.core.kernels.jit import chunks
from hmmgui.scenario import Cell
from hmmgui.steps.formula.terms import Terms
from hmmgui.steps.formula.tree import Span, spans


def move_cell(path: Indices, time: int) -> Cell:
    """The parameter by which a path enters this step; one past its last step, the one by which it stops."""
    if time == 0:
        return Cell("start", int(path[0]))
    if time == len(path):
        return Cell("end", int(path[-1]))
    return Cell("transition", int(path[time - 1]), int(path[time]))


def move_factor(terms: Terms, cell: Cell, *, accent: bool = False) -> Span:
    if cell.table == "start":
        return terms.start(cell.row, accent=accent)
    if cell.table == "end":
        return next(spans(terms.stops(cell.row, accent=accent)[0]))
    return terms.move(cell.row, cell.column, accent=accent)


def move_logs(model: HMM, path: Indices, times: Indices) -> Floats:
    """The move into each of these steps, which may include the one past the last."""
    dynamics, here = model.dynamics, path[np.minimum(times, len(path) - 1)]
    logs: Floats = dynamics.log_transition[path[times - 1], here]
    logs[times == 0] = dynamics.log_start[path[0]]
    logs[times == len(path)] = dynamics.log_end[path[-1]]
    return logs


def emission_logs(model: HMM, observations: Array, path: Indices, times: Indices) -> Floats:
    logs = np.empty(len(times))
    for first, last in chunks(0, len(times), model.n_states):
        some = times[first:last]
        logs[first:last] = model.log_emissions(observations[some])[np.arange(len(some)), path[some]]
    return logs


def differences(path: Indices, other: Indices) -> tuple[Indices, Indices]:
    """The steps at which two paths make different moves, and those at which they are in different states."""
    differs = path != other
    return np.flatnonzero(np.append(differs, False) | np.append(False, differs)), np.flatnonzero(differs)


def stretches(times: Indices) -> Indices:
    """Rows of first and last, for each run of consecutive steps."""
    breaks = np.flatnonzero(np.diff(times) > 1)
    return np.column_stack([np.append(times[:1], times[breaks + 1]), np.append(times[breaks], times[-1:])])
