"""Operations on one number for each state, from which the recursions are built.

As plain Python they are the NumPy below. Compiled, each becomes a loop of vector instructions: `vectors.py` derives it
from the same lines for those marked `rowwise`, and `vector_products.py` spells out the four with a matrix.
"""

from collections.abc import Callable
from ctypes import addressof, c_char
from typing import Annotated, Any, TypeAlias, TypeVar

import numpy as np

from hmmgui.core.arrays import Array, Floats, Indices

LANES = 8

# From `new_row` or `padded`, so that compiled code may read and write whole vectors past the last column.
Padded: TypeAlias = Annotated[Floats, "padded"]
# What a reduction returns: a NumPy scalar here, a float or a bool in compiled code.
Number: TypeAlias = Annotated[Any, "number"]
Truth: TypeAlias = Annotated[Any, "truth"]

F = TypeVar("F", bound=Callable[..., Any])
ROWWISE: list[Callable[..., Any]] = []


def padded_width(n_states: int) -> int:
    return -(-n_states // LANES) * LANES


def padded(n_rows: int, n_states: int) -> Floats:
    """Zeros, in rows that are a whole number of vectors long and begin on a cache line."""
    width = padded_width(n_states)
    memory = np.zeros(n_rows * width + LANES)
    skip = -addressof(c_char.from_buffer(memory.data)) // 8 % LANES
    return memory[skip : skip + n_rows * width].reshape(n_rows, width)


def new_row(n_states: int) -> Padded:
    """Room for a kernel's working values. Compiled, it is a register, or beyond LANES states a piece of the stack."""
    return np.empty(n_states)


def rowwise(function: F) -> F:
    """Mark a function that treats each state alike, and may end by returning a sum, a max or an any."""
    ROWWISE.append(function)
    return function


@rowwise
def load(out: Padded, row: Floats) -> None:
    out[:] = row


@rowwise
def copy(out: Padded, row: Padded) -> None:
    out[:] = row


@rowwise
def store(out: Floats, row: Padded, factor: float) -> None:
    out[:] = row * factor


@rowwise
def multiply(out: Padded, row: Padded, factors: Floats) -> Number:
    out[:] = products = row * factors
    return products.sum()


@rowwise
def scale(row: Padded, factor: float) -> None:
    row[:] = row * factor


@rowwise
def add(out: Padded, row: Padded, terms: Floats) -> Number:
    out[:] = sums = row + terms
    return sums.max()


@rowwise
def subtract(row: Padded, amount: float) -> None:
    row[:] = row - amount


@rowwise
def take_logs(row: Padded) -> None:
    row[:] = np.log(row)


@rowwise
def exponentiate(out: Padded, logs: Padded) -> Number:
    """Compiled, this gives 0 for what is below 1e-282."""
    out[:] = values = np.exp(logs)
    return values.sum()


@rowwise
def any_between(row: Padded, low: float, high: float) -> Truth:
    return ((row > low) & (row < high)).any()


def product(out: Padded, row: Padded, matrix: Padded, floor: float) -> None:
    """out(j) = Σ_i row(i) · matrix(i, j). Any i with row(i) ≤ floor may be left out."""
    out[:] = row @ matrix


def log_product(out: Padded, logs: Padded, sources: Indices, log_weights: Padded) -> None:
    """The same in logs, for a matrix given by its nonzero entries: see Dynamics."""
    terms = logs[sources] + log_weights
    top = np.maximum(terms.max(axis=0), np.finfo(float).min)
    out[:] = top + np.log(np.exp(terms - top).sum(axis=0))


def best_product(out: Padded, winners: Array, logs: Padded, log_matrix: Padded, floor: float) -> None:
    """out(j) = max_i logs(i) + log_matrix(i, j), and winners(j) is the lowest i that reaches it."""
    terms = log_matrix.T + logs
    winners[:] = terms.argmax(axis=1)
    out[:] = terms.max(axis=1)


def add_products(out: Padded, left: Floats, right: Padded) -> None:
    """out(i, j) += Σ_t left(t, i) · right(t, j), for one t or more. A vector's room must follow each row of `left`."""
    out += left.T @ right
