"""Buttons that fold into one menu where their bar is too short for them."""

from PySide6.QtCore import QSize
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QMenu, QPushButton, QSizePolicy, QWidget

from hmmgui.gui.widgets.controls import button, row
from hmmgui.i18n import _


class FoldingButtons(QWidget):
    def __init__(self, *buttons: QPushButton, spacing: int = 2) -> None:
        super().__init__()
        self._buttons, self._unfolded, self._menu = buttons, QWidget(), QMenu(self)
        self._unfolded.setLayout(row(*buttons, spacing=spacing))
        self._menu.aboutToShow.connect(self._fill_menu)
        self.more = button(_("More") + " ▾", self._menu, role="quiet")
        self.setLayout(row(None, self._unfolded, self.more, spacing=0))
        self.setSizePolicy(QSizePolicy.Policy.Maximum, QSizePolicy.Policy.Fixed)
        self.more.hide()

    def sizeHint(self) -> QSize:
        return self._unfolded.sizeHint()

    def minimumSizeHint(self) -> QSize:
        return self.more.sizeHint().boundedTo(self.sizeHint())

    def resizeEvent(self, event: QResizeEvent) -> None:
        folded = self.width() < self.sizeHint().width()
        self._unfolded.setVisible(not folded)
        self.more.setVisible(folded)

    def _fill_menu(self) -> None:
        self._menu.clear()
        for each in self._buttons:
            title = each.text().removesuffix(" ▾")
            if menu := each.menu():
                menu.setTitle(title)
                entry = self._menu.addMenu(menu)
            else:
                entry = self._menu.addAction(title)
                entry.setCheckable(each.isCheckable())
                entry.setChecked(each.isChecked())
                entry.triggered.connect(each.click)
            entry.setEnabled(each.isEnabled())
            entry.setVisible(not each.isHidden())
