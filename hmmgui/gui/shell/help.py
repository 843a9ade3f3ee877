"""The Help menu's pages."""

from importlib.metadata import version

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QImage, QTextDocument
from PySide6.QtWidgets import QDialog, QFormLayout, QMessageBox, QTextBrowser, QWidget

from hmmgui.gui.state.session import Session
from hmmgui.gui.widgets.controls import button, column, label, message_box, row
from hmmgui.i18n import _
from hmmgui.paths import DOCS

_MANUAL_WIDTH = 900


def _keys() -> dict[str, list[tuple[str, str]]]:
    return {
        _("Stepping"): [
            ("→   ←", _("Next step, previous step")),
            ("Home   End", _("First step, last step")),
            (_("Space"), _("Play or pause")),
            ("+   −", _("Faster, slower")),
            (_("Click a cell or a number"), _("Go to where it was worked out")),
            (_("Ctrl+wheel"), _("Zoom the trellis")),
            ("Page Down   Page Up", _("Next or previous stop of a lesson")),
            ("F5   Esc", _("Start or leave a presentation")),
        ],
        _("Tables"): [
            ("Enter   Tab", _("Type a number, then go on to the next cell")),
            ("Ctrl+C   Ctrl+V", _("Copy or paste a whole matrix")),
            (_("Double-click a heading"), _("Rename")),
            (_("Right-click"), _("Lock, normalise, reorder")),
        ],
        _("Drawing"): [
            (_("Double-click, or N"), _("Add a state")),
            (_("Drag from the rim, or A"), _("Draw an arrow")),
            (_("Click a label"), _("Type its probability")),
            (_("Drag or scroll on a number"), _("Change it, and rebalance its row")),
            ("↑   ↓   T", _("Choose a state, or one of its arrows")),
            ("Enter   Delete", _("Edit or remove what is chosen")),
            (_("Ctrl+arrows"), _("Move a state, or nudge a probability")),
            ("Z   Shift+Z   F", _("Zoom in, zoom out, fit")),
        ],
    }


def show_keys(_session: Session, window: QWidget) -> None:
    dialog = QDialog(window)
    dialog.setWindowTitle(_("Keys and Gestures"))
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    form = QFormLayout(horizontalSpacing=24, verticalSpacing=2)
    for heading, keys in _keys().items():
        form.addRow(label(heading, "heading"))
        for key, meaning in keys:
            form.addRow(label(key), label(meaning, "muted"))
    layout = column(form, row(None, button(_("Close"), dialog.accept)))
    layout.setContentsMargins(18, 14, 18, 14)
    dialog.setLayout(layout)
    dialog.open()


class _Manual(QTextBrowser):
    def loadResource(self, kind: int, name: QUrl | str) -> object:
        content = super().loadResource(kind, name)
        if kind != QTextDocument.ResourceType.ImageResource.value:
            return content
        return QImage.fromData(content).scaledToWidth(_MANUAL_WIDTH - 80, Qt.TransformationMode.SmoothTransformation)


def show_manual(_session: Session, window: QWidget) -> None:
    if already := window.findChild(_Manual):
        already.window().activateWindow()
        return
    dialog = QDialog(window)
    dialog.setWindowTitle(_("Manual"))
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    pages = _Manual()
    pages.setAccessibleName(_("Manual"))
    pages.setSource(QUrl.fromLocalFile(DOCS / "tour.md"))
    layout = column(pages, row(button(_("Contents"), pages.home), None, button(_("Close"), dialog.accept)))
    layout.setContentsMargins(18, 14, 18, 14)
    dialog.setLayout(layout)
    dialog.resize(_MANUAL_WIDTH, 680)
    dialog.show()


def show_about(_session: Session, window: QWidget) -> None:
    text = _("Draw a hidden Markov model, watch its algorithms one number at a time, and use it on real data.")
    licence = _("Free software under the MIT licence. It uses Qt, under the LGPL.")
    box = message_box(window, f"hmmgui {version('hmmgui')}\n\n{text}\n\n{licence}", QMessageBox.Icon.NoIcon)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    box.open()
