"""A decoded sequence over time, reduced to what a screen can show."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hmmgui.data.segments import Decoded
from hmmgui.figures.palette import Palette
from hmmgui.figures.plot import Bars, Line, Plot
from hmmgui.i18n import _
from hmmgui.numerals import exact_text

MOST_STATES = 20  # Of more than these, the commonest are drawn.
MOST_NAMED = 8  # As many as there are colours.
_MOST_DOTS = 1200
_VALUE_BINS = 1100
_SHARE_BARS = 1600  # Over all states.
_MOST_NAMED_STEPS = 14
_BAND = 0.12

Array = NDArray[Any]


class _Names(list[str]):
    """Tick texts, made when they are asked for."""

    def __init__(self, decoded: Decoded, timed: bool) -> None:
        super().__init__()
        self._decoded, self._timed = decoded, timed

    def __len__(self) -> int:
        return len(self._decoded.path)

    def __getitem__(self, step: Any) -> Any:
        series = self._decoded.series
        if not self._timed or series.times is None:
            return self._decoded.scenario.observation_text(series, step)
        time = series.times[step]
        return exact_text(time) if isinstance(time, float) and time == time else time if isinstance(time, str) else ""


class Timeline:
    """Where each step stands on the x axis: at its own time where that is a rising number, else at its count."""

    def __init__(self, decoded: Decoded, first_time: int) -> None:
        times, numeric = decoded.series.times, decoded.scenario.numeric
        self.length = len(decoded.path)
        self.label = "t" if times is None else _("time")
        self.names: _Names | None = None
        self.spacing, self._origin = 1.0, float(first_time)
        self._times: Array | None = None
        if times is not None and times.dtype != object and self.length > 1 and (np.diff(times) > 0).all():
            spacing = float(times[-1] - times[0]) / (self.length - 1)
            if numeric or np.allclose(np.diff(times), spacing, rtol=1e-3, atol=0):  # Bars need an even spacing.
                self._times, self.spacing = times, spacing
                return
        if times is not None or (not numeric and self.length <= _MOST_NAMED_STEPS):
            self.names, self._origin = _Names(decoded, times is not None), 0.0
            self.label = "" if times is None else self.label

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

    def __init__(self, decoded: Decoded, first_time: int = 1) -> None:
        self.decoded = decoded
        self.timeline = Timeline(decoded, first_time)
        self.weights = np.einsum("tn->n", decoded.posterior)
        self.states: list[int] = sorted(np.argsort(-self.weights, kind="stable")[:MOST_STATES].tolist())
        self.value_range: tuple[float, float] | None = None
        if decoded.scenario.numeric:
            values = decoded.series.observations
            low, high = float(np.fmin.reduce(values)), float(np.fmax.reduce(values))
            self.value_range = (0, 1) if np.isnan(low) else (low, high) if low < high else (low - 1, high + 1)
        self.whole = self.stretch(0, len(decoded.path))

    def stretch(self, start: int, end: int, detail: int = 1) -> "Stretch":
        """Steps start…end; `detail` multiplies the resolution."""
        return (_Values if self.decoded.scenario.numeric else Shares)(self, start, end, detail)

    def label(self, state: int) -> str:
        return self.decoded.scenario.states[state] if len(self.states) <= MOST_NAMED else ""

    @cached_property
    def title(self) -> str:
        return self.decoded.scenario.sequence_name(self.decoded.index)


@dataclass(eq=False)
class Stretch:
    overview: Overview
    start: int
    end: int

    def plot(self, palette: Palette) -> Plot:
        raise NotImplementedError

    def _framed(self, y_label: str, items: list[Line | Bars], y_range: tuple[float, float] | None) -> Plot:
        timeline = self.overview.timeline
        x_range = timeline.span(self.start, self.end)
        whole = timeline.spacing >= 1
        return Plot(self.overview.title, timeline.label, y_label, items, x_range, y_range, whole, timeline.names)


class _Values(Stretch):
    """Each number in the colour of its state; where there are too many, the least and greatest in each bin."""

    def __init__(self, overview: Overview, start: int, end: int, detail: int) -> None:
        super().__init__(overview, start, end)
        values, path = overview.decoded.series.observations[start:end], overview.decoded.path[start:end]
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
        return self._framed(_("observation"), items, overview.value_range)


class Shares(Stretch):
    """The posteriors stacked, above a band of the Viterbi path. A bin of several steps shows their mean."""

    def __init__(self, overview: Overview, start: int, end: int, detail: int = 1) -> None:
        super().__init__(overview, start, end)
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
        for shares, height, strength in ((self._posterior, 1, 0.45), (self._path, -_BAND, 1)):
            tops = np.cumsum(shares, axis=0) * height
            for row, state in reversed(list(enumerate(overview.states))):  # Each is drawn over the taller ones.
                if (seen := shares[row] > 0.002).any():
                    items.append(
                        Bars(self._x[seen], tops[row, seen], width, palette.tint(palette.state(state), strength))
                    )
        items += [
            Line([], [], palette.state(state), name, weight=6)
            for state in overview.states
            if (name := overview.label(state))
        ]
        return self._framed(_("Viterbi path, and posterior"), items, (-_BAND, 1))


def _extremes(values: Array, edges: Array) -> Array:
    return np.column_stack((np.fmin.reduceat(values, edges), np.fmax.reduceat(values, edges))).ravel()
