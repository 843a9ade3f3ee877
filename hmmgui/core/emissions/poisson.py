"""Observations that are counts."""

import math
from typing import Self

import numpy as np

from hmmgui.core import checks
from hmmgui.core.arrays import Array, Floats, Indices, Mask, Values, quiet
from hmmgui.core.checks import MISSING
from hmmgui.core.emissions.base import Emission, Evidence, as_floats, as_rows, shifted_table
from hmmgui.core.kernels.jit import Kernel, chunk_steps
from hmmgui.i18n import _

# Floats hold whole numbers exactly up to here.
_LARGEST = 10**15
_SMALL_PEAKS = np.array([0.0] + [k * math.log(k) - k - math.lgamma(k + 1) for k in range(1, 64)])


class Poisson(Emission):
    """The statistics have two columns: weight, and weighted sum of the counts."""

    family = "poisson"
    keys = ("rates",)
    rates: Floats

    def __init__(self, rates: Values) -> None:
        rates = checks.parameter(rates, "rates", 1)
        valid = (rates >= 0) & (rates <= _LARGEST)
        checks.require(valid, rates, "rates", _("{place} is {value}, but a rate lies between 0 and 1e15."))
        vars(self)["rates"] = rates

    def check(self, values: Array) -> None:
        checks.require_range(
            values,
            0,
            _LARGEST,
            whole=True,
            message=lambda: _("Step {time} is {value}, but a count is a whole number from 0 to 1e15."),
        )

    def evidence(self, values: Array, *, scaled: bool = True) -> Evidence:
        counts = as_rows(values)
        most = int(np.maximum.reduce(counts))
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
        stirling = -0.5 * np.log(2 * np.pi * k) - (1 / 12 - (1 / 360 - 1 / (1260 * k * k)) / (k * k)) / k
        peaks = np.where(k < len(_SMALL_PEAKS), _SMALL_PEAKS.take(counts, mode="clip"), stirling)
        k = k[:, None]
        excess = self.rates - k
        log_ratio = np.where(2 * self.rates > k, np.log1p(excess / k), np.log(self.rates) - np.log(k))
        logs = k * log_ratio - excess + peaks[:, None]
        logs[counts == 0] = -self.rates
        logs[counts < 0] = 0
        return shifted_table(logs)

    def draw(self, states: Indices, random: np.random.Generator) -> Array:
        return np.asarray(random.poisson(self.rates[states]))

    def empty_statistics(self) -> Floats:
        return np.zeros((self.n_states, 2))

    def accumulate(self, statistics: Floats, values: Array, weights: Floats) -> None:
        _add_counts.for_job(weights.size * 3e-7)(statistics, as_floats(values), weights)

    @quiet
    def refit(self, statistics: Floats, floor: float, pseudocount: float, locked: Mask | None) -> Self:
        weight, total = statistics.T
        keep = weight < 1e-300 if locked is None else (weight < 1e-300) | locked[:, 0]
        return self._unchecked(np.where(keep, self.rates, total / weight))


@Kernel
def _add_counts(statistics: Floats, counts: Floats, weights: Floats) -> None:
    for j in range(len(statistics)):
        weight = total = 0.0
        for t in range(len(counts)):
            if not math.isnan(counts[t]):
                weight += weights[t, j]
                total += weights[t, j] * counts[t]
        statistics[j, 0] += weight
        statistics[j, 1] += total
