"""Likelihoods as the recursions take them. This is all that the recursions know of an emission."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np

from hmmgui.core import checks
from hmmgui.core.arrays import Array, Floats, Indices, read_only
from hmmgui.core.kernels.jit import CHUNK_CELLS, Kernel
from hmmgui.core.kernels.tables import TableArrays, given_logs, new_table, room_for, tabulated

_COUNTING = read_only(np.arange(CHUNK_CELLS))
_NO_TABLE, NO_WEIGHTS = np.empty((0, 0)), read_only(np.empty((0, 0)))


class Evidence(NamedTuple):
    """The likelihoods of some time steps: log P(observation t | state j) = logs[rows[t], j] + shifts[rows[t]].

    No log is above 0. `scaled` is exp(logs), except that it may be 0 where that is below 1e-280.
    """

    rows: Indices
    logs: Floats
    scaled: Floats
    shifts: Floats


class Densities(NamedTuple):
    """Log densities: a kernel that calls a `tabulated` operation, and a contiguous row of parameters for each."""

    kernel: Kernel[[TableArrays], bool]
    parameters: Floats
    # Where the kernel cannot leave a missing variable out, this gives the log densities of the steps that lack one.
    with_gaps: Callable[[Floats], Floats] | None = None
    log_weights: Floats = NO_WEIGHTS  # N × K, if the densities are the components of a mixture.

    @classmethod
    def given(cls, count: int, log_weights: Floats = NO_WEIGHTS) -> "Densities":
        """For values that are log densities already."""
        return cls(_tabulate_given, np.empty((count, 0)), None, log_weights)

    def table(self, values: Array, weights: Floats = NO_WEIGHTS) -> Floats:
        """T × N logs; or with weights T × N K, each component's share of them."""
        return self._tables(as_columns(values), as_floats(weights), shifted=False, scaled=False)[0]

    def evidence(self, values: Array, *, scaled: bool) -> Evidence:
        # Of values that run backwards it is quicker to reverse the rows than to copy them in that order.
        way = -1 if values.strides[0] < 0 and values.ndim > 1 else 1
        logs, densities, shifts = self._tables(as_columns(values[::way]), NO_WEIGHTS, shifted=True, scaled=scaled)
        rows = row_for_each(len(logs))
        return Evidence(rows if way > 0 else as_rows(rows[::-1]), logs, densities if scaled else logs, shifts)

    def _tables(self, x: Floats, weights: Floats, *, shifted: bool, scaled: bool) -> tuple[Floats, Floats, Floats]:
        (kernel, parameters, with_gaps, log_weights), (length, width) = self, x.shape
        mixed = len(log_weights) and not len(weights)
        n = len(log_weights if mixed else parameters)
        tables = new_table(length, n), new_table(length, n) if scaled else _NO_TABLE, np.empty(length * shifted)
        fill = kernel.for_job(2e-5 * width + 1e-8 * length * (4 * width + parameters.size / 3 + len(parameters)))
        room = room_for(width, len(parameters), weights.shape[1])
        if not length or not fill((*tables, x, parameters, log_weights, weights, room)):
            return tables
        if with_gaps:
            steps, given = np.flatnonzero(np.isnan(x).any(axis=1)), self.given(len(parameters), log_weights)
            own = as_floats(weights[steps]) if len(weights) else weights
            _put(tables, steps, given._tables(as_floats(with_gaps(x[steps])), own, shifted=shifted, scaled=scaled))
        if mixed:  # A step with no value has likelihood 1, though the weights may not sum to exactly that.
            steps = np.flatnonzero(np.isnan(x[:, 0]))
            _put(tables, steps[np.isnan(x[steps]).all(axis=1)], (0, 1, 0))
        return tables


def _put(tables: Iterable[Floats], steps: Indices, rows: Iterable[Floats | int]) -> None:
    for table, own in zip(tables, rows, strict=True):
        if len(table):
            table[steps] = own


def evidence_of(logs: Floats, *, scaled: bool = True) -> Evidence:
    """From log likelihoods that have a row for each step."""
    return Densities.given(logs.shape[1]).evidence(logs, scaled=scaled)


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


_given = tabulated(given_logs)


@Kernel
def _tabulate_given(arrays: TableArrays) -> bool:
    return bool(_given(*arrays))
