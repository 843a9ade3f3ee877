"""A model's possible moves as lists, for the recursions that go arrow by arrow."""

from collections.abc import Sequence
from typing import TypeAlias

import numpy as np

from hmmgui.core.arrays import Array, Floats, Indices

# A number is held as a mantissa and a scale, for mantissa × exp(scale), and every scale is a multiple of this.
SCALE_STEP = 256.0

# Arrows.arrays: emitting, silent, firsts, sources, log_weights, weights.
ArrowArrays: TypeAlias = tuple[Array, Array, Array, Array, Floats, Floats]


class Arrows:
    """Arrows firsts[j] … firsts[j + 1] lead into state j, in the order of their `sources`.

    As a source, N is the start; as a target, the end. In `arrays`, each weight is a mantissa and a scale.
    """

    def __init__(self, moves: Floats, silent_order: Sequence[int]) -> None:
        """`moves` has the transitions, then a row for the start and one for the end."""
        n = self.n_states = len(moves) - 2
        rows, columns = np.divmod(np.flatnonzero(moves > 0), moves.shape[1])
        sources, targets = np.where(rows > n, columns, rows), np.where(rows > n, n, columns)
        order = np.lexsort((sources, targets))
        self.sources, self.targets, self.places = sources[order], targets[order], (rows[order], columns[order])
        self.firsts = self.targets.searchsorted(np.arange(n + 2))
        self.most_into = max(int(np.diff(self.firsts).max()), 1)
        weights = self.weights = moves[self.places]
        self.log_weights = np.log(weights)
        scales = SCALE_STEP * np.rint(self.log_weights / SCALE_STEP)
        emitting = np.delete(np.arange(n), list(silent_order))
        # Unsigned, so that compiled code need not allow for negative indices.
        self.arrays: ArrowArrays = (
            emitting.astype(np.uint32),
            np.array(silent_order, np.uint32),
            self.firsts.astype(np.uint32),
            self.sources.astype(np.uint32),
            self.log_weights,
            np.column_stack([weights * np.exp(-scales / 2) * np.exp(-scales / 2), scales]),
        )

    def into(self, targets: Indices) -> tuple[Indices, Indices]:
        """Every arrow into each of these targets, and for each arrow its target's place among them."""
        counts = self.firsts[targets + 1] - self.firsts[targets]
        places = np.arange(len(targets)).repeat(counts)
        return np.arange(len(places)) + (self.firsts[targets + 1] - counts.cumsum())[places], places

    def seconds(self, n_steps: int) -> float:
        """About how long one pass takes as plain Python."""
        return n_steps * (len(self.sources) + self.n_states) * 1.5e-6
