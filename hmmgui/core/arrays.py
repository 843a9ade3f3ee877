"""Array types, and the few operations on probabilities that the whole core shares."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]
Indices: TypeAlias = NDArray[np.intp]
Mask: TypeAlias = NDArray[np.bool_]
Array: TypeAlias = NDArray[Any]
# An array, or a list that may hold None. Checked by whatever takes it.
Values: TypeAlias = Any

# A decorator. Underflow and log 0 are part of the arithmetic here, whatever the caller has told NumPy.
quiet = np.errstate(all="ignore")

TINY = 1e-30  # In place of an exact zero, which EM can never leave.


@quiet
def log(probabilities: Floats) -> Floats:
    return np.log(probabilities)


@quiet
def log_sum(logs: Floats) -> float:
    top = float(logs.max())
    return top if top == -np.inf else top + float(np.log(np.exp(logs - top).sum()))


@quiet
def shares(logs: Floats) -> Floats:
    """Rows that sum to 1, from their logs up to a constant."""
    rows: Floats = np.exp(logs - logs.max(axis=-1, keepdims=True))
    rows /= rows.sum(axis=-1, keepdims=True)
    return rows


def normalised(weights: Floats) -> Floats:
    """Rows that sum to 1, and hold no exact zero."""
    weights = weights + TINY
    rows: Floats = weights / weights.sum(axis=-1, keepdims=True)
    return rows


def read_only(array: Array) -> Array:
    array.setflags(write=False)
    return array


@quiet
def reestimate_rows(current: Floats, counts: Floats, pseudocount: float, locked: Mask | None) -> Floats:
    """Each row's counts as probabilities.

    Locked entries keep their values and the rest share what is left. A row with no counts stays as it is, and a zero
    gets no pseudocount.
    """
    if pseudocount:
        counts = counts + pseudocount * (current > 0)
    if locked is not None:
        counts = np.where(locked, 0.0, counts)
    totals = counts.sum(axis=-1, keepdims=True)
    rows = counts / totals
    if locked is not None:
        left = 1 - (current * locked).sum(axis=-1, keepdims=True)
        # Beside a locked entry of nearly 1, the subtraction leaves only rounding error.
        left = np.where(left > 1e-9, left, (current * ~locked).sum(axis=-1, keepdims=True))
        rows = np.where(locked, current, rows * left)
    return np.ascontiguousarray(rows if totals.all() else np.where(totals > 0, rows, current))
