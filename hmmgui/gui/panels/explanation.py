"""The current step, worked out. Each number lights its source under the mouse, and leads there on a click."""

from PySide6.QtCore import QEvent, QPoint, Qt, QUrl
from PySide6.QtGui import QHelpEvent, QMouseEvent, QResizeEvent
from PySide6.QtWidgets import QTextBrowser, QToolTip

from hmmgui.gui.state.session import Session
from hmmgui.gui.widgets.controls import plain_tip
from hmmgui.i18n import _
from hmmgui.scenario import Cell
from hmmgui.steps.formula.tree import Place, Span
from hmmgui.steps.rendering import step_html
from hmmgui.steps.step import Step

_SMALLEST, _LARGEST, _NOTCH = 11, 15, 2  # Type sizes; a long step is set smaller before it must scroll.


class ExplanationPanel(QTextBrowser):
    def __init__(self, session: Session) -> None:
        super().__init__(openLinks=False)
        self.setAccessibleName(_("Explanation"))
        self.setTabChangesFocus(True)
        self.setMinimumHeight(60)
        self._session = session
        self._numbers: list[Span] = []
        self._size = _LARGEST
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.document().setDocumentMargin(2)
        self.anchorClicked.connect(self._follow)
        for signal in (session.explained, session.restyled):
            signal.connect(self._show)

    def _number(self, anchor: str) -> Span | None:
        return self._numbers[int(anchor[1:])] if anchor else None

    def number_at(self, position: QPoint) -> Span | None:
        return self._number(self.anchorAt(position))

    def _show(self) -> None:
        """In the last step's type size where that suits: laying the text out is most of a step's time."""
        self._point_at(None)
        self._numbers = []
        if (step := self._session.step) is None:
            self.clear()
            return
        room, height = self.maximumViewportSize().height(), self._write(step)
        while self._size < _LARGEST and height * (self._size + _NOTCH) / self._size <= room:
            self._size += _NOTCH
            height = self._write(step)
        while self._size > _SMALLEST and height > room and self.isVisible():
            self._size -= _NOTCH
            height = self._write(step)

    def _write(self, step: Step) -> float:
        session, self._numbers = self._session, []
        self.setHtml(step_html(step, session.palette, self._size * session.settings.text_scale, self._numbers))
        return self.document().size().height()

    def _point_at(self, number: Span | None) -> None:
        source = number.source if number else None
        self._session.point_at(source if isinstance(source, Cell) else None)
        self._session.place_pointed.emit(source if isinstance(source, Place) else None)

    def _follow(self, url: QUrl) -> None:
        number = self._number(url.toString())
        if number and isinstance(number.source, Cell):
            self._session.revealed.emit(number.source)
        elif number and number.source is not None:
            self._session.place_followed.emit(number.source)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        super().mouseMoveEvent(event)
        number = self.number_at(event.position().toPoint())
        self._point_at(number)
        leads_on = number is not None and number.source is not None
        self.viewport().setCursor(Qt.CursorShape.PointingHandCursor if leads_on else Qt.CursorShape.ArrowCursor)

    def leaveEvent(self, event: QEvent) -> None:
        self._point_at(None)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if event.size().height() != event.oldSize().height():
            self._show()

    def viewportEvent(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ToolTip and isinstance(event, QHelpEvent):
            number = self.number_at(event.pos())
            QToolTip.showText(event.globalPos(), plain_tip(number.tip) if number else "", self)
            return True
        return super().viewportEvent(event)
