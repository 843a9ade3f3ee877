"""Which parameters get an arrow. In a large model the smallest are left out."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from hmmgui.figures.graph.layout import strongest
from hmmgui.scenario import Cell, Scenario
from hmmgui.scenario.grid import TableName

MOST_SYMBOLS = 8
_ALL_UP_TO = 64
_DENSE_FROM = 17
_MOST_LEAVING, _MOST_REACHING = 20, 8


@dataclass(frozen=True)
class Arrows:
    cells: tuple[Cell, ...]  # Strongest first, where some are left out.
    total: int  # How many there would be with none left out.
    symbols: tuple[int, ...]  # Those that get a node.

    @property
    def unlinked(self) -> bool:
        """No arrow leads from one state to another yet."""
        return all(cell.table != "transition" or cell.row == cell.column for cell in self.cells)

    @property
    def incomplete(self) -> bool:
        return self.crowded or len(self.cells) < self.total

    @property
    def dense(self) -> bool:
        """Whether there are so many arrows that each needs its state's colour."""
        return self.total >= _DENSE_FROM

    @property
    def crowded(self) -> bool:
        return self.total > _ALL_UP_TO


def choose_arrows(scenario: Scenario, with_emissions: bool) -> Arrows:
    n, tables = len(scenario.states), _tables(scenario, with_emissions)
    symbols: list[int] = []
    if "emission" in tables:
        symbols = sorted(np.argsort(-tables["emission"].sum(axis=0), kind="stable")[:MOST_SYMBOLS].tolist())
    total = sum(int(np.count_nonzero(values)) for values in tables.values())
    cells = []
    for table, values in tables.items():
        columns = symbols if table == "emission" else range(values.shape[1])
        shown = values[:, symbols] if table == "emission" else values
        if total <= _ALL_UP_TO:
            indices = [(row, column) for row, column in np.argwhere(shown).tolist()]
        elif table == "transition":
            indices = strongest(shown, 3 if n <= 30 else 2 if n <= 150 else 1, square=True)
            indices += [(state, state) for state in np.flatnonzero(shown.diagonal() >= min(0.1, 1 / n)).tolist()]
        else:
            indices = strongest(shown, 2, square=False)[:_ALL_UP_TO]
        cells += [Cell(table, row, columns[column]) for row, column in indices]
    return Arrows(tuple(cells), total, tuple(symbols))


def arrows_of(scenario: Scenario, states: Collection[int], symbols: Collection[int]) -> list[Cell]:
    """Those that leave these states, then those that reach them."""
    transition, leaving, reaching = scenario.transition.values, [], []
    for state in sorted(states):
        leaving += [Cell("transition", state, target) for target in _largest(transition[state], _MOST_LEAVING)]
        emitted = (Cell("emission", state, symbol) for symbol in symbols if scenario.emits(state))
        leaving += filter(scenario.value, [*scenario.end_cells(state), *emitted])
        reaching += [Cell("transition", source, state) for source in _largest(transition[:, state], _MOST_REACHING)]
    return list(dict.fromkeys(leaving + reaching))


def _largest(values: NDArray[np.float64], most: int) -> list[int]:
    return sorted(index for index in np.argsort(-values, kind="stable")[:most].tolist() if values[index])


def _tables(scenario: Scenario, with_emissions: bool) -> dict[TableName, NDArray[np.float64]]:
    left_out = {"start"} if with_emissions and not scenario.numeric else {"start", "emission"}
    tables = {table: grid.values for table, grid in scenario.grids.items() if table not in left_out}
    if scenario.silent and "emission" in tables:
        tables["emission"] = tables["emission"].copy()
        tables["emission"][list(scenario.silent_states)] = 0
    return tables
