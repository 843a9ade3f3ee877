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
        for member in _members(part):
            yield from _controls(member)
    elif isinstance(part, QSplitter):
        for index in range(part.count()):
            yield from _controls(part.widget(index))
    elif part is not None and part.focusPolicy() & Qt.FocusPolicy.TabFocus:
        yield part
    elif part is not None:
        yield from _controls(part.layout())


def _members(layout: QLayout) -> list[QWidget | QLayout]:
    """Not by `itemAt`: PySide keeps an item's wrapper after Qt has freed it, and hands it out for other objects."""
    owner = layout.parentWidget()
    nearby = [*layout.children(), *(owner.children() if owner else ())]
    places = {layout.indexOf(each): each for each in nearby if isinstance(each, QWidget | QLayout)}
    return [places[place] for place in sorted(places) if place >= 0]
