"""Fields in which the document is edited."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, QRect, Qt, Signal
from PySide6.QtGui import QFocusEvent, QKeyEvent
from PySide6.QtWidgets import QLineEdit, QWidget
from shiboken6 import isValid

from hmmgui.gui.state.session import Session
from hmmgui.gui.widgets.controls import set_role

Key = Qt.Key
_TAB_STEPS = {int(Key.Key_Tab): 1, int(Key.Key_Backtab): -1}


class Editor(QLineEdit):
    """Its text may not have reached the document yet. Saving, opening and quitting commit every open one first."""

    def commit(self) -> bool:
        """False, with the reason in the status bar, if the text is refused. The text then stays."""
        raise NotImplementedError

    def discard(self) -> None:
        raise NotImplementedError


class NameEditor(Editor):
    """Appears over a name. `accept` answers whether it took the text."""

    tabbed = Signal(int)

    def __init__(self, session: Session, parent: QWidget, box: QRect, text: str, accept: Callable[[str], bool]) -> None:
        super().__init__(text, parent)
        self._accept, self._original = accept, text
        self._open = True
        self._former_focus = parent.window().focusWidget()
        session.changed.connect(self.discard)  # What it was naming may have moved.
        self.setGeometry(box)
        self.selectAll()
        self.show()
        self.setFocus()

    def commit(self) -> bool:
        if self.text() != self._original and not self._accept(self.text()):
            set_role(self, "error")
            return False
        self.discard()
        return True

    def event(self, event: QEvent) -> bool:
        if not isinstance(event, QKeyEvent) or event.type() != QEvent.Type.KeyPress:
            return super().event(event)
        if event.key() == Key.Key_Escape:
            self.discard()
        elif event.key() in (Key.Key_Return, Key.Key_Enter, *_TAB_STEPS):
            if self._accept(self.text()):
                self.discard()
                if event.key() in _TAB_STEPS:
                    self.tabbed.emit(_TAB_STEPS[event.key()])
            else:
                set_role(self, "error")
        else:
            super().event(event)
        event.accept()  # The table beneath must not act on a key that was meant for the name.
        return True

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        if self._open and event.reason() not in (
            Qt.FocusReason.PopupFocusReason,
            Qt.FocusReason.ActiveWindowFocusReason,
        ):
            self.commit()
            self.discard()

    def discard(self) -> None:
        if self._open:
            self._open = False
            if self.hasFocus() and self._former_focus and isValid(self._former_focus):  # A cell's editor is gone.
                self._former_focus.setFocus()
            self.hide()
            self.deleteLater()
