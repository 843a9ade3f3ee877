"""The densities beside a variable's table. Dragging a curve moves or stretches it."""

import math
from dataclasses import dataclass

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QKeyEvent, QMouseEvent

from hmmgui.errors import InputError
from hmmgui.figures.densities import Densities, Handle
from hmmgui.figures.drawing import Drawing
from hmmgui.gui.state.session import Session
from hmmgui.gui.widgets.canvas import Canvas
from hmmgui.gui.widgets.controls import plain_tip
from hmmgui.i18n import _
from hmmgui.scenario import Part, Scenario
from hmmgui.scenario.edits.placing import place
from hmmgui.scenario.labels import variable_name

_DEAD_ZONE = 3  # Pixels: an unsteady click changes nothing.


@dataclass(eq=False)
class _Drag:
    densities: Densities  # As they were when it began.
    handle: Handle
    origin: float
    before: Scenario
    latest: Scenario


class Curves(Canvas):
    def __init__(self, session: Session, number: int) -> None:
        super().__init__(self._picture, _("Densities"))
        self._session, self._number = session, number
        self.index = 0  # Among the columns of a multivariate variable.
        self.densities: Densities | None = None
        self._drag: _Drag | None = None
        self.setMinimumSize(0, 0)
        self.setMouseTracking(True)
        self.setToolTip(plain_tip(_("Drag a curve by its dot to move it, or by a ring to change its spread.")))

    def _picture(self, width: int, height: int) -> Drawing | None:
        session, scenario = self._session, self._session.shown
        part = scenario.parts[self._number]
        lit = {
            cell.row
            for cell in session.highlight.parameters
            if cell.table == "emission" and cell.column in part.columns
        }
        span = self._drag.densities.span if self._drag else None
        try:
            self.densities = Densities(scenario, part, self.index, (width, height), lit, span)
        except InputError:  # The table's heading says why.
            self.densities = None
            return None
        name = f"{self.index + 1}  {variable_name(scenario, part.observed.start + self.index)}"
        observed = self._observed(part) if lit else math.nan
        return self.densities.drawing(session.palette, observed, name * (part.form.width > 1), not session.preview)

    def _observed(self, part: Part) -> float:
        step = self._session.step
        series, time = (step.series, step.marks.time_used) if step else (None, None)
        if series is None or time is None or not 0 <= time < len(series):
            return math.nan
        return float(series.observations[time : time + 1].ravel()[part.observed.start + self.index])

    def _handle_at(self, event: QMouseEvent) -> Handle | None:
        if self.drawing is None or self.densities is None or self._session.preview:
            return None
        return self.densities.handle_at((event.position().x(), event.position().y()))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and (handle := self._handle_at(event)) and self.densities:
            scenario = self._session.scenario
            self._drag = _Drag(self.densities, handle, event.position().x(), scenario, scenario)
            self.grabKeyboard()  # For Escape, without taking the focus.

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._drag:
            self._move(self._drag, event.position().x() - self._drag.origin)
        elif handle := self._handle_at(event):
            self.setCursor(Qt.CursorShape.SizeHorCursor if handle.side else Qt.CursorShape.OpenHandCursor)
        else:
            self.unsetCursor()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._end_drag()

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and event.key() == Qt.Key.Key_Escape and self._drag:
            event.accept()
            if event.type() == QEvent.Type.KeyPress:
                self._move(self._drag, 0)
                self._end_drag()
            return True
        if event.type() in (QEvent.Type.Hide, QEvent.Type.WindowDeactivate):
            self._end_drag()
        return super().event(event)

    def _end_drag(self) -> None:
        self._drag = None
        self.releaseKeyboard()
        self.redraw()

    def _move(self, drag: _Drag, pixels: float) -> None:
        session, after = self._session, drag.before
        if session.scenario is not drag.latest:  # Undo, or a job's result, came in between.
            return
        if abs(pixels) >= _DEAD_ZONE:
            target = drag.densities.dragged(drag.handle, pixels)
            try:
                after = place(drag.before, drag.before.parts[self._number], drag.handle.state, self.index, *target)
            except InputError as error:
                session.complain(str(error))
                return
        session.edit(_("Drag a curve"), lambda _now: after, gesture=drag)
        drag.latest = session.scenario
