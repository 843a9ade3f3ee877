"""The two rows of buttons that choose a page."""

from functools import partial

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtWidgets import QMenu, QPushButton, QSizePolicy, QWidget

from hmmgui.gui.pages import TABS, Page
from hmmgui.gui.widgets.controls import action, button, row
from hmmgui.gui.widgets.key_names import native_keys
from hmmgui.i18n import _


class _Tab(QPushButton):
    """Gives up its margins in a narrow window, but never its text."""

    def __init__(self, title: str, keys: str) -> None:
        super().__init__(title, autoDefault=True)
        self.setProperty("role", "tab")
        self.setToolTip(keys)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setSizePolicy(QSizePolicy.Policy.Maximum, QSizePolicy.Policy.Fixed)

    def minimumSizeHint(self) -> QSize:
        return super().sizeHint()

    def sizeHint(self) -> QSize:
        return super().sizeHint() + QSize(14, 0)


class Tabs(QWidget):
    """Each tab returns to the page that was last open in it. `pages` is the second row, placed by the stage."""

    chosen = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self._last = {tab: pages[0].key for tab, pages in TABS.items()}
        self.tab_buttons: dict[str, QPushButton] = {}
        self.page_buttons: dict[str, QPushButton] = {}
        for number, (tab, pages) in enumerate(TABS.items(), 1):
            self.tab_buttons[tab] = _Tab(_(tab), native_keys(f"Ctrl+{number}"))
            self.tab_buttons[tab].clicked.connect(lambda _checked, tab=tab: self.choose_tab(tab))
            for page in pages:
                self.page_buttons[page.key] = button(_(page.title), partial(self.chosen.emit, page.key), role="subtab")
        for each in (*self.tab_buttons.values(), *self.page_buttons.values()):
            each.setCheckable(True)
        self.setLayout(row(*self.tab_buttons.values(), spacing=2))
        self._menu = QMenu(self)
        self._menu.aboutToShow.connect(self._fill_menu)
        self.page_menu = button("", self._menu, role="subtab")
        self._open: list[Page] = []  # The pages of the open tab.
        self.pages = QWidget()
        self.pages.setLayout(row(*self.page_buttons.values(), self.page_menu, None, spacing=2))

    def choose_tab(self, tab: str) -> None:
        self.chosen.emit(self._last[tab])

    def start_afresh(self) -> None:
        """Another document begins on the first page of each tab."""
        for tab, pages in TABS.items():
            if self._last[tab] != pages[0].key:
                self._last[tab] = pages[0].key
                if self.tab_buttons[tab].isChecked():
                    self.choose_tab(tab)

    def mark(self, key: str, *, folded: bool) -> None:
        """`folded` puts the second row into one button's menu."""
        for tab, pages in TABS.items():
            current = any(page.key == key for page in pages)
            self.tab_buttons[tab].setChecked(current)
            if current:
                self._last[tab], self._open = key, pages
            for page in pages:
                self.page_buttons[page.key].setVisible(current and len(pages) > 1 and not folded)
                self.page_buttons[page.key].setChecked(page.key == key)
        self.page_menu.setText(self.page_buttons[key].text() + " ▾")
        self.page_menu.setVisible(folded and len(self._open) > 1)

    def _fill_menu(self) -> None:
        self._menu.clear()
        for page in self._open:
            chosen = self.page_buttons[page.key].isChecked()
            action(self._menu, _(page.title), partial(self.chosen.emit, page.key), checked=chosen)
