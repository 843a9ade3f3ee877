"""A check's findings, each with a button for each remedy."""

from functools import partial

from PySide6.QtCore import QEvent, QSize, Qt, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QPushButton, QScrollArea, QSizePolicy, QWidget

from hmmgui.gui.widgets.controls import button, column, label, row, set_role
from hmmgui.i18n import _
from hmmgui.learning.checking.findings import Finding

_ROOM_BESIDE = 720  # Pixels. In less, the buttons stand below their sentence.
_MOST_OF_THE_PAGE = 0.42


class FindingList(QScrollArea):
    chosen = Signal(object)  # A Remedy.

    def __init__(self) -> None:
        super().__init__(widgetResizable=True)
        self.findings: tuple[Finding, ...] = ()
        self.buttons: list[QPushButton] = []
        self._beside = True
        self.setAccessibleName(_("What happened"))
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setFrameShape(QScrollArea.Shape.NoFrame)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def show_findings(self, findings: tuple[Finding, ...]) -> None:
        self.setVisible(bool(findings))
        if findings != self.findings:
            self.findings = findings
            self._build()

    def minimumSizeHint(self) -> QSize:
        return QSize(0, 0)

    def sizeHint(self) -> QSize:
        content, page = self.widget(), self.parentWidget()
        if content is None or page is None:
            return QSize(0, 0)
        width = self.width() - self.verticalScrollBar().sizeHint().width()  # Or the bar could cause the need for it.
        return QSize(0, min(content.heightForWidth(width) + 2, round(_MOST_OF_THE_PAGE * page.height())))

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.LayoutRequest:
            self.updateGeometry()
        return super().event(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if self._beside != (self.width() >= _ROOM_BESIDE):
            self._build()
        self.updateGeometry()

    def _build(self) -> None:
        self._beside, self.buttons, lines = self.width() >= _ROOM_BESIDE, [], []
        tip = _("Make this change and fit the model again. Undo takes it back.")
        for finding in self.findings:
            text = label("⚠ " * finding.warning + finding.text, "" if finding.warning else "muted", wrap=True)
            buttons = [button(remedy.label, partial(self.chosen.emit, remedy), tip) for remedy in finding.remedies]
            self.buttons += buttons
            if self._beside:
                lines.append(row(text, *buttons))
                lines[-1].setStretch(0, 1)
            else:
                lines += [row(text), row(*buttons, None)]
        if self.buttons and self.findings[0].warning and self.findings[0].remedies:
            set_role(self.buttons[0], "primary")
        content = QWidget()
        content.setLayout(column(*lines, spacing=4))
        if old := self.takeWidget():
            old.deleteLater()
        self.setWidget(content)
        content.setAutoFillBackground(False)
        self.updateGeometry()
