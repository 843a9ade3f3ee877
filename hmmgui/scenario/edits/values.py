"""Edits of a model's numbers."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from fractions import Fraction
from typing import Any

import numpy as np

from hmmgui.errors import InputError
from hmmgui.i18n import _
from hmmgui.scenario.document import Scenario
from hmmgui.scenario.edits.reshaping import picked, scaled, split, transposed
from hmmgui.scenario.grid import Cell, Grid, Index, TableName
from hmmgui.scenario.labels import parameter_name
from hmmgui.scenario.review import EXACT
from hmmgui.text.numerals import exact_text, format_number

_MOST_SPELLED = 400  # Cells.


def set_entries(scenario: Scenario, entries: Mapping[Cell, str | float]) -> Scenario:
    """Exactly what is given, and nothing else moves. A value that its cell can never hold is refused."""
    tables: dict[TableName, dict[Index, str | float]] = {}
    for cell, entry in entries.items():
        tables.setdefault(cell.table, {})[cell.row, cell.column] = entry
    edited = _with_grids(scenario, {table: scenario.grids[table].with_entries(new) for table, new in tables.items()})
    for cell in entries:
        _check_range(edited, cell)
    return edited


def is_locked(scenario: Scenario, cell: Cell) -> bool:
    return (cell.row, cell.column) in scenario.grids[cell.table].locked


def set_locked(scenario: Scenario, cells: Iterable[Cell], locked: bool) -> Scenario:
    tables: dict[TableName, set[Index]] = {}
    for cell in cells:
        tables.setdefault(cell.table, set()).add((cell.row, cell.column))
    grids = {}
    for table, indices in tables.items():
        grid = scenario.grids[table]
        grids[table] = replace(grid, locked=grid.locked | indices if locked else grid.locked - indices)
    return _with_grids(scenario, grids)


def in_distribution(scenario: Scenario, cell: Cell) -> bool:
    """Whether it is one of some values that sum to 1."""
    return cell.table != "emission" or scenario.form.block_at(cell.column).parameter.shape == "distribution"


def drag_value(scenario: Scenario, cell: Cell, value: float) -> Scenario:
    """Move one value as far as it can go; the unlocked rest of its distribution makes room, in proportion.

    Drag from the document as it stood when the drag began: the proportions are lost at 1.
    """
    scenario.require_used(cell)
    if is_locked(scenario, cell):
        raise InputError(_("This value is locked. Unlock it, or type a new one."))
    if not in_distribution(scenario, cell):
        return set_entries(scenario, {cell: min(max(value, 0.0), 1.0) if scenario.is_probability(cell) else value})
    grid, (row, column) = _distributions(scenario, cell), _place(scenario, cell)
    free = np.ones(grid.values.shape[1], dtype=bool)
    free[[j for i, j in grid.locked if i == row]] = False
    room = max(0.0, round(1 - float(grid.values[row, ~free].sum()), 15))
    free[column] = False
    if not free.any() and not scenario.partial:
        raise InputError(_("This value cannot move: no other unlocked value could make room for it."))
    values = grid.values.copy()
    line = values[row]
    line[column] = min(max(value, 0.0), room)
    rest, weights = round(room - line[column], 15), np.maximum(line[free], 0)
    if not scenario.partial or weights.sum() > rest:
        weights = weights if weights.any() else np.ones_like(weights)  # Zeros stay zero, unless there is nothing else.
        shares = weights / weights.sum() * rest
        line[free] = np.where(shares > 1e-3, shares.round(15), shares)  # 1 − 0.7 is 0.3.
    typed = {
        index: text for index, text in grid.typed.items() if index[0] != row or values[index] == grid.values[index]
    }
    return _with_distributions(scenario, cell, Grid(values, typed, grid.locked))


def normalise(scenario: Scenario, table: TableName, row: int | None = None) -> Scenario:
    """Scale one distribution, or all of a table's, to sum to 1. Locked values stay, if they leave any room."""
    firsts = [b.columns.start for b in scenario.form.distributions if b.columns] if table == "emission" else [0]
    for column in firsts:
        scenario = _normalised(scenario, Cell(table, 0, column), row)
    return scenario


def _normalised(scenario: Scenario, first: Cell, row: int | None) -> Scenario:
    old, table = _distributions(scenario, first), first.table
    chosen = np.full(len(old.values), row is None or table == "start")
    if row is not None and table != "start":
        chosen[row] = True
    negative = [(i, j) for i, j in np.argwhere((old.values < 0) & chosen[:, None]).tolist()]
    grid = scaled(old.with_entries(dict.fromkeys(negative, 0)), chosen)
    if grid.values.size <= _MOST_SPELLED:  # Counts, and equal shares, are clearest as fractions.
        exact = ~(old.values % 1).any(axis=1) | (grid.values == grid.values[:, :1]).all(axis=1)
        moved = np.argwhere((grid.values != old.values) & exact[:, None]).tolist()
        grid = grid.with_entries({(i, j): text for i, j in moved if (text := _as_fraction(grid.values[i, j]))})
    return _with_distributions(scenario, first, grid)


def remainder(scenario: Scenario, cell: Cell) -> str | None:
    """What this cell must hold for its distribution to sum to 1, if a probability can do that."""
    if not in_distribution(scenario, cell):
        return None
    row, column = _place(scenario, cell)
    rest = 1 - float(np.delete(_distributions(scenario, cell).values[row], column).sum())
    if not -EXACT <= rest <= 1:
        return None
    rest = max(rest, 0.0)
    return _as_fraction(rest) or exact_text(round(rest, 14))


def transpose(scenario: Scenario, table: TableName) -> Scenario:
    grid = scenario.grids[table]
    if grid.values.shape[0] != grid.values.shape[1] or (table == "emission" and scenario.numeric):
        raise InputError(_("Only a square table can be transposed."))
    return _with_grids(scenario, {table: transposed(grid)})


def _distributions(scenario: Scenario, cell: Cell) -> Grid:
    """A table with a row for each set of values that must sum to 1, among them this cell's."""
    if cell.table == "start":
        return transposed(scenario.start)
    if cell.table != "emission":
        return scenario.moves
    return picked(scenario.grids["emission"], range(len(scenario.states)), scenario.form.block_at(cell.column).columns)


def _place(scenario: Scenario, cell: Cell) -> Index:
    """In `_distributions`."""
    if cell.table == "emission":
        return cell.row, cell.column - scenario.form.block_at(cell.column).columns.start
    return (0, cell.row) if cell.table == "start" else (cell.row, cell.target(len(scenario.states)))


def _with_distributions(scenario: Scenario, cell: Cell, grid: Grid) -> Scenario:
    if cell.table == "start":
        return replace(scenario, start=transposed(grid))
    if cell.table != "emission":
        transition, end = split(grid, len(scenario.states))
        return replace(scenario, transition=transition, end=end)
    old, rows, own = scenario.grids["emission"], range(len(scenario.states)), scenario.form.block_at(cell.column)
    grids = [grid if block == own else picked(old, rows, block.columns) for block in scenario.form.blocks]
    return replace(scenario, emission=Grid.side_by_side(grids))


def _as_fraction(value: float) -> str | None:
    """1/3, where no short decimal would do and a short fraction does."""
    fraction = Fraction(value).limit_denominator(1000)
    return str(fraction) if 10_000 % fraction.denominator and abs(fraction - value) < 1e-13 else None


def _check_range(scenario: Scenario, cell: Cell) -> None:
    value = scenario.value(cell)
    if not scenario.is_probability(cell):
        constraint = scenario.form.block_at(cell.column).parameter.constraint
        if not constraint.least <= value <= constraint.most:
            raise InputError(_(constraint.refusal).format(place=parameter_name(scenario, cell), value=f"{value:.10g}"))
    elif not 0 <= value <= 1:
        text = _("A probability lies between 0 and 1, and {value} does not.")
        raise InputError(text.format(value=format_number(value, 12)))


def _with_grids(scenario: Scenario, grids: Mapping[TableName, Grid]) -> Scenario:
    fields: dict[str, Any] = {str(table): grid for table, grid in grids.items()}
    return replace(scenario, **fields)
