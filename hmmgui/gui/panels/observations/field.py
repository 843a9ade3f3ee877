"""The line of text itself: its keys, its clipboard, and the mark under what cannot be read."""

import re

from PySide6.QtCore import QEvent, QRectF, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QContextMenuEvent,
    QFontMetricsF,
    QGuiApplication,
    QKeyEvent,
    QKeySequence,
    QPainter,
    QPaintEvent,
)
from PySide6.QtWidgets import QMenu

from hmmgui.gui.state.session import Session
from hmmgui.gui.widgets.controls import action, set_role
from hmmgui.gui.widgets.editors import Editor
from hmmgui.i18n import _
from hmmgui.scenario.typed.steps import rows_on_one_line
from hmmgui.text.lists import Span

Key, Standard = Qt.Key, QKeySequence.StandardKey
LONGEST_TEXT = 12_000  # Qt lays the whole line out again at every key.


class ObservationField(Editor):
    entered = Signal()
    escaped = Signal()
    left = Signal()
    flooded = Signal(str)  # The text as it would be after a paste that is too long to show.

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.mark: Span | None = None
        self.setAccessibleName(_("Observations"))
        self.setMaxLength(2**30)  # By default Qt cuts text off silently.
        self.setAcceptDrops(False)  # The window imports what is dropped.
        self.setMinimumWidth(120)

    def commit(self) -> bool:
        """Text that can be read is in the document already."""
        if self._session.typing_problem:
            self.entered.emit()
        return not self._session.typing_problem

    def discard(self) -> None:
        self.escaped.emit()

    def set_mark(self, span: Span | None, *, bad: bool) -> None:
        self.mark = span
        set_role(self, "error" if bad else "")
        self.update()

    def select_mark(self) -> None:
        if self.mark:
            start, end = (_qt_length(self.text()[:place]) for place in self.mark)
            self.setSelection(start, end - start)

    def paste_any_length(self) -> None:
        pasted = QGuiApplication.clipboard().text()
        if len(pasted) + len(self.text()) - len(self.selectedText()) <= LONGEST_TEXT:
            self.insert(self._on_one_line(pasted.strip("\r\n")))
            return
        start = self.selectionStart() if self.hasSelectedText() else self.cursorPosition()
        before = self._text_before(start)
        self.flooded.emit(before + pasted + self.text()[len(before) + len(self.selectedText()) :])

    def event(self, event: QEvent) -> bool:
        # Undo is the document's, unless the text has not reached the document.
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.ShortcutOverride and self._undoes(event):
            event.setAccepted(bool(self._session.typing_problem))
            return True
        if event.type() == QEvent.Type.FocusOut:
            self.left.emit()
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Key.Key_Return, Key.Key_Enter):
            self.entered.emit()
        elif event.key() == Key.Key_Escape or event.matches(Standard.Undo):
            self.escaped.emit()
        elif event.matches(Standard.Paste):
            self.paste_any_length()
        elif not self._undoes(event):
            super().keyPressEvent(event)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        action(menu, _("Cut"), self.cut).setEnabled(self.hasSelectedText())
        action(menu, _("Copy"), self.copy).setEnabled(self.hasSelectedText())
        action(menu, _("Paste"), self.paste_any_length)
        action(menu, _("Select all"), self.selectAll)
        menu.popup(event.globalPos())

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if self.mark is None:
            return
        # Measured from the cursor, the one place whose position Qt tells however far the text has scrolled.
        advance, text, cursor = QFontMetricsF(self.font()).horizontalAdvance, self.text(), self.cursorRect()
        origin = cursor.center().x() + 1 - advance(self._text_before(self.cursorPosition()))
        left, right = (origin + advance(text[:place]) for place in self.mark)
        box = QRectF(left - 1, cursor.top(), right - left + 2, cursor.height())
        colour = QColor(self._session.palette.bad)
        with QPainter(self) as painter:
            painter.setClipRect(self.rect().adjusted(4, 1, -4, -1))
            painter.fillRect(QRectF(box.left(), box.bottom() - 2, box.width(), 2), colour)
            colour.setAlpha(45)
            painter.fillRect(box, colour)

    def _on_one_line(self, text: str) -> str:
        """A line break or a tab would look like a mere space here."""
        scenario = self._session.scenario
        if scenario.form.width > 1:
            return rows_on_one_line(text)
        if scenario.open_vocabulary:
            return " ".join(re.split(r"\s+", text))
        if " " in scenario.alphabet.names or "," in scenario.alphabet.names:  # Running text, in which each may count.
            return text
        joint = "; " if scenario.numeric and "," in text else ", "
        return re.sub(r",? ?[\t\r\n]\s*", joint, text)

    def _text_before(self, position: int) -> str:
        return self.text().encode("utf-16-le", "surrogatepass")[: 2 * position].decode("utf-16-le", "surrogatepass")

    @staticmethod
    def _undoes(event: QKeyEvent) -> bool:
        return event.matches(Standard.Undo) or event.matches(Standard.Redo)


def _qt_length(text: str) -> int:
    """Qt counts in UTF-16, where an emoji is two."""
    return len(text.encode("utf-16-le", "surrogatepass")) // 2
