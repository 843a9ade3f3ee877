"""A drop-down list of names that stays small and quick however many there are."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QStringListModel, Qt
from PySide6.QtWidgets import QComboBox, QListView


def choice_box(name: str, chosen: Callable[[], object], characters: int = 16) -> QComboBox:
    """`chosen` is called for the user's choices only."""
    box = QComboBox(minimumContentsLength=characters, maxVisibleItems=16)
    box.setAccessibleName(name)
    box.setToolTip(name)
    box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    box.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    box.setModel(QStringListModel(box))
    box.setView(QListView(uniformItemSizes=True))
    box.setStyleSheet("QComboBox { combobox-popup: 0; }")  # The other kind of list measures every item.
    box.activated.connect(lambda _index: chosen())
    return box


def offer(box: QComboBox, names: Sequence[str]) -> None:
    """The choice stays with its name or, where that has gone, in its place."""
    model, listed = box.model(), list(names)
    assert isinstance(model, QStringListModel)
    if listed != model.stringList():
        name, place = box.currentText(), box.currentIndex()
        model.setStringList(listed)
        box.setCurrentIndex(listed.index(name) if name in listed else place if 0 <= place < len(listed) else 0)
