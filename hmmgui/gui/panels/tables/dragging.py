"""Changing a value by dragging it."""

from PySide6.QtCore import QPoint

from hmmgui.errors import InputError
from hmmgui.gui.state.session import Session
from hmmgui.gui.widgets.notches import moved_by_notches
from hmmgui.i18n import _
from hmmgui.scenario import Cell

_DEAD_ZONE = 8  # Pixels: an unsteady click changes nothing.
_PIXELS_A_NOTCH = 2


class ValueDrag:
    """Right or up is more."""

    def __init__(self, session: Session, cell: Cell, origin: QPoint) -> None:
        self._session, self._cell, self._origin = session, cell, origin
        self._before = self._latest = session.scenario
        self.started = False

    def move(self, position: QPoint) -> None:
        offset = position - self._origin
        self.started = self.started or offset.manhattanLength() >= _DEAD_ZONE
        if self.started:
            self._set(int((offset.x() - offset.y()) / _PIXELS_A_NOTCH))

    def cancel(self) -> None:
        self._set(0)

    def _set(self, notches: int) -> None:
        if self._session.scenario is not self._latest:  # Undo, or a job's result, came in between.
            return
        try:
            after = moved_by_notches(self._before, self._cell, notches)
        except InputError as error:
            self._session.complain(str(error))
            return
        self._session.edit(_("Drag a value"), lambda _now: after, gesture=self)
        self._latest = self._session.scenario
