"""A decoded sequence that can be zoomed and dragged, however long it is."""

import weakref
from collections.abc import Callable
from dataclasses import replace

from PySide6.QtCore import QTimer, Signal

from hmmgui.figures.plot import Line, Plot
from hmmgui.figures.series.decoded import Overview, Stretch
from hmmgui.gui.state.session import Session
from hmmgui.gui.widgets.plot_canvas import PlotCanvas
from hmmgui.i18n import _

_LANE = "series-zoom"
_SMALL_CELLS = 50_000
_CLOSEST = 4  # Steps across the plot.


def bare(plot: Plot) -> Plot:
    """Without its title and legend, which on screen stand in a row above and hide no data."""
    items = [replace(item, label="") if isinstance(item, Line) else item for item in plot.items]
    return replace(plot, title="", items=items)


class SeriesCanvas(PlotCanvas):
    """A zoom moves what is drawn at once. When it rests, the steps in sight are reduced anew."""

    zoomed = Signal(bool)  # Whether some steps are out of sight.

    def __init__(self, session: Session) -> None:
        super().__init__(session, _("Decoded sequence"), zoomable=True)
        self.setToolTip(_("Scroll to zoom, and drag to move."))
        self.stretch: Stretch | None = None
        self._series: Callable[[], object] = lambda: None  # The one that the zoom is for, by a weak reference.
        self._span = 0.0, 0.0
        self._box = self.item.getViewBox()
        self._rested = QTimer(self, singleShot=True, interval=80)
        self._rested.timeout.connect(self._refine)
        self._box.sigRangeChangedManually.connect(self._move)

    @property
    def in_sight(self) -> tuple[int, int]:
        assert self.stretch is not None
        return self.stretch.overview.timeline.steps(*self._box.viewRange()[0])

    def show_overview(self, overview: Overview) -> None:
        """The zoom stays while only the model or the style changes."""
        self._session.jobs.drop(_LANE)
        low, high = overview.whole.plot(self._session.palette).x_range or (0, 1)
        kept = self._series() is overview.decoded.series and self._span == (low, high)
        sight = self._box.viewRange()[0] if kept else (low, high)
        self._series, self._span = weakref.ref(overview.decoded.series), (low, high)
        closest = min(high - low, _CLOSEST * overview.timeline.spacing)
        self._box.setLimits(xMin=low, xMax=high, minXRange=closest, maxXRange=high - low)
        self._draw(overview.whole, sight)
        self._refine()

    def release(self) -> None:
        """Drop the sequence, but keep the zoom."""
        self._session.jobs.drop(_LANE)
        self.stretch, sight = None, self._box.viewRange()[0]
        self.show_plot(Plot("", "", "", []))
        self._box.setXRange(*sight, padding=0)

    def show_steps(self, start: int, end: int) -> None:
        if self.stretch:
            self._box.setXRange(*self.stretch.overview.timeline.span(start, end), padding=0.25)
            self._refine()

    def show_all(self) -> None:
        if self.stretch:
            self.show_steps(0, self.stretch.overview.timeline.length)

    def _move(self) -> None:
        self._rested.start()

    def _refine(self) -> None:
        self._rested.stop()
        if self.stretch is None or not self._is_current(self.stretch.overview):
            return
        overview, (start, end) = self.stretch.overview, self.in_sight
        length, width = overview.timeline.length, end - start
        self.zoomed.emit(width < length)
        if width == length:
            self._session.jobs.drop(_LANE)
            if self.stretch is not overview.whole:
                self._draw(overview.whole, self._box.viewRange()[0])
            return
        # With half as much again on each side, so that a drag has something to bring in.
        start, end = max(0, start - width // 2), min(length, end + width // 2)
        self._session.jobs.run(
            _LANE,
            lambda _progress: overview.stretch(start, end, detail=2),
            lambda stretch: self._draw(stretch, self._box.viewRange()[0]),
            small=(end - start) * len(overview.weights) < _SMALL_CELLS,
        )

    def _is_current(self, overview: Overview) -> bool:
        return overview.decoded.series is self._session.series

    def _draw(self, stretch: Stretch, sight: tuple[float, float]) -> None:
        self.stretch = stretch
        self.show_plot(bare(stretch.plot(self._session.palette)))
        self._box.setXRange(*sight, padding=0)
