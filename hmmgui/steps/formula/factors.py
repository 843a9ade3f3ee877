"""The factors of a path's probability as formulas, and the parameters that they come from."""

import numpy as np

from hmmgui.core.arrays import Indices
from hmmgui.core.inference.factors import Path
from hmmgui.scenario import Cell
from hmmgui.steps.formula.terms import KEPT_TERMS, MOST_TERMS, Terms, folded
from hmmgui.steps.formula.tree import Formula, Span


def move_cell(path: Indices, place: int) -> Cell:
    """The parameter of the arrow into this place of a path: the start at 0, and the stop one past the last."""
    if place == 0:
        return Cell("start", int(path[0]))
    if place == len(path):
        return Cell("end", int(path[-1]))
    return Cell("transition", int(path[place - 1]), int(path[place]))


def move_factor(terms: Terms, cell: Cell, *, accent: bool = False) -> Span:
    return terms.start(cell.row, accent=accent) if cell.table == "start" else terms.parameter(cell, accent=accent)


def move_cells(path: Path, move: int) -> list[Cell]:
    """The parameters of a move, which has several arrows if it passes silent states."""
    return [move_cell(path.states, arrow) for arrow in path.arrows_of(move)]


def move_factors(terms: Terms, path: Path, move: int, *, accent: bool = False) -> list[Formula]:
    arrows = path.arrows_of(move)
    written = arrows if len(arrows) <= MOST_TERMS else arrows[:KEPT_TERMS]
    factors: list[Formula] = [move_factor(terms, move_cell(path.states, arrow), accent=accent) for arrow in written]
    if rest := arrows[len(written) :]:
        factors.append(folded(terms.write.probability(path.arrow_logs(np.array(rest)).sum()), len(rest)))
    return factors


def stop_factors(terms: Terms, path: Path, *, accent: bool = False) -> list[Formula]:
    return move_factors(terms, path, len(path.emitting), accent=accent) if path.model.topology.stops else []


def step_factors(terms: Terms, path: Path, time: int, *, accent: bool = False) -> list[Formula]:
    """The move into this time and the emission there; at the last time, also the stop."""
    emitted = terms.emitted(time, int(path.emitting[time]), accent=accent)
    stops = stop_factors(terms, path, accent=accent) if time == len(path.emitting) - 1 else []
    return [*move_factors(terms, path, time, accent=accent), *emitted.factors, *stops]
