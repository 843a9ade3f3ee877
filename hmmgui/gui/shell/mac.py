"""What macOS asks of a program: an Edit menu for its file dialogs, and opening the files that the Finder hands over."""

import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QCoreApplication, QEvent, Signal
from PySide6.QtGui import QAction, QFileOpenEvent, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QApplication, QMenu

Key = QKeySequence.StandardKey
_EDITING = {"Cut": Key.Cut, "Copy": Key.Copy, "Paste": Key.Paste, "Select All": Key.SelectAll}


class MacApplication(QApplication):
    file_opened = Signal(Path)

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QFileOpenEvent):
            # macOS also announces the words of the command line as files, the running script among them.
            if event.file() and Path(event.file()).resolve() not in {Path(word).resolve() for word in sys.orig_argv}:
                self.file_opened.emit(Path(event.file()))
            return True
        return super().event(event)


def add_editing_items(menu: QMenu, paste_data: Callable[[], object]) -> None:
    """In a native file dialog, ⌘X, ⌘C, ⌘V and ⌘A work only if the menu bar has items with these roles.

    Qt gives an item its role by comparing its text with Qt's own translation of the name.
    """
    menu.addSeparator()
    for name, key in _EDITING.items():
        item = menu.addAction(QCoreApplication.translate("QCocoaMenuItem", name))
        item.setShortcut(key)
        item.triggered.connect(partial(_press_in_focus, item, paste_data if key == Key.Paste else None))


def _press_in_focus(item: QAction, otherwise: Callable[[], object] | None, _checked: bool = False) -> None:
    keys = item.shortcut()[0]  # type: ignore[index]
    press = QKeyEvent(QEvent.Type.KeyPress, keys.key(), keys.keyboardModifiers())
    focus = QApplication.focusWidget()
    item.setEnabled(False)  # Or the key would come back to this item.
    taken = focus is not None and QApplication.sendEvent(focus, press) and press.isAccepted()
    item.setEnabled(True)
    if otherwise and not taken:
        otherwise()
