"""A decoded sequence over time, reduced to what a screen can show."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hmmgui.core.emissions.independent import columns_of
from hmmgui.data.segments import Decoded
from hmmgui.figures.palette import Palette
from hmmgui.figures.plot import Bars, Line, Plot
from hmmgui.i18n import _
from hmmgui.scenario.labels import variable_name
from hmmgui.steps.formula.names import visible
from hmmgui.text.numerals import exact_text

MOST_STATES = 20  # Of more than these, the commonest are drawn.
MOST_NAMED = 8  # As many as there are colours.
_MOST_DOTS = 1200
_VALUE_BINS = 1100
_SHARE_BARS = 1600  # Over all states.
_MOST_NAMED_STEPS = 12
_BAND = 0.12

Array = NDArray[Any]


class _Ticks(Sequence[str]):
    """The text at x = 0, 1, 2…, made when it is asked for."""

    def __init__(self, text: Callable[[int], str], origin: int, length: int) -> None:
        self._text, self._origin, self._length = text, origin, length

    def __len__(self) -> int:
        return self._origin + self._length

    def __getitem__(self, x: Any) -> Any:
        step = range(-self._origin, self._length)[x]
        return self._text(step) if step >= 0 else ""


class Timeline:
    """Where each step stands on the x axis: at its own time where that is a rising number, else at its count."""

    def __init__(self, decoded: Decoded, first_time: int) -> None:
        self._decoded = decoded
        self.length = len(decoded.path)
        self.spacing, self._origin = 1.0, first_time
        self._times: Array | None = None
        times = decoded.series.times
        if times is not None and times.dtype != object and self.length > 1 and (np.diff(times) > 0).all():
            spacing = float(times[-1] - times[0]) / (self.length - 1)
            if decoded.scenario.numeric or np.allclose(np.diff(times), spacing, rtol=1e-3, atol=0):
                self._times, self.spacing = times, spacing  # The bars of symbols need an even spacing.

    def axis(self, *, close_up: bool) -> tuple[str, Sequence[str] | None]:
        """Its label, and its ticks unless they are the numbers themselves."""
        if self._decoded.series.times is not None:
            return _("time"), _Ticks(self._time, self._origin, self.length) if self._times is None else None
        if close_up and not self._decoded.scenario.numeric:
            # A blank label makes room for the ticks' second line.
            return "\N{NO-BREAK SPACE}", _Ticks(self._observation_and_state, self._origin, self.length)
        return "t", None

    def _time(self, step: int) -> str:
        assert self._decoded.series.times is not None
        time = self._decoded.series.times[step]
        return time if isinstance(time, str) else exact_text(time) if time is not None and time == time else ""

    def _observation_and_state(self, step: int) -> str:
        decoded = self._decoded
        names = decoded.scenario.observation_text(decoded.series, step), decoded.scenario.states[decoded.path[step]]
        return "\n".join(visible(name, 14) for name in names)

    def x(self, steps: Array) -> Array:
        return steps + self._origin if self._times is None else self._times[steps]

    def steps(self, low: float, high: float) -> tuple[int, int]:
        """The steps between two places, and one beyond each."""
        if self._times is None:
            start, end = np.clip((low - self._origin, high - self._origin + 2), 0, self.length)
        else:
            start, end = np.searchsorted(self._times, (low, high)) + np.array((-1, 1))
        start = min(max(int(start), 0), self.length - 1)
        return start, min(max(int(end), start + 1), self.length)

    def span(self, start: int, end: int) -> tuple[float, float]:
        low, high = self.x(np.array((start, end - 1))).tolist()
        return low - self.spacing / 2, high + self.spacing / 2


class Overview:
    """What does not change with the zoom. Making it takes time in proportion to the sequence."""

    def __init__(self, decoded: Decoded, first_time: int = 1, variable: int = 0) -> None:
        self.decoded, self.variable = decoded, variable
        self.values = columns_of(decoded.series.observations, slice(variable, variable + 1))
        self.timeline = Timeline(decoded, first_time)
        self.weights = np.einsum("tn->n", decoded.posterior)
        self.states: list[int] = sorted(np.argsort(-self.weights, kind="stable")[:MOST_STATES].tolist())
        self.value_range: tuple[float, float] | None = None
        if not decoded.scenario.form.supports[variable].symbolic:
            values = self.values
            low, high = float(np.fmin.reduce(values)), float(np.fmax.reduce(values))
            self.value_range = (0, 1) if np.isnan(low) else (low, high) if low < high else (low - 1, high + 1)
        self.whole = self.stretch(0, len(decoded.path))

    def stretch(self, start: int, end: int, detail: int = 1) -> "Stretch":
        """Steps start…end; `detail` multiplies the resolution."""
        return (_Values if self.value_range else Shares)(self, start, end, detail)

    def label(self, state: int) -> str:
        return self.decoded.scenario.states[state] if len(self.states) <= MOST_NAMED else ""

    @property
    def quantity(self) -> str:
        return visible(variable_name(self.decoded.scenario, self.variable), 40)

    @property
    def title(self) -> str:
        return self.decoded.scenario.sequence_name(self.decoded.index)


@dataclass(eq=False)
class Stretch(ABC):
    overview: Overview
    start: int
    end: int
    detail: int

    @abstractmethod
    def plot(self, palette: Palette) -> Plot: ...

    def _framed(self, y_label: str, items: list[Line | Bars], y_range: tuple[float, float] | None) -> Plot:
        timeline = self.overview.timeline
        x_label, ticks = timeline.axis(close_up=self.end - self.start <= _MOST_NAMED_STEPS * self.detail)
        x_range = timeline.span(self.start, self.end)
        return Plot(self.overview.title, x_label, y_label, items, x_range, y_range, timeline.spacing >= 1, ticks)


class _Values(Stretch):
    """Each number in the colour of its state; where there are too many, the least and greatest in each bin."""

    def __init__(self, overview: Overview, start: int, end: int, detail: int) -> None:
        super().__init__(overview, start, end, detail)
        values, path = overview.values[start:end], overview.decoded.path[start:end]
        self._dotted = end - start <= _MOST_DOTS
        if self._dotted:
            self._x, self._all = overview.timeline.x(np.arange(start, end)), values
            self._by_state = [np.where(path == state, values, np.nan) for state in overview.states]
            return
        edges = np.unique(np.linspace(0, end - start, _VALUE_BINS * detail, endpoint=False).astype(np.intp))
        self._x, self._all = np.repeat(overview.timeline.x(start + edges), 2), _extremes(values, edges)
        self._by_state = [_extremes(np.where(path == state, values, np.nan), edges) for state in overview.states]

    def plot(self, palette: Palette) -> Plot:
        overview = self.overview
        items: list[Line | Bars] = [Line(self._x, self._all, palette.line, weight=1)]
        dots = 0 if not self._dotted else 7 if len(self._x) <= 150 else 5 if len(self._x) <= 400 else 3
        for state, values in zip(overview.states, self._by_state, strict=True):
            if not np.isnan(values).all():
                items.append(Line(self._x, values, palette.state(state), overview.label(state), weight=1, dots=dots))
        return self._framed(overview.quantity, items, overview.value_range)


class Shares(Stretch):
    """The posteriors stacked, above a band of the Viterbi path. A bin of several steps shows their mean."""

    def __init__(self, overview: Overview, start: int, end: int, detail: int = 1) -> None:
        super().__init__(overview, start, end, detail)
        decoded, states = overview.decoded, overview.states
        self._size = -(-(end - start) // (detail * max(100, _SHARE_BARS // max(2, len(states)))))
        edges = np.arange(0, end - start, self._size)
        counts = np.diff(edges, append=end - start)
        self._x = overview.timeline.x(start + edges) + (self._size - 1) * overview.timeline.spacing / 2
        self._posterior = np.add.reduceat(decoded.posterior[start:end], edges)[:, states].T / counts
        path = decoded.path[start:end]
        self._path = np.array([np.add.reduceat(path == state, edges, dtype=np.intp) for state in states]) / counts

    def plot(self, palette: Palette) -> Plot:
        overview = self.overview
        width = self._size * overview.timeline.spacing
        items: list[Line | Bars] = []
        # Neighbours in the stack differ in lightness as well as in hue.
        for shares, height, strengths in ((self._posterior, 1, (0.6, 0.25)), (self._path, -_BAND, (1, 1))):
            tops = np.cumsum(shares, axis=0) * height
            for row, state in reversed(list(enumerate(overview.states))):  # Each is drawn over the taller ones.
                if (seen := shares[row] > 0.002).any():
                    colour = palette.tint(palette.state(state), strengths[row % 2])
                    items.append(Bars(self._x[seen], tops[row, seen], width, colour))
        for state in filter(overview.label, overview.states):  # Only lines have a place in the legend.
            items.append(Line([], [], palette.state(state), overview.label(state), weight=6))
        return self._framed(_("posterior, over the Viterbi path"), items, (-_BAND, 1))


def _extremes(values: Array, edges: Array) -> Array:
    return np.column_stack((np.fmin.reduceat(values, edges), np.fmax.reduceat(values, edges))).ravel()
