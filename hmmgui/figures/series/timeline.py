"""The time axis of a sequence."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from hmmgui.core.arrays import Array
from hmmgui.data.segments import Decoded
from hmmgui.i18n import _
from hmmgui.text.names import visible


class Ticks(Sequence[str]):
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

    def __init__(self, decoded: Decoded, first_time: int, *, uneven: bool = True, timed: bool = True) -> None:
        """Without `uneven`, uneven times are only the ticks’ texts. Without `timed`, steps are counted."""
        self._decoded, self._timed = decoded, timed and decoded.series.times is not None
        self.length = len(decoded.path)
        self.spacing, self._origin = 1.0, first_time
        self._times: Array | None = None
        times = decoded.series.times
        if timed and times is not None and times.dtype.kind in "fiu" and self.length > 1 and (np.diff(times) > 0).all():
            spacing = float(times[-1] - times[0]) / (self.length - 1)
            if uneven or np.allclose(np.diff(times), spacing, rtol=1e-3, atol=0):
                self._times, self.spacing = times, spacing

    def axis(self, *, close_up: bool) -> tuple[str, Sequence[str] | None]:
        """Its label, and its ticks unless they are the numbers themselves."""
        if self._timed:
            ticks = Ticks(self._decoded.series.time_text, self._origin, self.length)
            return _("time"), ticks if self._times is None else None
        if close_up and not self._decoded.scenario.numeric:
            # A blank label makes room for the ticks' second line.
            return "\N{NO-BREAK SPACE}", Ticks(self._observation_and_state, self._origin, self.length)
        return "t", None

    def _observation_and_state(self, step: int) -> str:
        decoded = self._decoded
        names = decoded.scenario.observation_text(decoded.series, step), decoded.names[decoded.path[step]]
        return "\n".join(visible(name, 14) for name in names)

    def x(self, steps: Array) -> Array:
        return steps + self._origin if self._times is None else self._times[steps]

    def nearest(self, x: Array) -> Array:
        """The step that stands closest to each place."""
        if self._times is None:
            return np.asarray(np.rint(x - self._origin), np.intp)
        after = self._times.searchsorted(x).clip(1, self.length - 1)
        return np.asarray(after - (x - self._times[after - 1] < self._times[after] - x))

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

    def borders(self, steps: Array) -> Array:
        """Where each step begins: half way from the one before. The step after the last may be asked for too."""
        low, high = self.span(0, self.length)
        middles = (self.x((steps - 1).clip(0)) + self.x(steps.clip(max=self.length - 1))) / 2
        return np.where(steps == 0, low, np.where(steps == self.length, high, middles))
