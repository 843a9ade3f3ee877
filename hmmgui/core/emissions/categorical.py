"""Observations that are symbols, given by their indices."""

from typing import Self

import numpy as np

from hmmgui import limits
from hmmgui.caching import cached_property
from hmmgui.core.arrays import Array, Floats, Indices, Mask, Values, log, reestimate_rows
from hmmgui.core.checks import MISSING
from hmmgui.core.draws import cumulative, draw_from_rows
from hmmgui.core.emissions.base import Emission, Form
from hmmgui.core.emissions.evidence import Evidence, as_rows
from hmmgui.core.emissions.parameters import DISTRIBUTION, Parameter
from hmmgui.core.emissions.support import Support, symbols
from hmmgui.core.kernels.jit import Kernel
from hmmgui.i18n import N_


class Categorical(Emission):
    """probabilities[i, k] is P(symbol k | state i). The statistics are the expected counts, in the same shape."""

    family = "categorical"
    title = N_("Categorical")
    suits = N_("names or codes")
    parameters = (Parameter("probabilities", N_("probability"), "b", DISTRIBUTION, "distribution"),)
    probabilities: Floats

    def __init__(self, probabilities: Values) -> None:
        self._set(probabilities)
        limits.SYMBOLS.check(self.n_symbols)
        limits.EMISSION_CELLS.check(self.probabilities.size)

    @classmethod
    def supports_of(cls, form: Form) -> tuple[Support, ...]:
        return (symbols(form.size),)

    @classmethod
    def form_for(cls, values: Array, n_symbols: int = 0) -> Form:
        return Form(cls, size=n_symbols)

    @property
    def n_symbols(self) -> int:
        return int(self.probabilities.shape[1])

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

    def moments(self) -> tuple[Floats, Floats]:
        none = np.full((self.n_states, 1), np.nan)
        return none, none

    def placed(self, locations: Floats, scales: Floats) -> Self:
        return self

    def empty_statistics(self) -> Floats:
        return np.zeros((self.n_symbols, self.n_states)).T

    def accumulate(self, statistics: Floats, values: Array, weights: Floats) -> None:
        _count_symbols.for_job(weights.size * 3e-7)(statistics.T, as_rows(values), weights)

    def accumulate_known(self, statistics: Floats, values: Array, states: Indices) -> None:
        seen = values >= 0
        np.add.at(statistics, (states[seen], as_rows(values[seen])), 1.0)

    def refit(self, statistics: Floats, floors: Floats, pseudocount: float, locked: Mask | None) -> Self:
        return self._with(reestimate_rows(self.probabilities, statistics, pseudocount, locked))


@Kernel
def _count_symbols(counts: Floats, seen: Indices, weights: Floats) -> None:
    for t in range(len(seen)):
        if seen[t] != MISSING:
            for j in range(weights.shape[1]):
                counts[seen[t], j] += weights[t, j]
