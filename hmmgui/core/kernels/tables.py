"""Operations on many steps at once, from which densities and their statistics are built.

As plain Python they are the NumPy below, on whole tables. `vector_densities.py` and `vector_sums.py` have their
compiled form. Values are T × D, and a table has a row a step and a column a state.
"""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np

from hmmgui.core.arrays import Floats
from hmmgui.core.kernels.rows import LANES, Padded, Truth

# Arithmetic, np.where, np.log and np.isnan, on arrays or on vectors.
Formula = Callable[..., Any]
# What each operation was made from.
TABULATED: dict[Callable[..., Any], Formula] = {}
OVER_VARIABLES: dict[Formula, Formula] = {}
OVER_STEPS: dict[Callable[..., None], Formula] = {}
# The arguments of an operation that `tabulated` makes.
TableArrays: TypeAlias = tuple[Floats, Floats, Floats, Floats, Floats, Floats, Floats, Floats]
TILE = 4 * LANES  # Steps whose densities are found together.


def n_arguments(formula: Formula) -> int:
    return formula.__code__.co_argcount


def new_table(n_steps: int, n_columns: int) -> Floats:
    """For a `tabulated` operation, whose compiled form writes whole vectors past the end."""
    return np.empty((n_steps + 2 * LANES, n_columns))[:n_steps]


def room_for(width: int, n_densities: int, n_weights: int) -> Floats:
    """Where that keeps a tile of its values, densities and weights, and a copy of the values or the weights."""
    return np.empty((2 * (width + n_weights) + n_densities + 3 * LANES, TILE))


def tabulated(log_densities: Callable[[Floats, Floats], Floats]) -> Callable[..., Any]:
    """From a function of the values and of a row of parameters for each density, the operation that fills a table.

    Given N × K `log_weights`, density j K + k is component k of state j. Given T × N `weights` too, the table is
    T × N K, and has each component's share of them. Otherwise it has the states' log densities. Unless they are
    empty, `shifts` takes the largest out of each row, and `scaled` is the exponential of what is left. The operation
    returns whether a value is missing.
    """

    def tabulate(
        table: Floats,
        scaled: Floats,
        shifts: Floats,
        values: Floats,
        parameters: Floats,
        log_weights: Floats,
        weights: Floats,
        room: Floats,
    ) -> Truth:
        logs = log_densities(values, parameters)
        if len(log_weights):
            terms = logs.reshape(-1, *log_weights.shape) + log_weights
            top = np.maximum(terms.max(axis=2), -1e308)
            parts = np.exp(terms - top[:, :, None])
            total = parts.sum(axis=2)
            logs = parts * (weights / np.maximum(total, 1))[:, :, None] if len(weights) else top + np.log(total)
        table[:] = logs.reshape(table.shape)
        if len(shifts):
            table.max(axis=1, out=shifts)
            shifts[shifts == -np.inf] = 0
            table -= shifts[:, None]
        if len(scaled):
            np.exp(table, out=scaled)
        return np.isnan(values).any()

    TABULATED[tabulate] = log_densities
    return tabulate


def summed_over_variables(formula: Formula) -> Callable[..., Any]:
    """Each variable adds a constant less formula(value, *parameters) to the log density, unless it is missing.

    A row of parameters goes variable by variable, with each one's constant first.
    """
    count = n_arguments(formula)

    def over_variables(values: Floats, parameters: Floats) -> Floats:
        constants, costs = np.zeros((2, len(values), len(parameters)))
        for d, column in enumerate(values.T[:, :, None]):
            (constant, *own), seen = parameters.T[d * count : (d + 1) * count], ~np.isnan(column)
            constants += constant * seen
            costs += np.where(seen, formula(column, *own), 0.0)
        return np.subtract(constants, costs)

    OVER_VARIABLES[over_variables] = formula
    return tabulated(over_variables)


def given_logs(values: Floats, parameters: Floats) -> Floats:
    """The values are the log densities already."""
    return values


def normal_logs(values: Floats, parameters: Floats) -> Floats:
    """peak − |W (x − μ)|², or −inf for NaN. A row of parameters has the peak, μ, and W, which is lower triangular."""
    width, logs = values.shape[1], np.empty((len(values), len(parameters)))
    for j, row in enumerate(parameters):
        z = (values - row[1 : 1 + width]) @ row[1 + width :].reshape(width, width).T
        np.fmax(row[0] - np.einsum("td,td->t", z, z), -np.inf, out=logs[:, j])
    return logs


def summed_over_steps(formula: Formula) -> Callable[[Floats, Floats, Floats, Floats], None]:
    """From formula(value, weights, centres), a tuple of terms. Their sums are added to rows, variable by variable."""

    def over_steps(sums: Padded, values: Floats, weights: Floats, centres: Floats) -> None:
        n = weights.shape[1]
        for d, column in enumerate(values.T):
            terms = formula(column[:, None], weights, centres[d, :n])
            sums[d * len(terms) : (d + 1) * len(terms), :n] += [term.sum(axis=0) for term in terms]

    OVER_STEPS[over_steps] = formula
    return over_steps


def weigh_gaps(gaps: Padded, weighted: Padded, values: Floats, centre: Floats, weights: Floats) -> None:
    """gaps(t, d) = values(t, d) − centre(d), and the same times weights(t, 0)."""
    gaps[:] = values - centre
    weighted[:] = gaps * weights
