"""Symbols to click, each appended to the sequence. It stays open for the next."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QGridLayout, QMenu, QWidget, QWidgetAction

from hmmgui.core import MISSING
from hmmgui.gui.state.session import Session
from hmmgui.gui.widgets.controls import button
from hmmgui.i18n import _
from hmmgui.steps.formula.names import visible

MOST_KEYS = 60


class Keypad(QMenu):
    def __init__(self, session: Session, append: Callable[[int | None], None], parent: QWidget) -> None:
        super().__init__(parent)
        self._session, self._append = session, append
        self.aboutToShow.connect(self._fill)

    def _fill(self) -> None:
        self.clear()
        names = self._session.scenario.alphabet.names
        keys = [
            button(visible(name, 18), partial(self._append, code), name if len(name) > 18 else "")
            for code, name in enumerate(names)
        ]
        keys.append(button("?", partial(self._append, MISSING), _("A missing observation")))
        keys.append(button("←", partial(self._append, None), _("Take the last one away")))
        pad = QWidget()
        grid = QGridLayout(pad)
        grid.setSpacing(4)
        grid.setContentsMargins(4, 4, 4, 4)
        across = 10 if max(map(len, names), default=0) <= 3 else 4
        for place, key in enumerate(keys):
            grid.addWidget(key, *divmod(place, across))
        pad.setFocusProxy(keys[0])
        holder = QWidgetAction(self)
        holder.setDefaultWidget(pad)
        self.addAction(holder)
