"""How often each value came, and how often the model expects it, knowing nothing of the data but its lengths."""

import math
from typing import NamedTuple

import numpy as np

from hmmgui.core import Sequences
from hmmgui.core.arrays import Array, Floats
from hmmgui.core.emissions.parameters import wrapped
from hmmgui.core.inference.predictive import predicted_states
from hmmgui.learning.checking.residuals import Residuals, symbol_chances

_MOST_BINS = 40
_MOST_SYMBOLS = 12


class Marginal(NamedTuple):
    centres: Array  # Of the bins; or the commonest symbols, as indices.
    width: float
    seen: Array
    expected: Floats

    @classmethod
    def of(cls, residuals: Residuals, variable: int) -> "Marginal":
        model, support, values = residuals.model, residuals.supports[variable], residuals.values(variable)
        present = ~np.isnan(values)
        blank = Sequences(model.emitter, model.emitter.form.unseen(len(values)), residuals.data.bounds)
        occupancy, values = present @ predicted_states(model, blank), values[present]
        if not len(values):
            return cls(values, 1, values, values)
        if support.symbolic:
            counts = np.bincount(values.astype(np.intp), minlength=int(support.most) + 1)
            symbols = np.sort(np.argsort(-counts, kind="stable")[:_MOST_SYMBOLS])
            return cls(symbols * 1.0, 1, counts[symbols] * 1.0, occupancy @ symbol_chances(model, variable, symbols))
        bins = min(_MOST_BINS, max(5, round(1.3 * math.sqrt(len(values)))))
        low, width = values.min(), (np.ptp(values) or max(abs(values[0]), 1)) / bins
        if support.circular:
            values, edges = wrapped(values), np.linspace(-math.pi, math.pi, bins + 1)
        else:
            if not (values % 1).any():  # Each bin takes as many whole numbers as the next.
                width = max(1.0, np.rint(width))
                low, bins = low - 0.5, int(np.ptp(values) // width) + 1
            edges = low + width * np.arange(-2, bins + 3)  # The model may expect values beyond the data's.
            edges = edges[edges + width > support.least]
        below = model.emitter.cdf(edges, variable) * (edges > support.least)[:, None]  # A bin holds its lower edge.
        expected = np.diff(below, axis=0) @ occupancy
        return cls((edges[1:] + edges[:-1]) / 2, edges[1] - edges[0], np.histogram(values, edges)[0] * 1.0, expected)
