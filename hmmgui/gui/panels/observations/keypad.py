"""Symbols to click, each appended to the sequence. It stays open for the next."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from itertools import product

from PySide6.QtWidgets import QGridLayout, QMenu, QWidget, QWidgetAction

from hmmgui.core import MISSING
from hmmgui.gui.state.session import Session
from hmmgui.gui.widgets.controls import button
from hmmgui.i18n import _
from hmmgui.scenario import Scenario
from hmmgui.text.names import visible

_MOST_KEYS = 60


def has_keypad(scenario: Scenario) -> bool:
    """There is a key for each combination of symbols, so every variable must have symbols, and few."""
    return 0 < math.prod(len(each.names) if each else 0 for each in scenario.alphabets) <= _MOST_KEYS


class Keypad(QMenu):
    def __init__(self, session: Session, append: Callable[[Sequence[int] | None], None], parent: QWidget) -> None:
        super().__init__(parent)
        self._session, self._append = session, append
        self.aboutToShow.connect(self._fill)

    def _fill(self) -> None:
        self.clear()
        symbols = [alphabet.names for alphabet in self._session.scenario.alphabets if alphabet]
        names = [", ".join(step) for step in product(*symbols)]
        longest = 18 if len(symbols) == 1 else 28
        keys = [
            button(visible(name, longest), partial(self._append, codes), name if len(name) > longest else "")
            for codes, name in zip(product(*(range(len(each)) for each in symbols)), names, strict=True)
        ]
        keys.append(button("?", partial(self._append, [MISSING] * len(symbols)), _("A missing observation")))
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
