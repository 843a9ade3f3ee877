"""The Help menu's pages."""

from collections.abc import Iterable, Iterator

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QImage, QKeySequence, QTextDocument
from PySide6.QtWidgets import QDialog, QFormLayout, QMainWindow, QMenu, QMessageBox, QScrollArea, QTextBrowser, QWidget

from hmmgui.gui.shell.menus import Action
from hmmgui.gui.widgets.controls import button, column, label, message_box, row
from hmmgui.gui.widgets.key_names import native_keys
from hmmgui.i18n import _
from hmmgui.paths import DOCS

_MANUAL_WIDTH = 900


def _written(keys: Iterable[QKeySequence]) -> str:
    return "   ".join(key.toString(QKeySequence.SequenceFormat.NativeText) for key in keys)


def _menu_keys(parent: QWidget, path: str = "") -> Iterator[tuple[str, str]]:
    # Not QAction.menu(): PySide 6.8 then deletes the menu along with Python's reference to the action.
    menus = {menu.menuAction(): menu for menu in parent.findChildren(QMenu)}
    for entry in parent.actions():
        if menu := menus.get(entry):
            yield from _menu_keys(menu, f"{path}{entry.iconText()} → ")
        elif entry.shortcuts():
            yield _written(entry.shortcuts()[:1]), path + entry.text()


def _keys(window: QMainWindow, stepping: list[Action]) -> dict[str, list[tuple[str, str]]]:
    """The actions' keys, and what the panels do with the mouse and with keys of their own."""
    return {
        _("Stepping"): [
            *((_written(QKeySequence(key) for key in each.keys), each.title) for each in stepping),
            (_("Click a cell or a number"), _("Go to where it was worked out")),
            (_("Ctrl+wheel"), _("Zoom the trellis")),
            ("Esc", _("Leave a presentation")),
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
        _("Menus"): list(_menu_keys(window.menuBar())),
    }


def show_keys(window: QMainWindow, stepping: list[Action]) -> None:
    dialog = QDialog(window)
    dialog.setWindowTitle(_("Keys and Gestures"))
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    listing, scroller = QWidget(), QScrollArea(widgetResizable=True)
    form = QFormLayout(listing, horizontalSpacing=24, verticalSpacing=2)
    for heading, keys in _keys(window, stepping).items():
        form.addRow(label(heading, "heading"))
        for key, meaning in keys:
            form.addRow(label(native_keys(key)), label(meaning, "muted"))
    scroller.setWidget(listing)
    dialog.resize(listing.sizeHint().width() + 70, window.height() - 80)
    layout = column(scroller, row(None, button(_("Close"), dialog.accept)))
    layout.setContentsMargins(18, 14, 18, 14)
    dialog.setLayout(layout)
    dialog.open()


class _Manual(QTextBrowser):
    def loadResource(self, kind: int, name: QUrl | str) -> object:
        content = super().loadResource(kind, name)
        if kind != QTextDocument.ResourceType.ImageResource.value:
            return content
        return QImage.fromData(content).scaledToWidth(_MANUAL_WIDTH - 80, Qt.TransformationMode.SmoothTransformation)


def show_manual(window: QWidget) -> None:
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


def show_about(window: QWidget) -> None:
    from importlib.metadata import version

    text = _("Draw a hidden Markov model, watch its algorithms one number at a time, and use it on real data.")
    licence = _("Free software under the MIT licence. It uses Qt, under the LGPL.")
    box = message_box(window, f"hmmgui {version('hmmgui')}\n\n{text}\n\n{licence}", QMessageBox.Icon.NoIcon)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    box.open()
