"""Likelihoods as the recursions take them. This is all that the recursions know of an emission."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hmmgui.core import checks
from hmmgui.core.arrays import Array, Floats, Indices, read_only
from hmmgui.core.kernels.jit import CHUNK_CELLS, Kernel, table_seconds
from hmmgui.core.kernels.rows import padded, rowwise
from hmmgui.core.kernels.tables import add_to_rows

_COUNTING = read_only(np.arange(CHUNK_CELLS))
NO_SHIFTS = np.empty(0)


class Evidence(NamedTuple):
    """The likelihoods of some time steps: log P(observation t | state j) = logs[rows[t], j] + shifts[rows[t]].

    No log is above 0. `scaled` is exp(logs), except that it may be 0 where that is below 1e-280.
    """

    rows: Indices
    logs: Floats
    scaled: Floats
    shifts: Floats


class Densities(NamedTuple):
    """A family's formula for a log density, as a kernel made by `summed_over_variables`, and its parameters."""

    kernel: Kernel[[Floats, Floats, Floats, Floats], None]
    parameters: Floats
    n_states: int

    @classmethod
    def of(cls, kernel: Kernel[[Floats, Floats, Floats, Floats], None], rows: Sequence[Floats] | Floats) -> "Densities":
        parameters = padded(len(rows), n := len(rows[0]))
        parameters[:, :n] = rows
        return cls(kernel, parameters, n)

    def logs(self, values: Array, shifts: Floats = NO_SHIFTS) -> Floats:
        """T × N. Given room for `shifts`, they are shifted."""
        columns, n = as_columns(values), self.n_states
        logs = np.empty((len(values), n))
        if len(values):
            self.kernel.for_job(table_seconds(columns, n), n)(logs, shifts, columns, self.parameters)
        return logs


def add_row(out: Floats, logs: Floats, row: Floats, shifts: Floats = NO_SHIFTS) -> None:
    """out = logs + row. Given room for `shifts`, it is shifted."""
    if len(logs):
        _add_to_rows.for_job(1e-5 + len(logs) * (4 + len(row)) * 5e-9, len(row))(out, shifts, logs, row)


def shifted(logs: Floats) -> tuple[Floats, Floats]:
    """The logs with the likeliest state of each row at 0, and the shifts that restore them."""
    out, shifts = np.empty(logs.shape), np.empty(len(logs))
    add_row(out, np.ascontiguousarray(logs), np.zeros(logs.shape[1]), shifts)
    return out, shifts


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


def as_columns(values: Array) -> Floats:
    """T × D, also where D is 1."""
    columns = np.ascontiguousarray(values, dtype=np.float64)
    return read_only(columns[:, None] if columns.ndim == 1 else columns.view())


@Kernel
def _add_to_rows(out: Floats, shifts: Floats, logs: Floats, row: Floats) -> None:
    add_to_rows(out, shifts, logs, row)


@rowwise
def _store_exp(out: Floats, logs: Floats) -> None:
    out[:] = np.exp(logs)


@Kernel
def _exponentiate_all(out: Floats, logs: Floats) -> None:
    """NumPy's own exp is several times slower on most processors, and on all where the result underflows."""
    _store_exp(out, logs)
