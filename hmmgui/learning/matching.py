"""Which learned state is which true one. Training gives its states no names, and their order is chance."""

from collections.abc import Sequence

import numpy as np

from hmmgui.core import HMM, Sequences, posterior_many
from hmmgui.core.arrays import Array, Indices


def best_pairs(agreement: Array) -> dict[int, int]:
    """Rows paired with columns, one to one, so that the paired entries have the greatest sum."""
    import networkx as nx

    rows = len(agreement)
    graph = nx.Graph()
    graph.add_weighted_edges_from(
        (row, rows + column, agreement[row, column].item()) for row, column in np.argwhere(agreement > 0).tolist()
    )
    pairs = {min(edge): max(edge) - rows for edge in nx.max_weight_matching(graph)}
    spare = (column for column in range(agreement.shape[1]) if column not in set(pairs.values()))
    return pairs | dict(zip((row for row in range(rows) if row not in pairs), spare, strict=False))


def reordered(model: HMM, order: Sequence[int] | Indices) -> HMM:
    """State i of the result is state order[i] of the model."""
    order = np.asarray(order)
    emission = None if model.emission is None else model.emission.of_states(order)
    return HMM.on(model.topology.reordered(order), emission, model.partial)


def matched_to(model: HMM, data: Sequences, states: Indices) -> HMM:
    """With its states in the order of the true ones, which are given end to end and are as many."""
    n, known = model.n_states, states >= 0
    agreement = np.zeros((n, n))
    np.add.at(agreement, states[known], np.concatenate(posterior_many(model, data))[known])
    agreement[list(model.silent)] = 0
    agreement[model.silent, model.silent] = 1  # No observation tells them apart, so they stay where they are.
    pairs = best_pairs(agreement.round(3))
    return reordered(model, [pairs[state] for state in range(n)])
