"""Likelihoods as the recursions take them. This is all that the recursions know of an emission."""

from typing import NamedTuple

import numpy as np

from hmmgui.core import checks
from hmmgui.core.arrays import Array, Floats, Indices, quiet, read_only
from hmmgui.core.kernels.jit import CHUNK_CELLS, Kernel
from hmmgui.core.kernels.rows import rowwise

_COUNTING = read_only(np.arange(CHUNK_CELLS))


class Evidence(NamedTuple):
    """The likelihoods of some time steps: log P(observation t | state j) = logs[rows[t], j] + shifts[rows[t]].

    No log is above 0. `scaled` is exp(logs), except that it may be 0 where that is below 1e-280.
    """

    rows: Indices
    logs: Floats
    scaled: Floats
    shifts: Floats


@quiet
def shifted(logs: Floats) -> tuple[Floats, Floats]:
    """The logs with the likeliest state of each row at 0, and the shifts that restore them."""
    shifts = logs.max(axis=1)
    shifts[shifts == -np.inf] = 0
    return np.ascontiguousarray(logs - shifts[:, None]), shifts


def by_step(logs: Floats, shifts: Floats, scaled: bool) -> Evidence:
    """Evidence from shifted logs that have a row for each step."""
    densities = logs
    if scaled:
        densities = np.empty_like(logs)
        _exponentiate_all.for_job(1e-5 + logs.size * 1e-8)(densities.ravel(), logs.ravel())
    return Evidence(row_for_each(len(logs)), logs, densities, shifts)


def as_rows(indices: Array) -> Indices:
    """Whole numbers as indices, with MISSING for NaN."""
    if indices.dtype.kind == "f":
        indices = np.fmax(indices, checks.MISSING)
    # Always read-only, because Numba would compile a kernel once for each kind of array.
    return read_only(np.ascontiguousarray(indices, dtype=np.intp).view())


def row_for_each(n_steps: int) -> Indices:
    return _COUNTING[:n_steps] if n_steps <= len(_COUNTING) else read_only(np.arange(n_steps))


def as_floats(values: Array) -> Floats:
    return read_only(np.ascontiguousarray(values, dtype=np.float64).view())


@rowwise
def _store_exp(out: Floats, logs: Floats) -> None:
    out[:] = np.exp(logs)


@Kernel
def _exponentiate_all(out: Floats, logs: Floats) -> None:
    """NumPy's own exp is several times slower on most processors, and on all where the result underflows."""
    _store_exp(out, logs)
