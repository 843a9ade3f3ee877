"""All sequences as rows that can be zoomed, pointed at and clicked."""

from typing import Any

from PySide6.QtCore import QPointF, Qt, Signal

from hmmgui.figures.plot import PlotGrid
from hmmgui.figures.series.sequences import AllSequences
from hmmgui.gui.state.kept import Kept, Value, packed, unpacked
from hmmgui.gui.state.session import Session
from hmmgui.gui.widgets.grid_canvas import GridCanvas
from hmmgui.i18n import _


class SequencesCanvas(GridCanvas):
    pointed = Signal(object)  # The index of the sequence under the mouse, or None.
    chosen = Signal(int)

    def __init__(self, session: Session) -> None:
        super().__init__(session, _("All sequences"))
        self.shown: AllSequences | None = None
        self._sight: tuple[float, float] | None = None
        self.graphics.scene().sigMouseMoved.connect(self._point)
        self.graphics.scene().sigMouseClicked.connect(self._click)
        self.drawn.connect(self._allow_zoom)

    def show_sequences(self, shown: AllSequences) -> None:
        """The zoom stays while the rows do."""
        self._sight = self._box.viewRange()[1] if shown is self.shown and self._box else None
        self.shown = shown
        self.show_grid(shown.plot(self._session.palette))

    def kept(self) -> Kept:
        """The zoom, as the rows at the two edges."""

        def put(value: Value | None) -> None:
            edges = unpacked(value, 2)
            self._sight = (edges[0], edges[1]) if edges else None
            self._allow_zoom()

        return Kept(lambda: packed(*self._box.viewRange()[1]) if self._box and self.isVisible() else None, put, True)

    def release(self) -> None:
        self.shown = None
        self.show_grid(PlotGrid("", []))

    @property
    def _box(self) -> Any:
        return self.item.cells[0].getViewBox() if self.shown and self.item.cells and not self.first_plot else None

    def _allow_zoom(self) -> None:
        if self.shown and self._box:
            count = len(self.shown.indices)
            self._box.setMouseEnabled(x=False, y=True)
            self._box.setLimits(yMin=-0.5, yMax=count - 0.5, minYRange=min(count, 4))
            self._box.setYRange(*self._sight or (-0.5, count - 0.5), padding=0)

    def _index_at(self, place: QPointF) -> int | None:
        if self.shown and self._box and self._box.sceneBoundingRect().contains(place):
            return self.shown.index_at(self._box.mapSceneToView(place).y())
        return None

    def _point(self, place: QPointF) -> None:
        index = self._index_at(place)
        self.graphics.setCursor(Qt.CursorShape.ArrowCursor if index is None else Qt.CursorShape.PointingHandCursor)
        self.pointed.emit(index)

    def _click(self, event: Any) -> None:
        if event.button() == Qt.MouseButton.LeftButton and (index := self._index_at(event.scenePos())) is not None:
            self.chosen.emit(index)
