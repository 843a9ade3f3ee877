"""A decoded sequence over time, a row a variable, reduced to what a screen can show."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from hmmgui.caching import cached_property
from hmmgui.core.arrays import Array
from hmmgui.data.segments import Decoded
from hmmgui.data.transforms import accumulated
from hmmgui.figures.palette import Palette
from hmmgui.figures.plot import Bars, Chart, Image, Item, Line, Plot, PlotGrid
from hmmgui.figures.series.keys import Keys, axis_name, data_title, value_range
from hmmgui.figures.series.timeline import Timeline
from hmmgui.i18n import _
from hmmgui.scenario.labels import variable_name
from hmmgui.text.names import visible

MOST_EXPORTED = 24  # Variables in one picture.
_MOST_DOTS = 1200
_VALUE_BINS = 1100
_SYMBOL_BINS = 400
_SYMBOL_ROWS = 48  # More symbols than these share rows.
_SHADES = 10
_SHARE_BARS = 1600  # Over all states.
_MOST_NAMED_STEPS = 12
_BAND = 0.12


class Overview:
    """What does not change with the zoom. Making it takes time in proportion to the sequence."""

    def __init__(self, decoded: Decoded, first_time: int = 1, undone: str = "") -> None:
        """`undone` names a transform into changes, which are then added up again."""
        self.decoded, self.keys, self.undone = decoded, Keys.of([decoded]), undone
        observed = decoded.series.observations
        self.values = accumulated(observed, undone) if undone else observed
        self._gaps = np.isnan(observed.reshape(len(observed), -1)).any(axis=0).tolist() if undone else []
        self.timeline = Timeline(decoded, first_time, uneven=decoded.scenario.numeric)
        self.title = data_title(decoded.scenario, [decoded.index])
        self.whole = Stretch(self, 0, len(decoded.path))

    def axis_name(self, variable: int, longest: int = 40) -> str:
        if not self.undone:
            return axis_name(self.decoded.scenario, variable, longest)
        text = _("{name} (from {start}, gaps skipped)") if self._gaps[variable] else _("{name} (from {start})")
        name = visible(variable_name(self.decoded.scenario, variable), longest)
        return text.format(name=name, start=0 if self.undone == "difference" else 100)


class Stretch:
    """Steps start…end. `detail` multiplies the resolution."""

    def __init__(self, overview: Overview, start: int, end: int, detail: int = 1) -> None:
        self.overview, self.start, self.end, self.detail = overview, start, end, detail
        decoded = overview.decoded
        scenario, self.places = decoded.scenario, overview.keys.places(decoded.path[start:end])
        self.dotted = end - start <= _MOST_DOTS
        self._rows: list[_Numbers | _Symbols] = []
        if scenario.numeric:
            for index, values in enumerate(overview.values[start:end].reshape(end - start, -1).T):
                alphabet, values = scenario.alphabets[index], np.ascontiguousarray(values)
                circular = scenario.form.supports[index].circular
                self._rows.append(
                    _Symbols(self, values, alphabet.names) if alphabet is not None else _Numbers(self, values, circular)
                )
        self._shares = _Shares(self)

    @cached_property
    def pieces(self) -> tuple[Array, Array, Array]:
        """Where the bins begin; where the runs of one state within a bin begin; and each run's place and bin."""
        edges = np.unique(np.linspace(0, len(self.places), _VALUE_BINS * self.detail, endpoint=False).astype(np.intp))
        begins = np.append(True, self.places[1:] != self.places[:-1])
        begins[edges] = True
        runs = np.flatnonzero(begins)
        return edges, runs, self.places[runs].astype(np.intp) * len(edges) + np.searchsorted(edges, runs, "right") - 1

    def rows(self, palette: Palette) -> PlotGrid:
        """One variable of numbers stands alone. Otherwise the posteriors come last."""
        overview = self.overview
        plots = [self._framed(row.plot(palette)) for row in self._rows]
        # The value axis stays as it is while the time axis is zoomed, but levels wander too far for that.
        spanned = self if overview.undone else overview.whole
        plots = [replace(plot, y_range=row.span) for plot, row in zip(plots, spanned._rows, strict=True)]
        names = []
        if len(plots) > 1:
            names = [*(overview.axis_name(index, 14) for index in range(len(plots))), _("posterior")]
            plots.append(replace(self.posteriors(palette, titled=False), y_label="", y_names=["0", "1"]))
        elif plots:
            plots = [replace(plots[0], y_label=overview.axis_name(0))]
        else:
            plots = [self.posteriors(palette, titled=False)]
        return PlotGrid(overview.title, plots, overview.keys.legend(palette), stacked=True, row_names=names)

    def plot(self, palette: Palette, variables: Sequence[int] | None = None) -> Chart:
        """As a picture of its own, of these variables or the first that fit."""
        grid = self.rows(palette)
        if len(grid.plots) == 1:
            return replace(grid.plots[0], title=grid.title, items=[*grid.plots[0].items, *grid.keys])
        chosen = [*(variables or range(len(self._rows)))[:MOST_EXPORTED], len(self._rows)]
        return replace(
            grid,
            title=partial_title(grid.title, len(chosen) - 1, len(self._rows)),
            plots=[grid.plots[index] for index in chosen],
            row_names=[grid.row_names[index] for index in chosen],
        )

    def posteriors(self, palette: Palette, *, titled: bool = True) -> Plot:
        plot = self._framed(self._shares.plot(palette))
        keys = self.overview.keys.legend(palette)
        return replace(plot, title=self.overview.title, items=[*plot.items, *keys]) if titled else plot

    def _framed(self, plot: Plot) -> Plot:
        timeline = self.overview.timeline
        x_label, ticks = timeline.axis(close_up=self.end - self.start <= _MOST_NAMED_STEPS * self.detail)
        x_range = timeline.span(self.start, self.end)
        return replace(plot, x_label=x_label, x_range=x_range, whole_x=timeline.spacing >= 1, x_names=ticks)

    def lines(self, x: Array, by_place: Array, palette: Palette, *, joined: bool) -> list[Item]:
        """A line for each group that is drawn and has a value here."""
        crowd = len(x) * (1 if len(self._rows) == 1 else 2)
        dots = 7 if crowd <= 150 else 5 if crowd <= 400 else 3 if crowd <= _MOST_DOTS or not joined else 0
        lines: list[Item] = []
        for values, colour in zip(by_place, self.overview.keys.colours(palette)[:-1], strict=False):
            if not (known := ~np.isnan(values)).any():
                continue
            if not self.dotted:
                lines.append(Line(x, values, colour, weight=1))
            elif dots or len(self._rows) == 1:
                lines.append(Line(x, values, colour, weight=joined, dots=dots))
            else:  # Dots are slow to draw, and only a value with no neighbour needs one.
                alone = known & ~np.append(False, known[:-1]) & ~np.append(known[1:], False)
                lines += [Line(x, values, colour, weight=1), Line(x[alone], values[alone], colour, weight=0, dots=3)]
        return lines

    def each_step(self, values: Array) -> tuple[Array, Array]:
        """Each step's x, and the values of each place."""
        mine = self.places == np.arange(len(self.overview.keys.drawn))[:, None]
        return self.overview.timeline.x(np.arange(self.start, self.end)), np.where(mine, values, np.nan)


def partial_title(title: str, count: int, total: int) -> str:
    return (
        title
        if count == total
        else _("{title}: {count} of {total} variables").format(title=title, count=count, total=total)
    )


class _Numbers:
    """Each number in the colour of its state; where there are too many, the least and greatest in each bin."""

    def __init__(self, stretch: Stretch, values: Array, circular: bool) -> None:
        self._stretch, self._joined = stretch, not (circular and stretch.dotted)
        if stretch.dotted:
            self._all, (self._x, self._by_place) = values, stretch.each_step(values)
        else:
            edges, runs, cells = stretch.pieces
            low, high = np.full((2, len(stretch.overview.keys.drawn) + 1, len(edges)), np.nan)
            np.fmin.at(low.ravel(), cells, np.fmin.reduceat(values, runs))
            np.fmax.at(high.ravel(), cells, np.fmax.reduceat(values, runs))
            self._x = np.repeat(stretch.overview.timeline.x(stretch.start + edges), 2)
            self._all = np.column_stack((np.fmin.reduce(low), np.fmax.reduce(high))).ravel()
            self._by_place = np.stack((low, high), axis=2).reshape(len(low), -1)
        self.span = value_range(self._all)

    def plot(self, palette: Palette) -> Plot:
        items = self._stretch.lines(self._x, self._by_place, palette, joined=self._joined)
        items = [Line(self._x, self._all, palette.line, weight=1), *items] if self._joined else items
        return Plot("", "", "", [self._bands(palette), *items] if self._stretch.overview.undone else items)

    def _bands(self, palette: Palette) -> Image:
        """The states behind the line, which is too thin to show their colours well."""
        stretch, timeline = self._stretch, self._stretch.overview.timeline
        sides = timeline.span(stretch.start, stretch.end)
        middles = np.linspace(*sides, 2 * _VALUE_BINS * stretch.detail + 1)[1::2]
        places = stretch.places[(timeline.nearest(middles) - stretch.start).clip(0, len(stretch.places) - 1)]
        colours = stretch.overview.keys.colours(palette)
        tints = [palette.tint(colour, (0.3, 0.09)[place % 2]) for place, colour in enumerate(colours)]
        return Image(places[None], tints, sides, self.span)


class _Symbols:
    """A level a symbol. A bin has the colour of its commonest state, as strongly as the symbol is common in it."""

    def __init__(self, stretch: Stretch, values: Array, names: Sequence[str]) -> None:
        self._stretch, self.span = stretch, (-0.5, len(names) - 0.5)
        levels = min(len(names), _SYMBOL_ROWS)
        self._names = [visible(name, 7) for name in names] if levels == len(names) else []
        if stretch.dotted:
            self._x, self._cells = stretch.each_step(values)
            return
        timeline, bins = stretch.overview.timeline, _SYMBOL_BINS * stretch.detail
        low, high = self._sides = timeline.span(stretch.start, stretch.end)
        known = np.flatnonzero(values >= 0)
        columns = ((timeline.x(stretch.start + known) - low) * (bins / (high - low))).astype(np.intp).clip(max=bins - 1)
        shape = levels, bins, len(stretch.overview.keys.drawn) + 1
        cells = (values[known].astype(np.intp) * levels // len(names) * bins + columns) * shape[2] + stretch.places[
            known
        ]
        counts = np.bincount(cells, minlength=np.prod(shape)).reshape(shape)
        totals = counts.sum(axis=2)
        shades = np.ceil(_SHADES * totals / totals.max(axis=0).clip(1))
        self._cells = (counts.argmax(axis=2) * (_SHADES + 1) + shades).astype(np.uint8)

    def plot(self, palette: Palette) -> Plot:
        stretch = self._stretch
        if stretch.dotted:
            items = stretch.lines(self._x, self._cells, palette, joined=False)
        else:
            colours = stretch.overview.keys.colours(palette)
            shades = [palette.tint(colour, shade / _SHADES) for colour in colours for shade in range(_SHADES + 1)]
            items = [Image(self._cells, shades, self._sides, self.span)]
        return Plot("", "", "", items, y_names=self._names)


class _Shares:
    """The posteriors stacked, above a band of the Viterbi path. A bin of several steps shows their mean."""

    def __init__(self, stretch: Stretch) -> None:
        self._overview = overview = stretch.overview
        start, end, drawn = stretch.start, stretch.end, overview.keys.drawn
        size = -(-(end - start) // (stretch.detail * max(100, _SHARE_BARS // max(2, len(drawn)))))
        edges = np.arange(0, end - start, size)
        counts = np.diff(edges, append=end - start)
        self._borders = overview.timeline.borders(np.append(start + edges, end))
        self._posterior = np.add.reduceat(overview.decoded.posterior[start:end], edges)[:, drawn].T / counts
        in_place = [np.add.reduceat(stretch.places == place, edges, dtype=np.intp) for place in range(len(drawn))]
        self._path = np.array(in_place) / counts

    def plot(self, palette: Palette) -> Plot:
        colours = self._overview.keys.colours(palette)
        # Neighbours in the stack differ in lightness as well as in hue.
        pale = [palette.tint(colour, (0.6, 0.25)[place % 2]) for place, colour in enumerate(colours)]
        items = stacked_bars(self._borders, self._posterior, pale) + stacked_bars(
            self._borders, self._path, colours, -_BAND
        )
        return Plot("", "", _("posterior, over the path"), items, y_range=(-_BAND, 1))


def stacked_bars(borders: Array, shares: Array, colours: Sequence[str], height: float = 1) -> list[Item]:
    """A row of shares for each colour, and a column for each bar."""
    x, widths, tops = (borders[1:] + borders[:-1]) / 2, np.diff(borders), np.cumsum(shares, axis=0) * height
    return [
        Bars(x[seen], tops[place, seen], widths[seen], colours[place])
        for place in reversed(range(len(shares)))  # Each is drawn over the taller ones.
        if (seen := shares[place] > 0.002).any()
    ]
