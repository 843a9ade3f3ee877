"""The undo history. It holds one whole snapshot, and patches that lead to the others."""

from collections.abc import Callable
from dataclasses import dataclass

from PySide6.QtCore import QObject, QSignalBlocker
from PySide6.QtGui import QUndoCommand, QUndoStack

from hmmgui.gui.state.patches import Patch, difference
from hmmgui.gui.state.snapshot import Snapshot
from hmmgui.i18n import label_retranslated

MOST_BYTES = 256_000_000


@dataclass
class _Edit:
    """An edit lies between two snapshots: the one that the previous edit made, and its own.

    It began from a third, `before`, since choosing a sequence or a stop changes the snapshot without an edit.
    The patches start from whichever of the two is nearer to the present.
    """

    label: str
    gesture: object
    to_before: Patch
    from_before: Patch

    @property
    def size(self) -> int:
        return self.to_before.size + self.from_before.size

    def follow(self, near: Snapshot) -> tuple[Snapshot, Snapshot]:
        """`before`, and the snapshot on the edit's far side."""
        before = self.to_before.apply(near)
        return before, self.from_before.apply(before)

    def point(self, near: Snapshot, before: Snapshot, far: Snapshot) -> None:
        self.to_before, self.from_before = difference(near, before), difference(before, far)


class UndoHistory(QUndoStack):
    """Qt's stack supplies the menu's actions and the saved mark; its commands only move through `_edits`."""

    def __init__(self, restore: Callable[[Snapshot], None], parent: QObject) -> None:
        super().__init__(parent)
        self._restore = restore
        self._edits: list[_Edit] = []
        self._done = 0
        self._present: Snapshot | None = None  # As the last edit that is done left it.

    @property
    def size(self) -> int:
        """In bytes."""
        return sum(edit.size for edit in self._edits)

    def clear(self) -> None:
        self._edits, self._done, self._present = [], 0, None
        super().clear()

    def record(self, label: str, before: Snapshot, after: Snapshot, gesture: object = None) -> None:
        """Do an edit. It merges with the last one if they have the same gesture, and no save came between."""
        previous, self._present = self._present or before, after
        last = self._edits[-1] if self._edits and self._done == len(self._edits) else None
        if last and gesture is not None and last.gesture == gesture and not self.isClean():
            last.to_before = difference(after, last.to_before.apply(previous))
            self._restore(after)
            self.indexChanged.emit(self.index())
            return
        edit = _Edit(label, gesture, difference(after, before), difference(before, previous))
        del self._edits[self._done :]
        if self.size + edit.size > MOST_BYTES:
            self._forget_oldest(MOST_BYTES * 3 // 4 - edit.size)  # With room to spare, so that this is seldom needed.
        self._edits.append(edit)
        self._done = len(self._edits)
        self.push(_Command(label, self._move, lambda: self._restore(after)))

    def retranslate(self) -> None:
        for index, edit in enumerate(self._edits):
            edit.label = label_retranslated(edit.label)
            self.command(index).setText(edit.label)

    def _move(self, forwards: bool) -> None:
        assert self._present is not None
        self._done += 1 if forwards else -1
        edit, near = self._edits[self._done - forwards], self._present
        before, self._present = edit.follow(near)
        edit.point(self._present, before, near)
        self._restore(self._present if forwards else before)

    def _forget_oldest(self, room: int) -> None:
        """Qt cannot remove a command, so its stack is built anew."""
        size, forgotten = self.size, 0
        while self._edits and size > room:
            size -= self._edits.pop(0).size
            forgotten += 1
        saved_at = self.cleanIndex() - forgotten
        with QSignalBlocker(self):
            super().clear()
            if saved_at != 0:
                self.resetClean()
            for count, edit in enumerate(self._edits, 1):
                self.push(_Command(edit.label, self._move, lambda: None))
                if count == saved_at:
                    self.setClean()


class _Command(QUndoCommand):
    def __init__(self, label: str, move: Callable[[bool], None], on_push: Callable[[], None]) -> None:
        super().__init__(label)
        self._move = move
        self._on_push: Callable[[], None] | None = on_push

    def redo(self) -> None:
        on_push, self._on_push = self._on_push, None
        if on_push:
            on_push()
        else:
            self._move(True)

    def undo(self) -> None:
        self._move(False)
