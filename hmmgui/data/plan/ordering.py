"""Rows in sequences, and in the order of their times."""

from collections.abc import Sequence
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hmmgui.data.readers.columns import Column, Floats, in_order

Codes = NDArray[Any]


def labels(columns: Sequence[Column], length: int) -> Codes:
    """Rows that agree in these columns share a code. An empty cell goes with the one above, as merged cells do."""
    combined = np.zeros(length, np.int8)
    for column in columns:
        codes = np.maximum(_carried_down(column.labels, column.labels < 0), 0)
        combined = codes if column is columns[0] else numbered(combined.astype(np.int64) * length + codes)
    return combined


def numbered(values: NDArray[Any]) -> Codes:
    """From 0, in the order in which they first come."""
    _distinct, firsts, codes = np.unique(values, return_index=True, return_inverse=True)
    return np.argsort(np.argsort(firsts))[codes]


def by_sequence(groups: Codes) -> Codes:
    """The rows of one sequence after another. NumPy sorts 16-bit numbers in linear time."""
    return np.argsort(groups.astype(np.uint16) if groups.max() < 2**16 else groups, kind="stable")


def count(codes: Codes) -> int:
    return int(np.count_nonzero(np.bincount(codes)))


def in_blocks(codes: Codes, within: Codes | None = None) -> bool:
    """Whether the rows of each code stand together, or do so among those of their sequence."""
    codes = codes if within is None else codes[by_sequence(within)]
    return int(np.count_nonzero(np.diff(codes))) + 1 == count(codes)


def differences(values: NDArray[Any], groups: Codes) -> NDArray[Any]:
    """From each row to the next of its sequence."""
    if not groups.any():
        return np.diff(values)
    rows = by_sequence(groups)
    return np.asarray(np.diff(values.take(rows))[np.diff(groups.take(rows)) == 0])


def next_rows(groups: Codes) -> Codes:
    """The row that each of the `differences` leads to."""
    rows = by_sequence(groups)
    return np.asarray(rows[1:][np.diff(groups.take(rows)) == 0])


def repeats(keys: Floats, groups: Codes, changes: NDArray[Any] | None = None) -> int:
    """How many rows have the time of an earlier one in their sequence. Give the keys' `changes` if they are known."""
    changes = differences(keys, groups) if changes is None else changes
    if not in_order(changes):
        rows = np.argsort(keys)
        changes = differences(keys[rows], groups[rows])
    return int(np.count_nonzero(changes == 0))


def starts_again(keys: Floats, groups: Codes) -> bool:
    """Whether the times run on, then go back over the same stretch. Sorting would shuffle such runs together."""
    changes = differences(keys, groups)
    back = np.count_nonzero(changes * direction(changes) < 0)
    if not 0 < back <= len(changes) / 3:
        return False
    return bool(
        np.count_nonzero(abs(np.diff(np.lexsort((keys, groups)))) != 1) > max(3 * back, len(keys) / 4) + groups.max()
    )


def time_keys(columns: Sequence[Column], groups: Codes | None = None) -> list[Floats]:
    """One number a row that rises with time, for each way to read these columns, of which the first is coarsest.

    Given the sequences, a time that starts again, as months do, is carried on past its turn.
    """
    found = []
    for parts in product(*(column.readings for column in columns)):
        keys, *finer = (_carried_down(values, np.isnan(values)) for values, _period in parts)
        if groups is not None and parts[0][1]:
            keys = _unwrapped(keys, parts[0][1], groups, of_days=bool(finer) and parts[0][1] == 12)
        for values in finer:
            ranks = np.unique(values, return_inverse=True)[1]
            keys = np.unique(keys, return_inverse=True)[1] * (ranks.max() + 1.0) + ranks
        found.append(keys)
    return found


def direction(changes: NDArray[Any], period: float = 0) -> int:
    """Of most steps. With a period, each goes the shorter way round."""
    changes = (changes + period / 2) % period - period / 2 if period else changes
    return 1 if np.count_nonzero(changes > 0) >= np.count_nonzero(changes < 0) else -1


def count_up(marked: Codes, groups: Codes) -> Floats:
    """For each row, how many of the marked rows it has reached, taking one sequence after another."""
    counts, order = np.zeros(len(groups)), by_sequence(groups)
    counts[marked] = 1
    counts[order] = np.cumsum(counts[order])
    return counts


def _unwrapped(keys: Floats, period: float, groups: Codes, of_days: bool) -> Floats:
    """If each step against the run of the rest is an ordinary step round the clock or the year."""
    changes = differences(keys, groups)
    if in_order(changes) and not (of_days and (abs(changes) == period - 1).any()):  # Days of December and January.
        return keys
    sign = direction(changes, period)
    around = sign * changes[sign * changes < 0] + period
    if not len(around) or around.min() < 0 or around.max() > max((sign * changes).max(), period / 7.5):
        return keys
    return keys + sign * (period + 1) * count_up(next_rows(groups)[sign * changes < 0], groups)


def _carried_down(values: NDArray[Any], lacking: NDArray[np.bool_]) -> NDArray[Any]:
    if not lacking.any():
        return values
    return np.asarray(values[np.maximum.accumulate(np.where(lacking, np.argmin(lacking), np.arange(len(values))))])
