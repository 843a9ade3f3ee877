"""The three ways to the stationary distribution, side by side on one scale."""

import math
from dataclasses import dataclass

import numpy as np

from hmmgui.core.arrays import Floats, Indices
from hmmgui.figures.drawing import Box, Curve, Drawing, Polyline, Shape, Text, elide, text_width
from hmmgui.figures.palette import Palette
from hmmgui.figures.profile import states_palette
from hmmgui.i18n import _
from hmmgui.steps.chain.limit import ONE_BY_ONE, LongRun, Walk
from hmmgui.text.numerals import format_number, format_probability, without_long_nines

_LINEAR_UNTIL = 100
_CEILINGS = (1, 2, 4, 6, 8, 10)


@dataclass(frozen=True)
class _Panel:
    left: float
    right: float
    top: float
    bottom: float
    axis_maximum: float  # The probability at the top.

    def y(self, share: float) -> float:
        return self.bottom - (self.bottom - self.top) * min(share / self.axis_maximum, 1)


class StationaryFigure:
    def __init__(self, run: LongRun, walk: Walk, steps: int, digits: int, palette: Palette, scale: float = 1) -> None:
        self._run, self._walk, self._steps, self._digits = run, walk, steps, digits
        self._palette, self._size = states_palette(run.scenario, palette), 12 * scale

    def draw(self, width: float, height: float) -> Drawing:
        run, size = self._run, self._size
        walked, iterated = self._walk.curves(self._steps), run.curves(self._steps)
        margin, labels = 3.2 * size, (2.2 + 0.6 * self._digits) * size + 8
        # The last panel has the names, and may take more than a third for them.
        last = min(max((width - margin) / 3, self._eigenvector_width()), 0.42 * width)
        third, axis_maximum = (width - margin - last) / 2, self._axis_maximum(walked[1], iterated[1])
        top, bottom = (2.6 if self._walk.length >= self._steps else 3.3) * size, height - 1.8 * size
        panels = [
            _Panel(margin + k * third, margin + (k + 1) * third - labels, top, bottom, axis_maximum) for k in range(3)
        ]
        shapes: list[Shape] = []
        for share in (0, axis_maximum / 2, axis_maximum):
            shapes.append(self._note(margin - 7, panels[0].y(share), format_number(share, 2), end=True))
        eigenvector = _("Eigenvector: π = πA")
        if len(run.plotted) < run.model.n_states and run.stationary is not None:
            eigenvector = _("Eigenvector: {count} largest of {total:,}").format(
                count=len(run.plotted), total=run.model.n_states
            )
        walk = _("Random walk: share of steps")
        walk = walk if text_width(walk, size + 1, bold=True) <= third - 8 else _("Random walk")
        for panel, title, room in zip(panels, (walk, "π ← πA", eigenvector), (third, third, last), strict=True):
            title = elide(title, room - 8, size + 1, bold=True)
            shapes.append(Text(panel.left, size, title, self._palette.ink, size + 1, "start", bold=True))
        shapes += self._curves(panels[0], *walked) + self._curves(panels[1], *iterated)
        if self._walk.length < self._steps:
            shapes.append(
                self._note(panels[0].right + labels - 8, top - 0.9 * size, _("It has left the chain"), end=True)
            )
        shapes += self._eigenvector(_Panel(panels[2].left, width - 2, top, bottom, axis_maximum))
        return Drawing(width, height, self._palette.paper, shapes)

    def _axis_maximum(self, walked: Floats, iterated: Floats) -> float:
        """1 for a few states; lower for many, whose probabilities would all be drawn near 0."""
        run = self._run
        if run.model.n_states <= len(run.plotted):
            return 1
        shares = [*walked[-1:].ravel(), *iterated[-1], *([] if run.stationary is None else run.stationary[run.plotted])]
        highest = max(1.3 * max(shares), 1e-9)
        unit: float = 10.0 ** math.floor(math.log10(highest))
        return min(1.0, next(unit * digit for digit in _CEILINGS if unit * digit >= highest))

    def _curves(self, panel: _Panel, times: Indices, shares: Floats) -> list[Shape]:
        run, palette = self._run, self._palette
        first = int(times[0]) if len(times) and times[0] > 1 else 0
        last = max(ONE_BY_ONE, int(times[-1]) if len(times) else 0)
        logarithmic = last - first > _LINEAR_UNTIL
        ticks = [10**k for k in range(1, 7) if 10**k <= last][::-2] if logarithmic else [(first + last) // 2, last]

        def x(time: int) -> float:
            share = math.log1p(time) / math.log1p(last) if logarithmic else (time - first) / (last - first)
            return panel.left + (panel.right - panel.left) * share

        corners = [(panel.left, panel.top), (panel.left, panel.bottom), (panel.right, panel.bottom)]
        shapes: list[Shape] = [Polyline(corners, palette.line)]
        for tick in [first, *ticks]:
            shapes.append(Curve([(x(tick), panel.bottom), (x(tick), panel.bottom + 3)], palette.line))
            shapes.append(self._note(x(tick), panel.bottom + self._size, f"{tick:,}"))
        for state in run.plotted if run.stationary is not None else ():
            assert run.stationary is not None
            y = panel.y(run.stationary[state])
            shapes.append(
                Curve([(panel.left, y), (panel.right, y)], palette.tint(self._colour(state), 0.4), dashed=True)
            )
        if not len(times):
            return shapes
        heights = self._label_heights(panel, shares[-1])
        for state, curve, height in zip(run.plotted, shares.T, heights, strict=True):
            points = [(x(time), panel.y(share)) for time, share in zip(times.tolist(), curve.tolist(), strict=True)]
            colour, tip = self._colour(state), f"{run.scenario.states[state]}: {format_number(curve[-1], 12)}"
            value = self._last_value(curve[-1])
            shapes += [
                Polyline(points, colour, 1.8),
                Box(points[-1][0] - 3, points[-1][1] - 3, 6, 6, 3, colour),
            ]
            if height <= panel.bottom:
                left = points[-1][0] + 8
                shapes.append(
                    Text(left, height, value, colour, self._size + 1, "start", backing=palette.paper, tip=tip)
                )
        return shapes

    def _last_value(self, share: float) -> str:
        if 0 < share < 10**-self._digits:
            return "≈ 0"
        return without_long_nines(format_probability(share, self._digits), self._digits)

    def _eigenvector_width(self) -> float:
        run, size = self._run, self._size + 1
        if run.stationary is None:
            return 0
        values = max(text_width(self._value(state, run.stationary[state]), size, bold=True) for state in run.plotted)
        return 3.6 * size + 4 + values + max(text_width(run.scenario.states[state][:40], size) for state in run.plotted)

    def _eigenvector(self, panel: _Panel) -> list[Shape]:
        run, size = self._run, self._size + 1
        if run.stationary is None:
            y = (panel.top + panel.bottom) / 2
            return [Text(panel.left, y, _("No stationary distribution"), self._palette.muted, size, "start")]
        shares, reach = run.stationary[run.plotted], panel.left + 1.6 * size
        shapes: list[Shape] = [Curve([(panel.left, panel.top), (panel.left, panel.bottom)], self._palette.line)]
        values = [self._value(state, share) for state, share in zip(run.plotted, shares, strict=True)]
        names_at = reach + 2 * size + max(text_width(value, size, bold=True) for value in values)
        for state, share, value, y in zip(run.plotted, shares, values, self._label_heights(panel, shares), strict=True):
            colour, name, level = self._colour(state), run.scenario.states[state], panel.y(share)
            tip = f"{name}: {format_number(share, 12)}"
            shapes += [
                Curve([(panel.left, level), (reach, level)], colour, 3),
                Curve([(reach, level), (reach + size, y)], colour),
                Text(reach + 1.4 * size, y, value, colour, size, "start", bold=True, tip=tip),
                Text(names_at, y, elide(name, panel.right - names_at, size), colour, size, "start", tip=tip),
            ]
        return shapes

    def _value(self, state: int, share: float) -> str:
        decimal, fractions = format_probability(share, self._digits), self._run.fractions
        return f"{fractions[state]} = {decimal}" if fractions and fractions[state].denominator > 1 else decimal

    def _label_heights(self, panel: _Panel, shares: Floats) -> list[float]:
        """Each label is as near its value as it can be without overlapping the next."""
        gap, order = 1.35 * self._size, np.argsort(-shares, kind="stable")
        steps = gap * np.arange(len(shares))
        wanted = np.array([panel.y(share) for share in shares[order]]) - steps
        pushed = (np.maximum.accumulate(wanted) + np.minimum.accumulate(wanted[::-1])[::-1]) / 2
        heights = np.empty(len(shares))
        heights[order] = np.maximum(np.minimum(pushed, panel.bottom - 4 - steps[-1]), panel.top) + steps
        return list(heights.tolist())

    def _colour(self, state: int) -> str:
        return self._palette.state(state)

    def _note(self, x: float, y: float, text: str, *, end: bool = False) -> Text:
        return Text(x, y, text, self._palette.muted, self._size - 1, "end" if end else "middle")
