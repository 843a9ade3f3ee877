"""Tab goes through controls as they are laid out. Qt's own order is that in which they were made."""

from collections.abc import Iterator
from itertools import pairwise

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLayout, QSplitter, QWidget


def follow_layout(root: QWidget) -> None:
    for one, following in pairwise(_controls(root)):
        QWidget.setTabOrder(one, following)


def _controls(part: QWidget | QLayout | None) -> Iterator[QWidget]:
    if isinstance(part, QLayout):
        for item in filter(None, map(part.itemAt, range(part.count()))):
            yield from _controls(item.widget() or item.layout())
    elif isinstance(part, QSplitter):
        for index in range(part.count()):
            yield from _controls(part.widget(index))
    elif part is not None and part.focusPolicy() & Qt.FocusPolicy.TabFocus:
        yield part
    elif part is not None:
        yield from _controls(part.layout())
