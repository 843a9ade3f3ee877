"""All sequences at once, a row each, over the states' shares at each step."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from hmmgui.data.segments import Decoded
from hmmgui.figures.palette import Palette
from hmmgui.figures.plot import Image, Line, Plot, PlotGrid
from hmmgui.figures.series.keys import Keys, data_title
from hmmgui.figures.series.stack import stacked_bars
from hmmgui.figures.series.timeline import Timeline
from hmmgui.i18n import _
from hmmgui.learning.likeness import likeness_order
from hmmgui.text.names import visible

_MOST_ROWS = 16_000  # Qt draws no image of more than 32,767.
_MOST_COLUMNS = 1000
_MOST_BARS = 300
_MOST_PARTED = 40


class AllSequences:
    """They are aligned at their first steps. A column that holds several steps shows the middle one."""

    def __init__(self, decoded: Sequence[Decoded], first_time: int = 1) -> None:
        scenario, longest = decoded[0].scenario, max(decoded, key=lambda each: len(each.series))
        self.keys, self.title = Keys.of(decoded), data_title(scenario, [each.index for each in decoded])
        length, times = len(longest.series), longest.series.times
        self._timeline = Timeline(
            longest,
            first_time,
            uneven=False,
            timed=times is not None
            and all(
                each.series.times is not None and np.array_equal(each.series.times, times[: len(each.series)])
                for each in decoded
            ),
        )
        size, places = -(-length // _MOST_BARS), len(self.keys.drawn) + 1
        self._borders = self._timeline.borders(np.append(np.arange(0, length, size), length))
        bars, counts = np.arange(length) // size * places, np.zeros((len(self._borders) - 1) * places)
        columns = min(length, _MOST_COLUMNS)
        steps = ((np.arange(columns) + 0.5) * length / columns).astype(np.intp)
        drawn = np.linspace(0, len(decoded) - 1, min(len(decoded), _MOST_ROWS)).round().astype(np.intp)
        rows = dict(zip(drawn.tolist(), range(len(drawn)), strict=True))
        cells = np.full((len(rows), columns), places, np.uint8)
        for number, each in enumerate(decoded):
            path = self.keys.places(each.path)
            counts += np.bincount(bars[: len(path)] + path, minlength=len(counts))
            if number in rows:
                within = steps[steps < len(path)]
                cells[rows[number], : max(1, len(within))] = path[within] if len(within) else path[0]
        self.shares = (counts.reshape(-1, places) / counts.reshape(-1, places).sum(axis=1, keepdims=True)).T
        order = likeness_order(cells)
        self.cells, self.indices = cells[order], [decoded[number].index for number in drawn[order]]
        self._names = [visible(scenario.sequences[index].name, 10) or str(index + 1) for index in self.indices]
        if len(drawn) < len(decoded):
            self.title = _("{title}, of which {count:,} have a row").format(title=self.title, count=len(drawn))

    def index_at(self, y: float) -> int | None:
        """The sequence whose row is there."""
        return self.indices[round(y)] if 0 <= round(y) < len(self.indices) else None

    def plot(self, palette: Palette) -> PlotGrid:
        timeline, colours = self._timeline, self.keys.colours(palette)
        x_range, y_range = timeline.span(0, timeline.length), (-0.5, len(self.cells) - 0.5)
        x_label, ticks = timeline.axis(close_up=False)
        frame = Plot("", x_label, "", [], x_range, whole_x=timeline.spacing >= 1, x_names=ticks)
        image = Image(self.cells, [*colours, palette.paper], x_range, y_range)
        plots = [
            replace(frame, items=[image, *self._gaps(x_range, palette)], y_range=y_range, y_names=self._names),
            replace(frame, y_label=_("share"), items=stacked_bars(self._borders, self.shares, colours), y_range=(0, 1)),
        ]
        return PlotGrid(self.title, plots, self.keys.legend(palette), stacked=True, heights=(2, 1))

    def _gaps(self, x_range: tuple[float, float], palette: Palette) -> list[Line]:
        """Between the rows, where they are few."""
        count = len(self.cells)
        rows = range(1, count if count <= _MOST_PARTED else 0)
        return [Line(x_range, [row - 0.5] * 2, palette.paper) for row in rows]
