"""Small widgets in the house style. The style sheet knows them by their `role`."""

from collections.abc import Callable
from html import escape

from PySide6.QtCore import QObject, Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import (
    QBoxLayout,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QMenu,
    QMessageBox,
    QPushButton,
    QVBoxLayout,
    QWidget,
)

Part = QWidget | QLayout | None  # None is a stretch.


def label(text: str = "", role: str = "", *, wrap: bool = False) -> QLabel:
    """Plain text, whatever it looks like. Roles: heading, muted, error."""
    widget = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    widget.setProperty("role", role)
    return widget


def button(text: str, clicked: Callable[[], object] | QMenu | None, tip: str = "", role: str = "") -> QPushButton:
    """Roles: primary, quiet, tab, subtab. A click does not take the focus; Enter presses it, since Space plays."""
    widget = QPushButton(literal(text), autoDefault=True)
    widget.setProperty("role", role)
    widget.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    widget.setToolTip(plain_tip(tip))
    if isinstance(clicked, QMenu):
        widget.setMenu(clicked)
    elif clicked:
        widget.clicked.connect(lambda: clicked())
    return widget


def action(
    parent: QObject,
    text: str,
    triggered: Callable[[], object],
    *keys: str | QKeySequence.StandardKey,
    checked: bool | None = None,
) -> QAction:
    """Added to its parent, where that is a menu or another widget."""
    made = QAction(literal(text), parent, checkable=checked is not None, checked=bool(checked))
    sequences = [[QKeySequence(key)] if isinstance(key, str) else QKeySequence.keyBindings(key) for key in keys]
    made.setShortcuts(list({sequence.toString(): sequence for group in sequences for sequence in group}.values()))
    made.triggered.connect(lambda: triggered())
    if isinstance(parent, QWidget):
        parent.addAction(made)
    return made


def row(*parts: Part, spacing: int = 8) -> QHBoxLayout:
    layout = QHBoxLayout()
    _arrange(layout, parts, spacing)
    return layout


def column(*parts: Part, spacing: int = 6) -> QVBoxLayout:
    layout = QVBoxLayout()
    _arrange(layout, parts, spacing)
    return layout


def card(layout: QLayout) -> QFrame:
    frame = QFrame()
    frame.setProperty("role", "card")
    layout.setContentsMargins(12, 8, 12, 8)
    frame.setLayout(layout)
    return frame


def set_role(widget: QWidget, role: str) -> None:
    if widget.property("role") != role:
        widget.setProperty("role", role)
        widget.style().polish(widget)


def plain_tip(text: str) -> str:
    """Tooltips guess at rich text, so give them rich text that reads as the plain."""
    wrapping = "pre-wrap" if len(text) > 60 else "pre"
    return f'<p style="white-space:{wrapping}">{escape(text)}</p>' if text else ""


def literal(text: str) -> str:
    """For menus and buttons, where & marks a shortcut."""
    return text.replace("&", "&&")


def message_box(parent: QWidget, text: str, icon: QMessageBox.Icon = QMessageBox.Icon.Question) -> QMessageBox:
    box = QMessageBox(icon, "hmmgui", text, parent=parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    return box


def tell(parent: QWidget, problem: str) -> None:
    """A refusal that must not be missed. It does not hold up the caller, and "" says nothing."""
    if problem:
        box = message_box(parent, problem, QMessageBox.Icon.Warning)
        box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        box.open()


def ask(
    parent: QWidget, text: str, *answers: str, default: int = 0, icon: QMessageBox.Icon = QMessageBox.Icon.Question
) -> int:
    """The index of the answer. The last is what Escape means."""
    box = message_box(parent, text, icon)
    roles = [QMessageBox.ButtonRole.ActionRole] * len(answers)
    roles[-1], roles[0] = QMessageBox.ButtonRole.RejectRole, QMessageBox.ButtonRole.AcceptRole
    buttons = [box.addButton(literal(answer), role) for answer, role in zip(answers, roles, strict=True)]
    box.setDefaultButton(buttons[default])
    box.setEscapeButton(buttons[-1])
    box.exec()
    box.deleteLater()
    return next((index for index, chosen in enumerate(buttons) if chosen is box.clickedButton()), len(answers) - 1)


def _arrange(layout: QBoxLayout, parts: tuple[Part, ...], spacing: int) -> None:
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setSpacing(spacing)
    for part in parts:
        if part is None:
            layout.addStretch(1)
        elif isinstance(part, QLayout):
            layout.addLayout(part)
        else:
            layout.addWidget(part)
