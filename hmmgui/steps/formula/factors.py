"""The factors of a path's probability as formulas, and the parameters that they come from."""

from hmmgui.core.arrays import Indices
from hmmgui.scenario import Cell
from hmmgui.steps.formula.terms import Terms
from hmmgui.steps.formula.tree import Formula, Span


def move_cell(path: Indices, time: int) -> Cell:
    """The parameter of the move into this time: the start at 0, the stop one past the last, else a transition."""
    if time == 0:
        return Cell("start", int(path[0]))
    if time == len(path):
        return Cell("end", int(path[-1]))
    return Cell("transition", int(path[time - 1]), int(path[time]))


def move_factor(terms: Terms, cell: Cell, *, accent: bool = False) -> Span:
    return terms.start(cell.row, accent=accent) if cell.table == "start" else terms.parameter(cell, accent=accent)


def step_factors(terms: Terms, path: Indices, time: int, *, accent: bool = False) -> list[Formula]:
    """The move into this time and the emission there; at the last time, also the stop."""
    state = int(path[time])
    move = move_factor(terms, move_cell(path, time), accent=accent)
    stops = terms.stops(state, accent=accent) if time == len(path) - 1 else []
    return [move, *terms.emitted(time, state, accent=accent).factors, *stops]
