"""Drawing and erasing arrows. A state's loop is its slack: new arrows take from it."""

from contextlib import suppress

from hmmgui.errors import InputError
from hmmgui.scenario.document import Scenario
from hmmgui.scenario.edits.values import drag_value, is_locked, remainder, set_entries
from hmmgui.scenario.grid import Cell
from hmmgui.scenario.review import EXACT


def connect(scenario: Scenario, cell: Cell, text: str | None = None) -> Scenario:
    """Give a transition or an end that was zero the typed probability or, with none typed, a fair share.

    No other arrow moves for a typed one, so that drawing a row ends with exactly the typed numbers.
    """
    lacking = 1 - float(scenario.moves.row_sums[cell.row])
    if text is None and lacking > EXACT:
        return set_entries(scenario, {cell: remainder(scenario, cell) or 0})
    if text is None:
        share = 1 / (1 + int((scenario.moves.values[cell.row] != 0).sum()))
        return drag_value(scenario, cell, round(share, 2) or share)
    typed, loop = set_entries(scenario, {cell: text}), Cell("transition", cell.row, cell.row)
    if abs(lacking) > EXACT or cell == loop or is_locked(scenario, loop) or (rest := remainder(typed, loop)) is None:
        return typed
    return set_entries(typed, {loop: rest})


def disconnect(scenario: Scenario, cell: Cell) -> Scenario:
    """The other arrows of a finished row share what this one had; with no others, the loop takes it."""
    erased, loop = set_entries(scenario, {cell: 0}), Cell("transition", cell.row, cell.row)
    if any(problem.table == cell.summed_in and problem.row == _row(cell) for problem in scenario.review.problems):
        return erased
    if cell.summed_in == "transition" and not erased.moves.row_sums[cell.row] and not scenario.partial:
        return erased if cell == loop else set_entries(erased, {loop: 1})
    with suppress(InputError):  # Locks leave no room, so the row shows its sum.
        return set_entries(drag_value(scenario, cell, 0), {cell: 0})
    return erased


def _row(cell: Cell) -> int:
    return 0 if cell.table == "start" else cell.row
