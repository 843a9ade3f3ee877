"""Observations that are symbols, given by their indices."""

from collections.abc import Hashable
from functools import cached_property
from typing import Self

import numpy as np

from hmmgui import limits
from hmmgui.core import checks
from hmmgui.core.arrays import Array, Floats, Indices, Mask, Values, log, reestimate_rows
from hmmgui.core.checks import MISSING
from hmmgui.core.draws import cumulative, draw_from_rows
from hmmgui.core.emissions.base import Emission, Evidence, as_rows
from hmmgui.core.kernels.jit import Kernel
from hmmgui.i18n import _


class Categorical(Emission):
    """probabilities[i, k] is P(symbol k | state i). The statistics are the expected counts, in the same shape."""

    family = "categorical"
    keys = ("probabilities",)
    probabilities: Floats

    def __init__(self, probabilities: Values) -> None:
        table = checks.probabilities(probabilities, "probabilities", 2)
        limits.SYMBOLS.check(table.shape[1])
        limits.EMISSION_CELLS.check(table.size)
        vars(self)["probabilities"] = table

    @property
    def n_symbols(self) -> int:
        return int(self.probabilities.shape[1])

    @property
    def table(self) -> Floats:
        return self.probabilities

    @classmethod
    def from_table(cls, table: Values) -> Self:
        return cls(table)

    @property
    def free_parameters(self) -> int:
        return self.n_states * (self.n_symbols - 1)

    @property
    def domain(self) -> Hashable:
        return self.family, self.n_symbols

    def check(self, values: Array) -> None:
        checks.require_range(
            values,
            MISSING,
            self.n_symbols - 1,
            whole=True,
            message=lambda: _("Step {time} is {value}, but an index from 0 to {most} is needed (or -1 for missing)."),
        )

    def compact(self, values: Array) -> Array:
        return as_rows(values)

    @cached_property
    def _tables(self) -> tuple[Floats, Floats, Floats]:
        # One row a symbol. The last row is the one that MISSING indexes.
        scaled = np.empty((self.n_symbols + 1, self.n_states))
        scaled[:-1] = self.probabilities.T
        scaled[MISSING] = 1
        return log(scaled), scaled, np.zeros(len(scaled))

    def evidence(self, values: Array, *, scaled: bool = True) -> Evidence:
        return Evidence(as_rows(values), *self._tables)

    @cached_property
    def _cumulative(self) -> Floats:
        return cumulative(self.probabilities)

    def draw(self, states: Indices, random: np.random.Generator) -> Array:
        return draw_from_rows(self._cumulative, states, random)

    def empty_statistics(self) -> Floats:
        return np.zeros((self.n_symbols, self.n_states)).T

    def accumulate(self, statistics: Floats, values: Array, weights: Floats) -> None:
        _count_symbols.for_job(weights.size * 3e-7)(statistics.T, as_rows(values), weights)

    def accumulate_known(self, statistics: Floats, values: Array, states: Indices) -> None:
        seen = values >= 0
        np.add.at(statistics, (states[seen], values[seen]), 1.0)

    def refit(self, statistics: Floats, floor: float, pseudocount: float, locked: Mask | None) -> Self:
        return self._unchecked(reestimate_rows(self.probabilities, statistics, pseudocount, locked))


@Kernel
def _count_symbols(counts: Floats, symbols: Indices, weights: Floats) -> None:
    for t in range(len(symbols)):
        if symbols[t] != MISSING:
            for j in range(weights.shape[1]):
                counts[symbols[t], j] += weights[t, j]
