"""The current step, worked out. Each number lights its source under the mouse, and leads there on a click."""

import math
from dataclasses import replace

from PySide6.QtCore import QEvent, QMimeData, QPoint, QSize, Qt, QUrl
from PySide6.QtGui import QHelpEvent, QMouseEvent, QResizeEvent
from PySide6.QtWidgets import QTextBrowser, QToolTip

from hmmgui.figures.profile import states_palette
from hmmgui.gui.state.session import Session
from hmmgui.gui.widgets.controls import plain_tip
from hmmgui.i18n import _
from hmmgui.scenario import Cell
from hmmgui.steps.formula.tree import Place, Span
from hmmgui.steps.rendering import JOINER, step_html
from hmmgui.text.names import sentences

_SMALL, _LARGE = 13, 15  # Type sizes. The window's size chooses one, so that it does not change from step to step.
_ROOMY = QSize(1200, 700)


class ExplanationPanel(QTextBrowser):
    def __init__(self, session: Session) -> None:
        super().__init__(openLinks=False)
        self.setAccessibleName(_("Explanation"))
        self.setTabChangesFocus(True)
        self.setMinimumHeight(60)
        self._session = session
        self._numbers: list[Span] = []
        self._size, self._compact = _LARGE, False
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.document().setDocumentMargin(2)
        self.anchorClicked.connect(self._follow)
        for signal in (session.explained, session.restyled):
            signal.connect(self._show)

    @property
    def text_height(self) -> int:
        """That at which it need not scroll."""
        return math.ceil(self.document().size().height()) + 2 * self.frameWidth()

    def _number(self, anchor: str) -> Span | None:
        return self._numbers[int(anchor[1:])] if anchor else None

    def number_at(self, position: QPoint) -> Span | None:
        return self._number(self.anchorAt(position))

    def _show(self) -> None:
        self._point_at(None)
        session, self._numbers = self._session, []
        if session.step is None:
            self.clear()
        else:
            size = self._size * session.settings.text_scale
            palette = states_palette(session.scenario, session.palette)
            step = replace(session.step, sentence=sentences(session.step.sentence, session.step.hint))
            self.setHtml(step_html(step, palette, size, self._numbers, compact=self._compact))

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

    def createMimeDataFromSelection(self) -> QMimeData:
        selection, copied = self.textCursor().selection(), QMimeData()
        copied.setText(selection.toPlainText().replace(JOINER, ""))
        copied.setHtml(selection.toHtml().replace(JOINER, ""))
        return copied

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
        room, scale = self.window().size(), self._session.settings.text_scale
        size = _LARGE if room.boundedTo(_ROOMY) == _ROOMY else _SMALL
        compact = (room / scale).boundedTo(_ROOMY) != _ROOMY
        if (size, compact) != (self._size, self._compact):
            self._size, self._compact = size, compact
            self._show()

    def viewportEvent(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ToolTip and isinstance(event, QHelpEvent):
            number = self.number_at(event.pos())
            QToolTip.showText(event.globalPos(), plain_tip(number.tip) if number else "", self)
            return True
        return super().viewportEvent(event)
