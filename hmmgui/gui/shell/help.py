"""The Help menu's two pages."""

from importlib.metadata import version

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QFormLayout, QMessageBox, QWidget

from hmmgui.gui.session import Session
from hmmgui.gui.widgets import button, column, label, message_box, row
from hmmgui.i18n import _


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
    dialog = QDialog(window, windowTitle=_("Keys and Gestures"))
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    forms = []
    for heading, keys in _keys().items():
        forms.append(form := QFormLayout(horizontalSpacing=16))
        form.addRow(label(heading, "heading"))
        for key, meaning in keys:
            form.addRow(label(key), label(meaning, "muted"))
    layout = column(row(*forms, spacing=36), row(None, button(_("Close"), dialog.accept)), spacing=12)
    layout.setContentsMargins(18, 14, 18, 14)
    dialog.setLayout(layout)
    dialog.open()


def show_about(_session: Session, window: QWidget) -> None:
    text = _("Draw a hidden Markov model, watch its algorithms one number at a time, and use it on real data.")
    licence = _("Free software under the MIT licence. It uses Qt, under the LGPL.")
    box = message_box(window, f"hmmgui {version('hmmgui')}\n\n{text}\n\n{licence}", QMessageBox.Icon.NoIcon)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    box.open()
