"""Actions and menus as data, and the Qt menus that are built from them."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import NamedTuple

from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QMenu, QMenuBar

from hmmgui.gui.widgets.controls import action
from hmmgui.i18n import _


class Action(NamedTuple):
    title: str
    run: Callable[[], object]
    keys: Sequence[str | QKeySequence.StandardKey] = ()
    checked: bool | Callable[[], bool] | None = None  # A function is called when its menu opens.
    enabled: Callable[[], bool] | None = None  # Likewise.


class Menu(NamedTuple):
    title: str
    items: Sequence["Action | Menu | None"] = ()  # None is a separator.
    fill: Callable[[QMenu], object] | None = None  # Adds entries of its own, before the items.
    refill: Callable[[QMenu], object] | None = None  # Replaces its entries, each time it opens.
    listing: Callable[[], Sequence[Action]] | None = None  # The entries of a menu that is refilled as it opens.


def add_menu(parent: QMenu | QMenuBar, declared: Menu) -> QMenu:
    menu = parent.addMenu(declared.title)
    if declared.fill:
        declared.fill(menu)
    if declared.refill:
        menu.aboutToShow.connect(partial(declared.refill, menu))
    if declared.listing:
        menu.aboutToShow.connect(partial(_refill, menu, declared.listing))
    for item in declared.items:
        if item is None:
            menu.addSeparator()
        elif isinstance(item, Menu):
            add_menu(menu, item)
        else:
            _add_action(menu, item)
    return menu


def _add_action(menu: QMenu, declared: Action) -> None:
    checked = declared.checked
    made = action(
        menu, declared.title, declared.run, *declared.keys, checked=checked() if callable(checked) else checked
    )
    if callable(checked):
        menu.aboutToShow.connect(lambda: made.setChecked(checked()))
    if enabled := declared.enabled:
        menu.aboutToShow.connect(lambda: made.setEnabled(enabled()))


def _refill(menu: QMenu, listing: Callable[[], Iterable[Action]]) -> None:
    menu.clear()
    for item in listing():
        _add_action(menu, item)
    if menu.isEmpty():
        menu.addAction(_("None yet")).setEnabled(False)
