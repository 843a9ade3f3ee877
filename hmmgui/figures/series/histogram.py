"""The histogram of a numeric sequence, under the density of each state."""

import math

import numpy as np

from hmmgui.figures.palette import Palette
from hmmgui.figures.plot import Bars, Line, Plot
from hmmgui.figures.series.decoded import Overview
from hmmgui.i18n import _

_MOST_BINS = 60
_CURVE_POINTS = 300


class Histogram:
    """A state's density is weighted by its share of the steps, so the curves add up to the height of the bars."""

    def __init__(self, overview: Overview) -> None:
        assert overview.value_range is not None
        self._overview = overview
        decoded, (low, high) = overview.decoded, overview.value_range
        form, values = decoded.scenario.form, overview.values
        values = values[~np.isnan(values)]
        self._counted = form.supports[overview.variable].whole
        bins = min(_MOST_BINS, max(5, round(1.5 * math.sqrt(len(values)))))
        # Some of the values themselves are on the grid, so that no narrow peak is missed.
        self._grid = np.union1d(np.linspace(low, high, _CURVE_POINTS), values[:: 1 + len(values) // 100])
        self._width = (high - low) / bins
        if self._counted:
            self._grid = np.unique(self._grid.round().clip(0))
        if not (values % 1).any():  # Each bar takes as many whole numbers as the next.
            self._width = max(1, round(self._width))
            low, bins = low - 0.5, int((high - low) // self._width) + 1
        places = np.minimum(((values - low) / self._width).astype(np.intp), bins - 1)
        self._heights = np.bincount(places, minlength=bins)
        self._centres = low + self._width * (np.arange(bins) + 0.5)
        scale = len(values) * self._width * overview.weights / len(decoded.path)
        support = form.supports[overview.variable]
        self._grid = self._grid[~support.excludes(self._grid) & (support.whole | (self._grid != support.least))]
        steps = form.unseen(len(self._grid))  # With the other variables missing, this is its marginal density.
        steps.reshape(len(steps), -1)[:, overview.variable] = self._grid
        self._curves = np.exp(decoded.scenario.model.log_emissions(steps).clip(max=700)) * scale

    def plot(self, palette: Palette) -> Plot:
        overview = self._overview
        items: list[Line | Bars] = [Bars(self._centres, self._heights, self._width * 0.94, palette.faint)]
        tallest = max(1.0, float(self._heights.max()))
        # A collapsed state's spike must not flatten the rest.
        top = max(tallest, min(float(self._curves.max()), 1.5 * tallest))
        dots = 4 if self._counted and len(self._grid) <= _MOST_BINS else 0
        for state in overview.states:
            curve = np.minimum(self._curves[:, state], 3 * top)
            items.append(Line(self._grid, curve, palette.state(state), overview.label(state), dots=dots))
        title = _("Each state’s distribution")
        return Plot(title, overview.quantity, _("count"), items, y_range=(0, top), whole_x=self._counted)
