"""The states' densities of one numeric variable, on one small axis, with handles for their locations and scales."""

import math
from collections.abc import Collection, Iterator
from typing import NamedTuple

import numpy as np

from hmmgui import core
from hmmgui.core.arrays import Floats, quiet
from hmmgui.core.emissions.parameters import wrapped
from hmmgui.figures.drawing import Box, Curve, Drawing, Point, Polyline, Shape, Text, elide, text_width
from hmmgui.figures.palette import Palette
from hmmgui.scenario import Part, Scenario
from hmmgui.scenario.edits.placing import emission_of
from hmmgui.text.numerals import format_number

MOST_CURVES = 8
_MARGIN, _TOP, _CAPTION, _FOOT = 7, 6, 13, 15
_REACH = 7  # Pixels from a curve within which it is picked up.
_TICK_SIZE = 11


class Handle(NamedTuple):
    state: int
    side: int  # 0 moves the location; −1 and 1 stretch the scale, from the left and from the right.
    location: float
    scale: float


class Densities:
    """Raises InputError while the variable's parameters are not valid."""

    @quiet
    def __init__(
        self,
        scenario: Scenario,
        part: Part,
        index: int,
        size: Point,
        lit: Collection[int] = (),
        span: tuple[float, float] | None = None,
    ) -> None:
        """`index` counts the variable's own columns of the observations. A drag holds the axis at `span`."""
        self._lit, self._index, self._size, self._support = lit, index, size, part.form.supports[index]
        self._top = _TOP + _CAPTION * (part.form.width > 1)
        self.states = list(scenario.emitting_states[:MOST_CURVES])
        self.states += sorted(set(filter(scenario.emits, lit)) - set(self.states))[:1]
        self._emission = emission_of(scenario, part, self.states)
        locations, scales = self._emission.location_scale()
        self._locations, self._scales = locations[:, index], scales[:, index]
        self._stretches = not np.allclose(
            self._emission.placed(locations, scales / 2).location_scale()[1], scales, atol=0
        )
        self.span = low, high = span or self._natural_span()
        # Each state adds points of its own, so that a narrow peak is not stepped over.
        near = self._locations[:, None] + self._scales[:, None] * np.linspace(-3, 3, 13)
        values = self._allowed(np.append(np.linspace(low, high, 80), near))
        self._values = np.unique(values[(values >= low) & (values <= high)])
        self._heights = self._density(self._values)
        # A density may be unbounded at the edge of its support.
        edge = self._support.least + (0 if self._support.whole else np.minimum(self._locations, self._scales) / 4)
        self._tallest = float(np.where(self._values[:, None] >= edge, self._heights, 0).max(initial=0)) or 1.0

    def x(self, value: float) -> float:
        low, high = self.span
        return _MARGIN + (value - low) / (high - low) * (self._size[0] - 2 * _MARGIN)

    def handles(self) -> dict[Handle, Point]:
        found = {}
        for row, state in enumerate(self.states):
            location, scale = float(self._locations[row]), float(self._scales[row])
            for side in (0, 1, -1) if self._stretches else (0,):
                value = location + side * scale
                value = float(wrapped(np.array(value))) if self._support.circular else value
                if self.span[0] <= value <= self.span[1]:
                    height = float(np.interp(value, self._values, self._heights[:, row]))
                    found[Handle(state, side, location, scale)] = self.x(value), self._y(height)
        return found

    def handle_at(self, point: Point) -> Handle | None:
        """The handle under the point, or else the nearest of a curve that passes by it."""
        distances = {handle: math.dist(spot, point) for handle, spot in self.handles().items()}
        nearest = min(distances, key=distances.__getitem__, default=None)
        if nearest is None or distances[nearest] <= _REACH:
            return nearest
        xs = list(map(self.x, self._values))
        gaps = [abs(self._y(float(np.interp(point[0], xs, column))) - point[1]) for column in self._heights.T]
        own = [handle for handle in distances if handle.state == self.states[int(np.argmin(gaps))]]
        return min(own, key=distances.__getitem__, default=None) if min(gaps) <= _REACH else None

    def dragged(self, handle: Handle, pixels: float) -> tuple[float, float]:
        """The location and scale after a drag, in as few digits as a pixel needs."""
        pixel = (self.span[1] - self.span[0]) / (self._size[0] - 2 * _MARGIN)
        places = -math.floor(math.log10(pixel))
        if handle.side:
            return handle.location, max(round(handle.scale + handle.side * pixels * pixel, places), 10.0**-places)
        location = round(handle.location + pixels * pixel, places)
        if self._support.circular:
            return round(float(wrapped(np.array(location))), places), handle.scale
        return max(location, self._support.least + 10.0**-places), handle.scale

    def drawing(self, palette: Palette, observed: float = math.nan, caption: str = "", movable: bool = True) -> Drawing:
        """`observed` is marked on the axis, and on the curves of the states that are lit."""
        shapes = [*self._axis(palette), *self._curves(palette)]
        for handle, spot in self.handles().items() if movable else ():
            colour = palette.state(handle.state)
            shapes.append(_dot(spot, 2.2 if handle.side else 3, palette.paper if handle.side else colour, colour))
        observed = float(wrapped(np.array(observed))) if self._support.circular else observed
        if self.span[0] <= observed <= self.span[1]:
            x, heights = self.x(observed), self._density(np.array([observed]))[0]
            shapes.append(Curve([(x, self._y(0) + 3), (x, self._top)], palette.accent, 1.2, dashed=True))
            lit = (height for state, height in zip(self.states, heights.tolist(), strict=True) if state in self._lit)
            shapes += [_dot((x, self._y(height)), 3.2, palette.accent, palette.paper) for height in lit]
        if caption:
            shapes.insert(
                0, Text(_MARGIN, _TOP + 2, elide(caption, self._size[0] - _MARGIN, 11), palette.muted, 11, "start")
            )
        return Drawing(*self._size, palette.paper, shapes)

    def _natural_span(self) -> tuple[float, float]:
        if self._support.circular:
            return -math.pi, math.pi
        low = max(float((self._locations - 3.2 * self._scales).min()), self._support.least)
        high = min(float((self._locations + 3.2 * self._scales).max()), self._support.most)
        low = min(low, high)
        return low, max(high, low + max(self._support.whole * 2, abs(low) * 1e-9, 1e-300))

    def _allowed(self, values: Floats) -> Floats:
        if self._support.whole:
            return values.round()
        inside = self._support.least + 1e-3 * (self.span[1] - self.span[0])  # The edge may have a mass of its own.
        return np.where(values <= self._support.least, inside, values)

    def _density(self, values: Floats) -> Floats:
        """With the variable's other columns missing, and so summed out."""
        steps = np.full((len(values), self._emission.form.width), np.nan)
        steps[:, self._index] = values
        with core.interpreted():
            logs = self._emission.log_likelihoods(steps) if len(values) else np.empty((0, len(self.states)))
        return np.exp(np.minimum(logs, 700))

    def _y(self, height: float) -> float:
        base = self._size[1] - _FOOT
        return base - min(height / self._tallest, 1.06) * (base - self._top)

    def _curves(self, palette: Palette) -> Iterator[Shape]:
        xs = list(map(self.x, self._values.tolist()))
        for state, column in zip(self.states, self._heights.T.tolist(), strict=True):
            points = list(zip(xs, map(self._y, column), strict=True))
            yield Polyline(points, palette.state(state), 2.4 if state in self._lit else 1.4)
            if self._support.whole and len(points) <= 20:
                yield from (_dot(point, 1.5, palette.state(state), None) for point in points)

    def _axis(self, palette: Palette) -> Iterator[Shape]:
        (low, high), y, free_from = self.span, self._y(0), 0.0
        yield Curve([(self.x(low), y), (self.x(high), y)], palette.line)
        ticks = {-math.pi: "−π", 0: "0", math.pi: "π"}
        if not self._support.circular:
            power = 10.0 ** math.floor(math.log10((high - low) / 4))
            step = max(next(power * n for n in (1, 2, 5, 10) if power * n >= (high - low) / 4), self._support.whole)
            values = (step * n for n in range(math.ceil(low / step), math.floor(high / step) + 1))
            ticks = {value: format_number(value, 10) for value in values}
        for value, text in ticks.items():
            x, half = self.x(value), text_width(text, _TICK_SIZE) / 2
            if x - half >= free_from and x + half <= self._size[0]:
                yield Curve([(x, y), (x, y + 3)], palette.line)
                yield Text(x, y + 9, text, palette.muted, _TICK_SIZE)
                free_from = x + half + 5


def _dot(centre: Point, radius: float, fill: str, stroke: str | None) -> Box:
    return Box(centre[0] - radius, centre[1] - radius, 2 * radius, 2 * radius, radius, fill, stroke)
