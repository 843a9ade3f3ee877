"""Observations that are counts."""

from typing import Self

import numpy as np

from hmmgui.core.arrays import Array, Floats, Indices, Mask, Values, quiet
from hmmgui.core.checks import MISSING
from hmmgui.core.emissions.base import Emission, kept
from hmmgui.core.emissions.evidence import Evidence, as_rows, evidence_of
from hmmgui.core.emissions.moments import totals
from hmmgui.core.emissions.parameters import RATE, Parameter
from hmmgui.core.emissions.special import log_gamma_excess, log_ratio_excess
from hmmgui.core.emissions.support import COUNTS
from hmmgui.core.emissions.working import AVERAGE, TOTAL, WEIGHT, Working
from hmmgui.core.kernels.jit import chunk_steps
from hmmgui.i18n import N_


class Poisson(Emission):
    """The statistics have two columns: weight, and weighted sum of the counts."""

    family = "poisson"
    title = N_("Poisson")
    suits = N_("counts")
    law = "Poisson"
    support = COUNTS
    parameters = (Parameter("rates", N_("rate"), "λ", RATE, location=True),)
    rates: Floats

    def __init__(self, rates: Values) -> None:
        self._set(rates)

    def evidence(self, values: Array, *, scaled: bool = True) -> Evidence:
        counts = as_rows(values)
        most = counts.item(counts.argmax())
        # A full chunk is likely to have successors, over which a longer table pays.
        if most > max(len(counts) * (4 if len(counts) == chunk_steps(self.n_states) else 1), 256):
            distinct, rows = np.unique(counts, return_inverse=True)
            return Evidence(as_rows(rows), *self._tables(distinct))
        # One row a count, and a last one that MISSING indexes. The table is kept for the next chunk or call.
        tables = vars(self).get("_by_count")
        if tables is None or len(tables[0]) < most + 2:
            listed = np.arange(most + most // 4 + 3)
            listed[-1] = MISSING
            tables = vars(self)["_by_count"] = self._tables(listed)
        return Evidence(counts, *tables)

    @quiet
    def _tables(self, counts: Array) -> tuple[Floats, Floats, Floats]:
        # k log λ − λ − log k! cancels for large k. So: log P(k | rate k), less the cost of the rate being λ instead.
        k = np.maximum(counts, 1, dtype=np.float64)
        logs = k[:, None] * log_ratio_excess(self.rates, k[:, None]) + (log_gamma_excess(k) - np.log(k))[:, None]
        logs[counts == 0] = -self.rates
        logs[counts < 0] = 0
        return evidence_of(logs)[1:]

    def cdf(self, values: Floats, variable: int = 0, *, above: bool = False) -> Floats:
        from scipy.special import pdtr, pdtrc

        counts = np.floor(values)[:, None]
        return np.where(counts < 0, float(above), (pdtrc if above else pdtr)(np.maximum(counts, 0), self.rates))

    def draw(self, states: Indices, random: np.random.Generator) -> Array:
        return np.asarray(random.poisson(self.rates[states]))

    def moments(self) -> tuple[Floats, Floats]:
        return self.rates[:, None], self.rates[:, None]

    def placed(self, locations: Floats, scales: Floats) -> Self:
        return self._with(np.where(locations > 0, np.minimum(locations, RATE.most), 1)[:, 0])

    def empty_statistics(self) -> Floats:
        return np.zeros((self.n_states, 2))

    def accumulate(self, statistics: Floats, values: Array, weights: Floats) -> None:
        statistics += totals(values, weights).T

    @quiet
    def refit(self, statistics: Floats, floors: Floats, pseudocount: float, locked: Mask | None) -> Self:
        weight, total = statistics.T
        return self._with(np.where(kept(weight, locked, 1)[0], self.rates, np.minimum(total / weight, RATE.most)))

    def working(self, new: Self) -> Working:
        return Working((WEIGHT, TOTAL), (AVERAGE,))
