"""Edits of a model's numbers."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hmmgui.core import FAMILIES
from hmmgui.errors import InputError
from hmmgui.i18n import _
from hmmgui.numerals import exact_text, format_number
from hmmgui.scenario.checks import EXACT
from hmmgui.scenario.document import Scenario
from hmmgui.scenario.grid import Cell, Grid, Index, TableName

_READABLE = 200  # Nobody reads a longer row digit by digit, so it is not tidied.


def set_entries(scenario: Scenario, entries: Mapping[Cell, str | float]) -> Scenario:
    """Exactly what is given, and nothing else moves. A value that its cell can never hold is refused."""
    edited = put_entries(scenario, entries)
    for cell in entries:
        _check_range(edited, cell)
    return edited


def put_entries(scenario: Scenario, entries: Mapping[Cell, str | float]) -> Scenario:
    """With no check of range, so that counts can be put in and normalised afterwards."""
    tables: dict[TableName, dict[Index, str | float]] = {}
    for cell, entry in entries.items():
        tables.setdefault(cell.table, {})[cell.row, cell.column] = entry
    return _with_grids(scenario, {table: scenario.grids[table].with_entries(new) for table, new in tables.items()})


def is_probability(scenario: Scenario, table: TableName) -> bool:
    return table != "emission" or not scenario.numeric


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


def drag_value(scenario: Scenario, cell: Cell, value: float) -> Scenario:
    """Move one value as far as it can go; the unlocked rest of its distribution makes room, in proportion.

    Drag from the document as it stood when the drag began: the proportions are lost at 1.
    """
    if is_locked(scenario, cell):
        raise InputError(_("This value is locked. Unlock it, or type a new one."))
    if not is_probability(scenario, cell.table):
        return set_entries(scenario, {cell: value})
    line = _Distribution(scenario, cell.table, cell.row)
    place, values = line.place(cell), line.values.copy()
    free = ~line.locked
    free[place] = False
    room = max(0.0, 1 - values[line.locked].sum())
    if not free.any() and not scenario.partial and abs(values[place] - room) <= EXACT:
        raise InputError(_("This value cannot move: no other unlocked value could make room for it."))
    values[place] = min(max(value, 0.0), room) if free.any() or scenario.partial else room
    rest = room - values[place]
    if not scenario.partial or values[free].sum() > rest:
        values[free] = _shares(values[free]) * (rest if rest > EXACT else 0)
    return line.replaced(values)


def normalise(scenario: Scenario, table: TableName, row: int | None = None) -> Scenario:
    """Scale one distribution, or all of a table's, to sum to 1. Locked values stay, if they leave any room."""
    if not is_probability(scenario, table):
        return scenario
    rows = [0] if table == "start" else range(len(scenario.states)) if row is None else [row]
    draft = _Draft(scenario)
    for line in (_Distribution(scenario, table, index) for index in rows):
        if not line.values.size or (abs(line.values.sum() - 1) <= EXACT and line.values.min() >= 0):
            continue
        values = np.maximum(line.values, 0)
        kept = line.locked & (not line.locked.all() and values[line.locked].sum() <= 1)
        values[~kept] = _shares(values[~kept]) * (1 - values[kept].sum())
        # Counts, and equal shares, are clearest as fractions.
        exact = not (line.values % 1).any() or np.ptp(values) == 0
        line.write(draft, values, as_fractions=bool(exact))
    return draft.finished()


def remainder(scenario: Scenario, cell: Cell) -> str | None:
    """What this cell must hold for its distribution to sum to 1, if a probability can do that."""
    line = _Distribution(scenario, cell.table, cell.row)
    rest = 1 - float(np.delete(line.values, line.place(cell)).sum())
    if not -EXACT <= rest <= 1:
        return None
    rest = max(rest, 0.0)
    return _as_fraction(rest) or exact_text(round(rest, 14))


def transpose(scenario: Scenario, table: TableName) -> Scenario:
    grid = scenario.grids[table]
    if grid.values.shape[0] != grid.values.shape[1]:
        raise InputError(_("Only a square table can be transposed."))
    typed = {(column, row): text for (row, column), text in grid.typed.items()}
    locked = frozenset((column, row) for row, column in grid.locked)
    return _with_grids(scenario, {table: Grid(grid.values.T.copy(), typed, locked)})


class _Draft:
    """Many changes for the price of one copy of each table."""

    def __init__(self, scenario: Scenario) -> None:
        self._scenario = scenario
        self._tables: dict[TableName, tuple[NDArray[np.float64], dict[Index, str]]] = {}

    def table(self, table: TableName) -> tuple[NDArray[np.float64], dict[Index, str]]:
        if table not in self._tables:
            grid = self._scenario.grids[table]
            self._tables[table] = grid.values.copy(), dict(grid.typed)
        return self._tables[table]

    def finished(self) -> Scenario:
        old = self._scenario.grids
        return _with_grids(self._scenario, {t: Grid(*parts, old[t].locked) for t, parts in self._tables.items()})


class _Distribution:
    """Values that must sum to 1: the start column, a transition row with its end, or an emission row."""

    def __init__(self, scenario: Scenario, table: TableName, row: int) -> None:
        self._scenario, self._row = scenario, row
        self._table: TableName = "transition" if table == "end" else table
        grid = scenario.grids[self._table]
        self.values = grid.values[:, 0] if table == "start" else grid.values[row]
        self._width = len(self.values)
        locked = [i if table == "start" else j for i, j in grid.locked if table == "start" or i == row]
        if self._table == "transition" and scenario.end is not None:
            self.values = np.append(self.values, scenario.end.values[row])
            locked += [self._width] * ((row, 0) in scenario.end.locked)
        self.locked = np.zeros(len(self.values), dtype=bool)
        self.locked[locked] = True

    def place(self, cell: Cell) -> int:
        return {"start": cell.row, "end": self._width}.get(cell.table, cell.column)

    def replaced(self, values: NDArray[np.float64]) -> Scenario:
        draft = _Draft(self._scenario)
        self.write(draft, values)
        return draft.finished()

    def write(self, draft: _Draft, values: NDArray[np.float64], *, as_fractions: bool = False) -> None:
        readable = len(values) <= _READABLE
        moved = ~np.isclose(values, self.values, rtol=1e-13, atol=0)
        if readable:  # 1 − 0.7 is 0.3.
            values = np.array([float(f"{value:.14g}") for value in values])
        values = np.where(moved, values, self.values)
        array, typed = draft.table(self._table)
        (array[:, 0] if self._table == "start" else array[self._row])[:] = values[: self._width]
        if len(values) > self._width:
            draft.table("end")[0][self._row] = values[-1]
        if readable or typed or len(values) > self._width:
            for place in np.flatnonzero(moved).tolist():
                cell = self._cell(place)
                array, typed = draft.table(cell.table)
                typed.pop(cell[1:], None)
                if readable and as_fractions and (text := _as_fraction(values[place])):
                    array[cell[1:]], typed[cell[1:]] = float(Fraction(text)), text

    def _cell(self, place: int) -> Cell:
        if self._table == "start":
            return Cell("start", place)
        return Cell("end", self._row) if place == self._width else Cell(self._table, self._row, place)


def _shares(weights: NDArray[np.float64]) -> NDArray[np.float64]:
    """Zeros stay zero, unless there is nothing else."""
    weights = np.maximum(weights, 0)
    weights = weights / weights.max() if weights.any() else np.ones_like(weights)
    return weights / (weights.sum() or 1)


def _as_fraction(value: float) -> str | None:
    """1/3, where no short decimal would do and a short fraction does."""
    fraction = Fraction(value).limit_denominator(1000)
    return str(fraction) if 10_000 % fraction.denominator and abs(fraction - value) < 1e-13 else None


def _check_range(scenario: Scenario, cell: Cell) -> None:
    value = scenario.value(cell)
    if not is_probability(scenario, cell.table):
        assert scenario.family is not None
        trial = np.ones((cell.row + 1, scenario.grids[cell.table].values.shape[1]))  # Only this cell is on trial.
        trial[cell.row, cell.column] = value
        FAMILIES[scenario.family].from_table(trial)
    elif not 0 <= value <= 1:
        text = _("A probability lies between 0 and 1, and {value} does not.")
        raise InputError(text.format(value=format_number(value, 12)))


def _with_grids(scenario: Scenario, grids: Mapping[TableName, Grid]) -> Scenario:
    fields: dict[str, Any] = {str(table): grid for table, grid in grids.items()}
    return replace(scenario, **fields)
