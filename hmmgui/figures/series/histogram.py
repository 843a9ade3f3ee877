"""Each variable's histogram, under the density of each state. That of angles is a rose."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from hmmgui.core.arrays import Array, Floats
from hmmgui.data.segments import Decoded
from hmmgui.figures.palette import Palette
from hmmgui.figures.plot import Bars, Chart, Item, Line, Plot, PlotGrid, Text
from hmmgui.figures.series.keys import Keys, axis_name, data_title, distributed, value_range
from hmmgui.figures.series.stack import MOST_EXPORTED, partial_title
from hmmgui.i18n import _
from hmmgui.scenario import Scenario
from hmmgui.text.names import visible

_MOST_BINS = 60
_MOST_SYMBOLS = 12
_CURVE_POINTS = 300


class Histograms:
    """A state's density is weighted by its share of the steps, so the curves add up to the height of the bars."""

    def __init__(self, decoded: Sequence[Decoded]) -> None:
        scenario = decoded[0].scenario
        self.keys, self.title = Keys.of(decoded), data_title(scenario, [each.index for each in decoded])
        tables = [each.series.observations.reshape(len(each.series), -1) for each in decoded]
        self._each: list[_Histogram] = []
        for index, support in enumerate(scenario.form.supports):
            kind = _Symbols if support.symbolic else _Rose if support.circular else _Numbers
            values = np.concatenate([table[:, index] for table in tables])
            self._each.append(kind(scenario, self.keys, index, values[support.present(values)]))

    def grid(self, palette: Palette) -> PlotGrid:
        plots = [each.plot(palette) for each in self._each]
        return PlotGrid(self.title, plots, self.keys.legend(palette), _columns(len(plots)))

    def plot(self, palette: Palette, variables: Sequence[int] | None = None) -> Chart:
        """As a picture of its own, of these variables or the first that fit."""
        plots = [self._each[index].plot(palette) for index in (variables or range(len(self._each)))[:MOST_EXPORTED]]
        keys = self.keys.legend(palette)
        if len(plots) == 1:
            return replace(plots[0], title=self.title, items=[*plots[0].items, *keys])
        return PlotGrid(partial_title(self.title, len(plots), len(self._each)), plots, keys, _columns(len(plots)))


def _columns(count: int) -> int:
    return min(4, math.ceil(math.sqrt(count)))


class _Histogram:
    def __init__(self, scenario: Scenario, keys: Keys, variable: int, values: Array) -> None:
        self._scenario, self._keys, self._variable, self._count = scenario, keys, variable, len(values)
        self._name = axis_name(scenario, variable)
        self._modelled = variable in distributed(scenario)
        self._count_values(values)

    def _count_values(self, values: Array) -> None:
        raise NotImplementedError

    def plot(self, palette: Palette) -> Plot:
        raise NotImplementedError

    def _expected(self, points: Array) -> Floats:
        """By point and group: the number of values that the model expects there, for a unit of width."""
        steps = self._scenario.form.unseen(len(points))  # With the other variables missing, this is its marginal.
        steps.reshape(len(points), self._scenario.form.width)[:, self._variable] = points
        weights = self._keys.state_weights
        if not (len(points) and self._modelled):
            return np.zeros((len(points), len(self._keys.weights)))
        densities = np.exp(self._scenario.model.log_emissions(steps).clip(max=600))
        return self._keys.grouping.summed(densities * (self._count * weights / weights.sum()))

    def _lines(self, x: Array, y: Floats, palette: Palette, weight: float = 2, dots: float = 0) -> list[Item]:
        keys, groups = self._keys, self._keys.drawn if self._modelled else []
        return [Line(x, y[:, group], keys.colour(group, palette), weight=weight, dots=dots) for group in groups]


class _Numbers(_Histogram):
    """Where 0 has a probability and the other values a density, the zeros have a bar of their own, set apart."""

    def _count_values(self, values: Array) -> None:
        support = self._scenario.form.supports[self._variable]
        self._counted, self._zeros = support.whole, 0
        if support.least == 0 and not support.whole:
            values, self._zeros = values[values > 0], int(np.count_nonzero(values == 0))
        low, high = value_range(values) if len(values) else (0, 1)
        low = max(low, support.least)
        bins = min(_MOST_BINS, max(5, round(1.5 * math.sqrt(len(values)))))
        # Some of the values themselves are on the grid, so that no narrow peak is missed.
        grid = np.union1d(np.linspace(low, high, _CURVE_POINTS), values[:: 1 + len(values) // 100])
        grid = np.unique(grid.round()) if self._counted else grid[grid != support.least]
        self._grid, self._width = grid[~support.excludes(grid)], (high - low) / bins
        if not (values % 1).any():  # Each bar takes as many whole numbers as the next.
            self._width = max(1, round(self._width))
            low, bins = low - 0.5, int((high - low) // self._width) + 1
        places = np.minimum(((values - low) / self._width).astype(np.intp), bins - 1)
        self._heights = np.bincount(places, minlength=bins)
        self._centres = low + self._width * (np.arange(bins) + 0.5)
        self._curves = self._expected(self._grid) * self._width
        self._at_zero = self._expected(np.zeros(1 if self._zeros else 0))

    def plot(self, palette: Palette) -> Plot:
        items: list[Item] = [Bars(self._centres, self._heights, self._width * 0.94, palette.faint)]
        tallest = max(1.0, float(self._heights.max()), self._zeros)
        # A collapsed state's spike must not flatten the rest.
        top = max(tallest, min(float(self._curves.max(initial=0)), 1.5 * tallest))
        dots = 4 if self._counted and len(self._grid) <= _MOST_BINS else 0
        items += self._lines(self._grid, np.minimum(self._curves, 3 * top), palette, dots=dots)
        name = self._name
        if self._zeros:
            x = np.array([-max(1.5 * self._width, self._centres[-1] / 20)])
            items += [
                Bars(x, [self._zeros], self._width * 0.94, palette.line),
                *self._lines(x, self._at_zero, palette, 0, 6),
            ]
            name = _("{name} (dark bar: {count:,} at 0)").format(name=name, count=self._zeros)
        return Plot("", name, _("count"), items, y_range=(0, top), whole_x=self._counted)


class _Symbols(_Histogram):
    """The commonest symbols, with a dot for what each state expects."""

    def _count_values(self, values: Array) -> None:
        alphabet = self._scenario.alphabets[self._variable]
        assert alphabet is not None
        counts = np.bincount(values.astype(np.intp), minlength=len(alphabet.names))
        shown = np.sort(np.argsort(-counts, kind="stable")[:_MOST_SYMBOLS])
        self._heights, self._dots = counts[shown], self._expected(shown)
        self._names = [visible(alphabet.names[code], 12) for code in shown]
        if len(shown) < len(counts):
            self._name = _("{name} (the commonest {count})").format(name=self._name, count=len(shown))

    def plot(self, palette: Palette) -> Plot:
        x = np.arange(len(self._heights))
        items = [Bars(x, self._heights, 0.8, palette.faint), *self._lines(x, self._dots, palette, 0, 8)]
        top = max(1, self._heights.max(), self._dots.max())
        return Plot("", self._name, _("count"), items, (-0.5, len(x) - 0.5), (0, top), x_names=self._names)


class _Rose(_Histogram):
    """A wedge's area is in proportion to its count. The first is centred on 0, which points to the right."""

    def _count_values(self, values: Array) -> None:
        bins = 12 if len(values) < 200 else 24 if len(values) < 5000 else 36
        self._width = 2 * math.pi / bins
        self._radii = np.sqrt(np.bincount(np.round(values / self._width).astype(np.intp) % bins, minlength=bins))
        self._grid = np.linspace(-math.pi, math.pi, 361)
        self._curves = np.sqrt(self._expected(self._grid) * self._width)

    def plot(self, palette: Palette) -> Plot:
        longest = max(1.0, float(self._radii.max()))
        edge = 1.03 * max(longest, min(float(self._curves.max()), 1.3 * longest))
        around = np.exp(1j * self._grid)
        arcs = np.exp(1j * self._width * (np.arange(len(self._radii))[:, None] + np.linspace(-0.5, 0.5, 5)))
        wedges = np.pad(self._radii[:, None] * arcs, ((0, 0), (1, 1))).ravel() / edge
        items: list[Item] = [
            Line(around.real, around.imag, palette.faint, weight=1),
            Line(wedges.real, wedges.imag, palette.paper, weight=1, fill=palette.faint),
        ]
        for group in self._keys.drawn:
            curve = np.minimum(self._curves[:, group] / edge, 1) * around
            items.append(Line(curve.real, curve.imag, self._keys.colour(group, palette)))
        for x, y, text in ((1, 0, "0"), (0, 1, "π/2"), (-1, 0, "±π"), (0, -1, "−π/2")):
            items.append(Text(x, y, text, palette.muted, ((1 - x) / 2, (1 + y) / 2)))
        return Plot("", self._name, "", items, (-1.3, 1.3), (-1.3, 1.3), equal=True, axes=False)
