"""A widget that shows a Drawing."""

import sys
from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QEvent, QPointF, QSize, QTimer, Signal
from PySide6.QtGui import QHelpEvent, QMouseEvent, QNativeGestureEvent, QPainter, QPaintEvent, Qt
from PySide6.QtWidgets import QSizePolicy, QToolTip, QWidget

from hmmgui.export.painting.drawings import paint
from hmmgui.figures.drawing import Drawing
from hmmgui.gui.widgets.controls import plain_tip


class Canvas(QWidget):
    """`draw(width, height)` is asked when a picture is next needed, however many `redraw`s came before."""

    clicked = Signal(object)  # The target of the shape under a left click.

    def __init__(self, draw: Callable[[int, int], Drawing | None], name: str) -> None:
        super().__init__()
        self._draw = draw
        self._drawing: Drawing | None = None
        self._drawn_at: QSize | None = None
        self.setAccessibleName(name)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setMinimumSize(120, 60)

    @property
    def drawing(self) -> Drawing | None:
        if self._drawn_at != self.size():
            self._drawing, self._drawn_at = self._draw(self.width(), self.height()), self.size()
        return self._drawing

    def redraw(self) -> None:
        self._drawn_at = None
        self.update()

    def target_at(self, position: QPointF) -> object:
        shape = self.drawing.hit((position.x(), position.y())) if self.drawing else None
        return None if shape is None else shape.target

    def paintEvent(self, event: QPaintEvent) -> None:
        try:
            if self.drawing:
                with QPainter(self) as painter:
                    paint(painter, self.drawing)
        except Exception as fault:
            # PySide can crash on an exception that leaves a paint event, and unsaved work would go with it.
            self._drawing, self._drawn_at = None, self.size()
            QTimer.singleShot(0, partial(sys.excepthook, type(fault), fault, fault.__traceback__))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and (target := self.target_at(event.position())) is not None:
            self.clicked.emit(target)

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ToolTip and isinstance(event, QHelpEvent) and self.drawing:
            shape = self.drawing.hit((event.x(), event.y()))
            QToolTip.showText(event.globalPos(), plain_tip(shape.tip) if shape else self.toolTip(), self)
            return True
        if isinstance(event, QNativeGestureEvent) and event.gestureType() == Qt.NativeGestureType.ZoomNativeGesture:
            self.pinch(max(1 + event.value(), 0.1), event.position())
            return True
        return super().event(event)

    def pinch(self, factor: float, position: QPointF) -> None:
        """Two fingers on a trackpad have moved apart by this factor. For the canvases that zoom."""
