"""Dims or hides a result that is not current, and says why."""

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPalette
from PySide6.QtWidgets import QWidget

from hmmgui.gui.widgets.controls import column, label


class Overlay(QWidget):
    def __init__(self, covered: QWidget) -> None:
        super().__init__(covered)
        self._opaque = False
        self.message = label(role="prose", wrap=True)
        self.message.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.message.setAutoFillBackground(True)
        self.message.setMargin(12)
        self.setLayout(column(None, self.message, None))
        covered.installEventFilter(self)
        self.hide()

    def cover(self, message: str, *, opaque: bool) -> None:
        self._opaque = opaque
        self.message.setText(message)
        self.message.setVisible(bool(message))
        self.show()
        self.raise_()
        self.update()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize and isinstance(watched, QWidget):
            self.setGeometry(watched.rect())
        return False

    def paintEvent(self, event: QPaintEvent) -> None:
        colour = QColor(self.palette().color(QPalette.ColorRole.Base))
        colour.setAlpha(255 if self._opaque else 200)
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), colour)
