"""Typing on the canvas."""

from collections.abc import Callable

from PySide6.QtCore import QElapsedTimer, Qt
from PySide6.QtGui import QFocusEvent, QKeyEvent, QMouseEvent
from PySide6.QtWidgets import QApplication, QWidget

from hmmgui.gui.widgets.controls import set_role
from hmmgui.gui.widgets.editors import Editor


class InlineEditor(Editor):
    """Enter or leaving it commits, and Escape does not. After Enter, text that is refused stays to be corrected."""

    def __init__(self, canvas: QWidget) -> None:
        super().__init__(canvas)
        self._canvas = canvas
        self._commit: Callable[[str], bool] | None = None
        self._centre = 0j
        self._age = QElapsedTimer()
        self.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.textChanged.connect(self._place)
        self.hide()

    def open(self, centre: complex, name: str, text: str, commit: Callable[[str], bool]) -> None:
        self.finish()
        self._centre, self._commit = centre, commit
        self.setAccessibleName(name)
        set_role(self, "")
        self.setText(text)
        self.selectAll()
        self._place()
        self.show()
        self.setFocus()
        self._age.start()

    def commit(self) -> bool:
        accept, self._commit = self._commit, None
        if accept and self.isModified() and not accept(self.text()):
            self._commit = accept
            set_role(self, "error")
            return False
        self.discard()
        return True

    def finish(self) -> None:
        self.commit()
        self.discard()

    def discard(self) -> None:
        self._commit = None
        if self.hasFocus():
            self._canvas.setFocus()
        self.hide()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.discard()
        elif event.key() not in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            super().keyPressEvent(event)
            event.accept()
        else:
            self.commit()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        """The second half of a double-click on a label lands here, and must leave the text selected."""
        if self._age.hasExpired(QApplication.doubleClickInterval()):
            super().mousePressEvent(event)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.selectAll()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        if event.reason() not in (Qt.FocusReason.PopupFocusReason, Qt.FocusReason.ActiveWindowFocusReason):
            self.finish()

    def _place(self) -> None:
        room, height = self._canvas.size(), self.sizeHint().height()
        width = min(room.width(), max(76, self.fontMetrics().horizontalAdvance(self.text()) + 34))
        left = min(max(0, round(self._centre.real - width / 2)), room.width() - width)
        top = min(max(0, round(self._centre.imag - height / 2)), room.height() - height)
        self.setGeometry(left, top, width, height)
