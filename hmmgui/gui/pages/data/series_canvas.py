"""A decoded sequence that can be zoomed and dragged, however long it is."""

import weakref
from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QTimer, Signal

from hmmgui.figures.plot import PlotGrid
from hmmgui.figures.series.stack import Overview, Stretch
from hmmgui.gui.state.kept import Kept, Value, packed, unpacked
from hmmgui.gui.state.session import Session
from hmmgui.gui.widgets.grid_canvas import GridCanvas
from hmmgui.i18n import _

_LANE = "series-zoom"
_SMALL_CELLS = 50_000
_CLOSEST = 4  # Steps across the plot.


class SeriesCanvas(GridCanvas):
    """A zoom moves what is drawn at once. When it rests, the steps in sight are reduced anew."""

    zoomed = Signal(bool)  # Whether some steps are out of sight.

    def __init__(self, session: Session) -> None:
        super().__init__(session, _("Decoded sequence"))
        self.setToolTip(_("Scroll to zoom, and drag to move."))
        self.stretch: Stretch | None = None
        self._series: Callable[[], object] = lambda: None  # The one that the zoom is for, by a weak reference.
        self._span = 0.0, 0.0
        self._sight = 0.0, 0.0
        self._closest = 0.0
        self._followed: list[Any] = []
        self._rested = QTimer(self, singleShot=True, interval=80)
        self._rested.timeout.connect(self._refine)
        self.drawn.connect(self._link)

    @property
    def in_sight(self) -> tuple[int, int]:
        assert self.stretch is not None
        return self.stretch.overview.timeline.steps(*self._sight)

    def show_overview(self, overview: Overview) -> None:
        """The zoom stays while only the model or the style changes."""
        self._session.jobs.drop(_LANE)
        low, high = overview.timeline.span(0, overview.timeline.length)
        if self._series() is not overview.decoded.series or self._span != (low, high):
            self._sight = low, high
        self._series, self._span = weakref.ref(overview.decoded.series), (low, high)
        self._closest = min(high - low, _CLOSEST * overview.timeline.spacing)
        self._draw(overview.whole)
        self._refine()

    def release(self) -> None:
        """Drop the sequence, but keep the zoom."""
        self._session.jobs.drop(_LANE)
        self.stretch = None
        self.show_grid(PlotGrid("", []))

    def show_steps(self, start: int, end: int) -> None:
        if self.stretch:
            box = self.item.cells[0].getViewBox()
            box.setXRange(*self.stretch.overview.timeline.span(start, end), padding=0.25)
            self._follow(box)
            self._refine()

    def show_all(self) -> None:
        if self.stretch:
            self.show_steps(0, self.stretch.overview.timeline.length)

    def kept(self) -> Kept:
        """The zoom, as the times at the two edges."""

        def put(value: Value | None) -> None:
            self._sight = self._span
            if self.stretch and self.item.cells and (edges := unpacked(value, 2)):
                box = self.item.cells[0].getViewBox()
                box.setXRange(*edges, padding=0)
                self._follow(box)
                self._refine()

        return Kept(lambda: packed(*self._sight) if self.isVisible() and self._sight != self._span else None, put, True)

    def _link(self) -> None:
        """Every row can be zoomed, and shows the same steps."""
        low, high = self._span
        for cell in self.item.cells:
            box = cell.getViewBox()
            box.setMouseEnabled(x=True, y=False)
            box.setLimits(xMin=low, xMax=high, minXRange=self._closest, maxXRange=high - low)
            box.setXRange(*self._sight, padding=0)
            if box not in self._followed:
                self._followed.append(box)
                box.sigRangeChangedManually.connect(lambda _axes, box=box: self._follow(box))

    def _follow(self, box: Any) -> None:
        self._sight = tuple(box.viewRange()[0])
        for cell in self.item.cells:
            cell.setXRange(*self._sight, padding=0)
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
                self._draw(overview.whole)
            return
        # With half as much again on each side, so that a drag has something to bring in.
        start, end = max(0, start - width // 2), min(length, end + width // 2)
        self._session.jobs.run(
            _LANE,
            lambda _progress: Stretch(overview, start, end, detail=2),
            self._draw,
            small=(end - start) * (len(overview.keys.weights) + overview.decoded.scenario.form.width) < _SMALL_CELLS,
        )

    def _is_current(self, overview: Overview) -> bool:
        return overview.decoded.series is self._session.series

    def _draw(self, stretch: Stretch) -> None:
        self.stretch = stretch
        self.show_grid(stretch.rows(self._session.palette))
