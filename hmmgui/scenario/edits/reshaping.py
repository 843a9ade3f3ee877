"""Grids with other rows and columns. Spellings and locks move with their numbers."""

from collections.abc import Sequence
from fractions import Fraction

import numpy as np
from numpy.typing import NDArray

from hmmgui.scenario.grid import Grid, Index

NEW = -1  # In place of a former index: a row or column of zeros.
_MOST_SPELLED = 100


def picked(grid: Grid, rows: Sequence[int], columns: Sequence[int] | None = None) -> Grid:
    height, width = grid.values.shape
    columns = range(width) if columns is None else columns
    if list(rows) == list(range(height)) and (columns == range(width) or list(columns) == list(range(width))):
        return grid
    new_row, new_column = ({old: new for new, old in enumerate(order)} for order in (rows, columns))
    moved = {
        (i, j): (new_row[i], new_column[j]) for i, j in (*grid.typed, *grid.locked) if i in new_row and j in new_column
    }
    return Grid(
        np.pad(grid.values, (0, 1)).take(np.array(rows, int), 0).take(np.array(columns, int), 1),
        {moved[index]: text for index, text in grid.typed.items() if index in moved},
        frozenset(moved[index] for index in grid.locked if index in moved),
    )


def split(grid: Grid, n: int) -> tuple[Grid, Grid | None]:
    """The transitions and any end, from a table of moves."""
    if grid.values.shape[1] <= n:
        return grid, None
    typed = dict(grid.typed)
    ends = {(i, 0): typed.pop((i, n)) for i in range(n) if (i, n) in typed}
    locked = frozenset(index for index in grid.locked if index[1] < n)
    return (
        Grid(grid.values[:, :n].copy(), typed, locked),
        Grid(grid.values[:, n:].copy(), ends, frozenset((i, 0) for i, _j in grid.locked - locked)),
    )


def even_rows(rows: int, length: int) -> Grid:
    spelled = np.ndindex(rows, length) if length > 1 and rows * length <= _MOST_SPELLED**2 else ()
    return Grid(np.ones((rows, length)) / length, dict.fromkeys(spelled, f"1/{length}"))


def scaled(grid: Grid, rows: NDArray[np.bool_], total: float = 1, *, stay: bool = False) -> Grid:
    """The chosen rows brought to a total, by their unlocked entries where those can do it.

    A row with nothing left in it is spread evenly or, with `stay`, goes to the diagonal.
    """
    values, typed = grid.values.copy(), dict(grid.typed)
    locked = np.zeros(values.shape, bool)
    for index in grid.locked:
        locked[index] = True
    fractional = {row for (row, _column), text in typed.items() if "/" in text}
    rows = rows & (np.abs(grid.row_sums - total) > 1e-12)
    if values.shape[1] > _MOST_SPELLED:  # Nobody reads such rows digit by digit, so they are scaled all at once.
        plain = rows & ~locked.any(axis=1) & (grid.row_sums > 0)
        values /= np.where(plain, grid.row_sums / total, 1)[:, None]
        rows &= ~plain
    for row in np.flatnonzero(rows).tolist():
        line, free = values[row], ~locked[row]
        if not line.any():
            line[row if stay else slice(None)] = 1
        if not line[free].any() or line[~free].sum() > total:
            free[:] = True
        line[free] = _without_noise(line[free] / line[free].sum() * (total - line[~free].sum()))
        if row in fractional:
            for column in np.flatnonzero(free).tolist():
                fraction = Fraction(line[column]).limit_denominator(1000)
                if fraction.denominator > 1 and abs(fraction - line[column]) < 1e-15:
                    line[column], typed[row, column] = float(fraction), str(fraction)
    kept = {index: text for index, text in typed.items() if _still_spells(grid, index, text, values[index])}
    return Grid(values, kept, grid.locked)


def _still_spells(grid: Grid, index: Index, text: str, value: float) -> bool:
    return text != grid.typed.get(index) or bool(value == grid.values[index])


def _without_noise(values: NDArray[np.float64]) -> NDArray[np.float64]:
    """0.72, and not 0.7200000000000001."""
    rounded = np.round(values, 12)
    return np.where(np.abs(rounded - values) <= 1e-15 * values, rounded, values)


def transposed(grid: Grid) -> Grid:
    return Grid(
        grid.values.T.copy(),
        {(j, i): text for (i, j), text in grid.typed.items()},
        frozenset((j, i) for i, j in grid.locked),
    )
