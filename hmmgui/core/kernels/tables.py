"""Operations on many steps at once, from which densities and their statistics are built.

As plain Python they are the NumPy below, on whole tables. `vector_tables.py` has their compiled form, which takes
one step at a time. Values are T × D, and a table has a row a step and a column a state.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from hmmgui.core.arrays import Floats
from hmmgui.core.kernels.rows import Padded

# Arithmetic, np.where, np.log and np.isnan, on arrays or on vectors.
Formula = Callable[..., Any]
FORMULAS: dict[Callable[..., None], Formula] = {}


def n_arguments(formula: Formula) -> int:
    return formula.__code__.co_argcount


def _shift(logs: Floats, shifts: Floats) -> None:
    """Unless `shifts` is empty, it takes the largest of each row out of that row."""
    if len(shifts):
        logs.max(axis=1, out=shifts)
        shifts[shifts == -np.inf] = 0
        logs -= shifts[:, None]


def add_to_rows(logs: Floats, shifts: Floats, table: Floats, row: Floats) -> None:
    np.add(table, row, out=logs)
    _shift(logs, shifts)


def summed_over_variables(formula: Formula) -> Callable[[Floats, Floats, Floats, Floats], None]:
    """From formula(value, *parameters), a log density. The parameters are rows, listed variable by variable."""
    count = n_arguments(formula) - 1

    def over_variables(logs: Floats, shifts: Floats, values: Floats, parameters: Padded) -> None:
        logs[:] = 0
        for d, column in enumerate(values.T):
            logs += formula(column[:, None], *parameters[d * count : (d + 1) * count, : logs.shape[1]])
        _shift(logs, shifts)

    FORMULAS[over_variables] = formula
    return over_variables


def summed_over_steps(formula: Formula) -> Callable[[Floats, Floats, Floats, Floats], None]:
    """From formula(value, weights, centres), a tuple of terms. Their sums are added to rows, variable by variable."""

    def over_steps(sums: Padded, values: Floats, weights: Floats, centres: Padded) -> None:
        n = weights.shape[1]
        for d, column in enumerate(values.T):
            terms = formula(column[:, None], weights, centres[d, :n])
            sums[d * len(terms) : (d + 1) * len(terms), :n] += [term.sum(axis=0) for term in terms]

    FORMULAS[over_steps] = formula
    return over_steps


def normal_logs(logs: Floats, values: Floats, means: Floats, white: Floats, peaks: Floats, room: Padded) -> None:
    """logs(t, j) = peaks(j) − |W_j (x_t − μ_j)|², or −inf for NaN. `white` stacks the W, which are lower triangular.

    `room` is a vector for each variable.
    """
    for j, matrix in enumerate(np.split(white, len(means))):
        z = (values - means[j]) @ matrix.T
        np.fmax(peaks[j] - np.einsum("td,td->t", z, z), -np.inf, out=logs[:, j])


def weigh_gaps(gaps: Padded, weighted: Padded, values: Floats, centre: Floats, weights: Floats) -> None:
    """gaps(t, d) = values(t, d) − centre(d), and the same times weights(t, 0)."""
    gaps[:] = values - centre
    weighted[:] = gaps * weights
