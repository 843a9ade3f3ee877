"""The models that New offers."""

import numpy as np
from numpy.typing import NDArray

from hmmgui import limits
from hmmgui.scenario.document import Scenario
from hmmgui.scenario.edits.reshaping import even_rows, transposed
from hmmgui.scenario.grid import Grid
from hmmgui.scenario.variables import Variable


def blank() -> Scenario:
    return Scenario((), Grid(np.zeros((0, 1))), Grid(np.zeros((0, 0))), Grid(np.zeros((0, 0))))


def fully_connected(states: int = 3, symbols: int = 2) -> Scenario:
    _check(states, symbols)
    return _named(transposed(even_rows(1, states)), even_rows(states, states), even_rows(states, symbols))


def left_to_right(states: int = 3, symbols: int = 2) -> Scenario:
    _check(states, symbols)
    transition = (np.eye(states) + np.eye(states, k=1)) / 2
    transition[-1, -1] = 1
    return _named(Grid.of(np.eye(states, 1)), Grid(transition), even_rows(states, symbols))


def random(states: int = 3, symbols: int = 2, seed: int | None = None) -> Scenario:
    _check(states, symbols)
    generator = np.random.default_rng(seed)
    start, transition, emission = (
        _short_distributions(generator, *shape) for shape in ((1, states), (states, states), (states, symbols))
    )
    return _named(Grid.of(start[0]), Grid(transition), Grid(emission))


def _short_distributions(generator: np.random.Generator, rows: int, length: int) -> NDArray[np.float64]:
    """Few decimals and no zeros, so that the sums can be done by hand."""
    whole = 10 ** max(2, len(str(length - 1)) + 1)
    shares = generator.dirichlet(np.ones(length), rows)
    return np.asarray((1 + generator.multinomial(whole - length, shares)) / whole)


def _check(states: int, symbols: int) -> None:
    limits.STATES.check(states)
    limits.SYMBOLS.check(symbols)
    limits.EMISSION_CELLS.check(states * symbols)


def _named(start: Grid, transition: Grid, emission: Grid) -> Scenario:
    states, symbols = emission.values.shape
    return Scenario(
        tuple(f"S{number + 1}" for number in range(states)),
        start,
        transition,
        emission,
        (Variable.of_symbols(f"v{number + 1}" for number in range(symbols)),),
    )
