"""A widget that shows a Plot. Importing it loads pyqtgraph."""

from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QSizePolicy, QWidget

from hmmgui.export.painting.plots import fill, new_plot_item
from hmmgui.figures.plot import Line, Plot
from hmmgui.gui.state.kept import Kept, Value, packed, unpacked
from hmmgui.gui.state.session import Session
from hmmgui.gui.widgets.controls import column


class PlotCanvas(QWidget):
    clicked = Signal(object)  # The target of a line.
    clicked_at = Signal(float, float)  # Anywhere, in the data's units.

    def __init__(self, session: Session, name: str, *, zoomable: bool = False) -> None:
        super().__init__()
        self._session = session
        self._curves: list[tuple[Any, Line]] = []
        self.plot: Plot | None = None
        self.item = new_plot_item()
        self.item.setMouseEnabled(x=zoomable, y=zoomable)
        self.graphics = pg.GraphicsView(background=None)
        self.graphics.setCentralItem(self.item)
        self.graphics.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.graphics.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.graphics.scene().sigMouseClicked.connect(self._click)
        self.setAccessibleName(name)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setMinimumSize(120, 100)
        self.setLayout(column(self.graphics))

    def show_plot(self, plot: Plot) -> None:
        self.plot = plot
        self.graphics.setBackground(self._session.palette.paper)
        self._curves = fill(self.item, plot, self._session.palette, self._session.settings.text_scale)

    def kept(self) -> Kept:
        """The zoom, as the ranges of x and y."""
        box = self.item.getViewBox()

        def put(value: Value | None) -> None:
            if sides := unpacked(value, 4):
                box.setRange(xRange=sides[:2], yRange=sides[2:], padding=0)

        return Kept(
            lambda: packed(*box.targetRange()[0], *box.targetRange()[1]) if self.isVisible() else None, put, True
        )

    def _click(self, event: Any) -> None:
        point = self.item.getViewBox().mapSceneToView(event.scenePos())
        for curve, line in reversed(self._curves):
            if line.target is not None and getattr(curve, "curve", curve).mouseShape().contains(point):
                self.clicked.emit(line.target)
                break
        self.clicked_at.emit(point.x(), point.y())
