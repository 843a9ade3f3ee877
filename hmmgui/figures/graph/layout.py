"""The positions of states, in the document's own units. A place is a complex number, with y downwards."""

import math
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from hmmgui.scenario import Scenario

# Imported where it is used: the first window shows a ring, and opens a fifth sooner without it.
if TYPE_CHECKING:
    import networkx as nx

Places = NDArray[np.complex128]

SPACING = 170.0
ASPECT = 1.25
QUICK = 40  # States that any layout places within a frame.
_MOST_IN_A_RING = 24
_MOST_IN_A_ROW = 5
_MOST_FOR_SPRING_LAYOUT = 499  # Beyond this networkx wants SciPy.
_MOST_UNALIGNED = 12
_BLOCK_ROWS = 128


def automatic(scenario: Scenario) -> Places:
    n, transition = len(scenario.states), scenario.transition.values
    if scenario.profile_length:  # Deletes above inserts above matches.
        columns, kinds = np.divmod(np.arange(n) + 2, 3)
        return np.asarray(SPACING * (columns + 1j * np.array([2, 0, 1])[kinds]))
    if np.count_nonzero(transition.diagonal(1)) >= max(2, n / 2) and not np.tril(transition, -1).any():
        return left_to_right(scenario)
    return circular(scenario) if n <= _MOST_IN_A_RING else force(scenario)


def circular(scenario: Scenario) -> Places:
    """Anticlockwise from the top."""
    n = len(scenario.states)
    if n <= 2:
        return in_rows(range(n))
    ring = np.exp(-2j * math.pi * np.arange(n) / n)
    turn = 0.75 if n == 4 else 0.5
    return np.asarray(ring * np.exp(-1j * math.pi * turn) * SPACING / abs(ring[0] - ring[1]))


def force(scenario: Scenario) -> Places:
    import networkx as nx

    n = len(scenario.states)
    if n <= 2:
        return circular(scenario)
    graph = _strongest_arrows(scenario, 3).to_undirected()
    if n > _MOST_FOR_SPRING_LAYOUT:
        return in_rows(list(nx.utils.cuthill_mckee_ordering(graph)))
    places = _places(nx.spring_layout(graph, seed=1, iterations=100 if n <= 200 else 40), n)
    places -= places.mean()
    places *= np.exp(-0.5j * np.angle((places**2).sum()))  # Turn the principal axis horizontal.
    if n <= _MOST_UNALIGNED and nearest(places).min() > 0.25:
        return np.asarray(places * SPACING / np.median(nearest(places)))
    # The spring layout leaves clusters, so only its order is kept, on an even grid.
    width = _row_length(n)
    down = np.argsort(places.imag, kind="stable").tolist()
    rows = [sorted(down[first : first + width], key=lambda state: places[state].real) for first in range(0, n, width)]
    return in_rows([state for number, row in enumerate(rows) for state in row[:: -1 if number % 2 else 1]])


def left_to_right(scenario: Scenario) -> Places:
    """In layers, so that as many arrows as can point rightwards."""
    import networkx as nx

    n = len(scenario.states)
    graph = _strongest_arrows(scenario, 4)
    if any(target < source for source, target in graph.edges):
        reached = [state for layer in nx.bfs_layers(graph, [int(scenario.start.values.argmax())]) for state in layer]
        rank = {state: place for place, state in enumerate(dict.fromkeys([*reached, *range(n)]))}
        graph.remove_edges_from([edge for edge in graph.edges if rank[edge[0]] > rank[edge[1]]])
    layers = [sorted(layer) for layer in nx.topological_generations(graph)]
    if len(layers) in (1, n):
        return in_rows([state for layer in layers for state in layer])
    places = np.zeros(n, complex)
    for across, layer in enumerate(layers):
        places[layer] = SPACING * (across + 1j * (np.arange(len(layer)) - (len(layer) - 1) / 2))
    return places


LAYOUTS: dict[str, Callable[[Scenario], Places]] = {
    "circular": circular,
    "force": force,
    "left to right": left_to_right,
}


def in_rows(order: Sequence[int]) -> Places:
    """Rows run in alternate directions, so that neighbours in the order stay neighbours."""
    width = _row_length(len(order))
    row, column = np.divmod(np.arange(len(order)), width)
    places = np.zeros(len(order), complex)
    places[list(order)] = SPACING * (np.where(row % 2, width - 1 - column, column) + 1j * row)
    return places


def with_manual_positions(scenario: Scenario, laid_out: Callable[[], Places]) -> Places:
    """A few states with no place of their own find room among the rest; many are laid out beneath them."""
    if not scenario.positions:
        return laid_out()
    known = np.array([name in scenario.positions for name in scenario.states])
    places = np.array([complex(*scenario.positions.get(name, (0, 0))) for name in scenario.states])
    missing = np.flatnonzero(~known)
    if len(missing) > _MOST_UNALIGNED:
        corner = complex(places[known].real.min(), places[known].imag.max() + SPACING)
        places[missing] = in_rows(range(len(missing))) + corner
        return places
    for state in missing:
        places[state], known[state] = free_spot(places[known], places[known]), True
    return places


def free_spot(places: Places, neighbours: Places) -> complex:
    """Outside the others, near its neighbours, where it enlarges the picture least."""
    if len(places) < 2:
        return complex(places.sum() + SPACING * len(places))
    gap = float(np.median(nearest(places))) or SPACING
    centre = places.mean()
    directions = np.exp(2j * math.pi * np.arange(24) / 24)
    seen = (places - centre) / directions[:, None]
    in_the_way = np.abs(seen.imag) < gap
    reach = np.where(in_the_way, seen.real + np.sqrt(np.maximum(gap**2 - seen.imag**2, 0)), 0).max(axis=1)
    spots = centre + directions * np.maximum(reach, gap / 2)
    width = np.maximum(spots.real, places.real.max()) - np.minimum(spots.real, places.real.min())
    height = np.maximum(spots.imag, places.imag.max()) - np.minimum(spots.imag, places.imag.min())
    distance = np.abs(spots[:, None] - (neighbours if len(neighbours) else places)).mean(axis=1)
    cost = np.maximum(width / ASPECT, height) + distance / 2 - 1e-3 * gap * (directions.real + directions.imag)
    return complex(spots[cost.argmin()])


def nearest(places: Places) -> NDArray[np.float64]:
    """The distance to the nearest other place, for at most a hundred of them."""
    distances = np.abs(places[:: len(places) // 100 + 1, None] - places)
    return np.partition(distances, 1, axis=1)[:, 1]


def strongest(values: NDArray[np.float64], each: int, *, square: bool) -> list[tuple[int, int]]:
    """The largest few entries of each row, largest first. A square table's diagonal is left out."""
    found: list[tuple[int, int]] = []
    # A block at a time: a copy of a whole large table costs more than the search.
    for first in range(0, len(values), _BLOCK_ROWS):
        left = values[first : first + _BLOCK_ROWS].copy()
        rows = np.arange(len(left))
        if square:
            left[rows, first + rows] = 0
        for turn in range(min(each, left.shape[1])):
            columns = left.argmax(axis=1)
            if square:  # Among equals take the next state along, or all arrows would meet in the first.
                along = (first + rows + 1 + turn) % len(values)
                columns = np.where(left[rows, along] == left[rows, columns], along, columns)
            some = left[rows, columns] > 0
            found += zip((first + rows[some]).tolist(), columns[some].tolist(), strict=True)
            left[rows, columns] = 0
    return sorted(found, key=lambda index: -values[index])


def _strongest_arrows(scenario: Scenario, each: int) -> "nx.DiGraph":
    import networkx as nx

    graph = nx.DiGraph()
    graph.add_nodes_from(range(len(scenario.states)))
    graph.add_edges_from(strongest(scenario.transition.values, each, square=True))
    return graph


def _row_length(n: int) -> int:
    return max(1, n) if n <= _MOST_IN_A_ROW else math.ceil(math.sqrt(n * ASPECT))


def _places(positions: dict[int, NDArray[np.float64]], n: int) -> Places:
    return np.array([complex(*positions[state]) for state in range(n)])
