"""The divider between a page's view and its explanation."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QSplitter, QWidget

_USUAL_SHARE, _LARGEST_SHARE = 0.345, 0.46  # Of the lower pane.


class GrowingSplitter(QSplitter):
    """The lower pane grows to hold its text, and stays so until `reset`, so that stepping does not shake the view.

    Once the handle has been dragged, it is left where it was put.
    """

    def __init__(self, upper: QWidget, lower: QWidget) -> None:
        super().__init__(Qt.Orientation.Vertical, handleWidth=8, childrenCollapsible=False)
        self._wanted, self._dragged = 0, False
        self.addWidget(upper)
        self.addWidget(lower)
        self.splitterMoved.connect(self._leave_alone)

    def make_room(self, height: int) -> None:
        if height > self._wanted:
            self._wanted = height
            self._divide()

    def reset(self) -> None:
        self._wanted = 0
        self._divide()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._divide()

    def _leave_alone(self) -> None:
        self._dragged = True

    def _divide(self) -> None:
        if not self._dragged:
            room = self.height() - self.handleWidth()
            lower = round(min(max(self._wanted, _USUAL_SHARE * room), _LARGEST_SHARE * room))
            self.setSizes([room - lower, lower])
