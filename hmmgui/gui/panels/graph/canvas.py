"""The widget that shows the graph, and hands the mouse and the keys to whatever they mean there."""

from PySide6.QtCore import QEvent, QPoint, QPointF, Qt
from PySide6.QtGui import QContextMenuEvent, QFocusEvent, QHelpEvent, QKeyEvent, QMouseEvent, QResizeEvent, QWheelEvent
from PySide6.QtWidgets import QApplication, QToolTip

from hmmgui.figures.drawing import Box, Drawing
from hmmgui.figures.graph.marks import Arrow, State, Symbol, WrongSum
from hmmgui.figures.graph.wording import cell_tip
from hmmgui.gui.panels.graph import hints
from hmmgui.gui.panels.graph.commands import Commands
from hmmgui.gui.panels.graph.drags import RIM, Band, Carry, Drag, Link, Pan, Scrub
from hmmgui.gui.panels.graph.keys import ZOOM, Keys
from hmmgui.gui.panels.graph.menus import ContextMenu
from hmmgui.gui.panels.graph.picture import Picture
from hmmgui.gui.state.session import Session
from hmmgui.gui.widgets.canvas import Canvas
from hmmgui.gui.widgets.controls import plain_tip
from hmmgui.i18n import _
from hmmgui.scenario import Cell

Button, Cursor, Modifier = Qt.MouseButton, Qt.CursorShape, Qt.KeyboardModifier
_ADDING = Modifier.ShiftModifier | Modifier.ControlModifier
_NOTCH = 120


class GraphCanvas(Canvas):
    def __init__(self, session: Session) -> None:
        super().__init__(self._make_drawing, _("State graph"))
        self._session = session
        self.picture = Picture(session, self)
        self.commands = Commands(session, self.picture, self)
        self._keys = Keys(session, self.picture, self.commands)
        self._drag: Drag | None = None
        self._dragged = False
        self._wheel: tuple[Scrub, float] | None = None  # A run of notches on one label, and how many so far.
        self._zoomed_at: complex | None = None
        self._hovered: int | None = None
        self._pointing = False
        self._tabbed_to = False
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.picture.outdated.connect(self.redraw)
        for signal in (session.changed, session.previewed):
            signal.connect(self._give_up_gestures)
        session.opened.connect(self._offer_to_begin)

    def _make_drawing(self, width: int, height: int) -> Drawing:
        picture, palette = self.picture, self._session.palette
        picture.resize(width, height)
        drawing = picture.drawing()
        if not picture.unrolled:
            if self._session.preview is None:
                drawing.shapes[:0] = hints.how_to_go_on(picture.geometry, palette)
            if drag := self._keys.link or (self._drag if self._dragged else None):
                drawing.shapes += drag.shapes(palette)
            elif self._hovered is not None and self._hovered < picture.geometry.n:
                drawing.shapes[:0] = hints.rim_handles(picture.geometry, self._hovered, palette)
        if self._tabbed_to:
            drawing.shapes.append(Box(1, 1, width - 2, height - 2, 6, stroke=palette.line))
        self._describe()
        return drawing

    def _describe(self) -> None:
        """For screen readers."""
        scenario, cell = self._session.shown, self.picture.chosen
        names = [scenario.states[state] for state in sorted(self.picture.selected)[:10]]
        self.setAccessibleDescription(cell_tip(scenario, None, cell) if cell else ", ".join(names))

    def _offer_to_begin(self) -> None:
        if not self._session.scenario.states:
            self._session.configure(graph="states")
            self.setFocus()

    def _give_up_gestures(self) -> None:
        """The document has changed under them, by Undo for one."""
        if not self.commands.in_gesture:
            self._keys.end_link()
            self._keys.end_run()
            self._end_wheel()
            self._end_drag()

    def _under(self, position: QPointF) -> tuple[object, bool]:
        """The target there, and whether it is a state caught by its rim."""
        if self.picture.unrolled:
            return None, False
        target, geometry, at = self.target_at(position), self.picture.geometry, _complex(position)
        node = geometry.node_at(at, min(RIM, geometry.radius / 2))
        if node is None or node == geometry.n or not isinstance(target, State | Arrow | None):
            return target, False
        return State(node), abs(at - geometry.centres[node]) > 0.86 * geometry.radius_of(node)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.commands.editor.finish()
        self._end_wheel()
        self._end_drag()
        self._keys.end_run()
        if self._keys.link is not None:
            self._keys.link.move(_complex(event.position()))
            self._keys.end_link(drop=event.button() == Button.LeftButton)
        elif event.button() == Button.MiddleButton and not self.picture.unrolled:
            self._drag = Pan(self.picture, self.commands, _complex(event.position()))
        elif event.button() == Button.LeftButton and not self.picture.unrolled:
            self._drag = self._pressed(event.position(), bool(event.modifiers() & _ADDING))

    def _pressed(self, position: QPointF, adding: bool) -> Drag | None:
        picture, (target, on_rim) = self.picture, self._under(position)
        parts = picture, self.commands, _complex(position)
        match target:
            case State(state) if adding:
                picture.select(picture.selected ^ {state})
            case State(state):
                picture.select(picture.selected if state in picture.selected and not on_rim else [state], state)
                return None if self._session.preview else (Link if on_rim else Carry)(*parts, state)
            case Cell():
                picture.choose(target)
                return Scrub(*parts, target, self._session.scenario) if self.commands.may_edit() else None
            case Arrow(cell):
                picture.choose(cell)
            case WrongSum():
                self.commands.normalise(target)
            case _:
                picture.select(picture.selected if adding else ())
                return Pan(*parts) if picture.zoomed and not adding else Band(*parts, picture.selected)
        return None

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        at = _complex(event.position())
        if self._drag is not None:
            self._dragged |= abs(at - self._drag.start) >= QApplication.startDragDistance() / 2
            if self._dragged:
                self._drag.move(at)
                self.redraw()
        elif self._keys.link is not None:
            self._keys.link.move(at)
            self.redraw()
        elif self._wheel is None or abs(at - self._wheel[0].start) > RIM:
            self._end_wheel()
            self._hover(*self._under(event.position()))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        drag, self._drag = self._drag, None
        if drag is not None:
            if self._dragged or abs(_complex(event.position()) - drag.start) >= QApplication.startDragDistance():
                drag.move(_complex(event.position()))
                drag.drop()
            else:
                drag.click()
            self._drag = drag
            self._end_drag()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if event.button() != Button.LeftButton or event.modifiers() & _ADDING or self.picture.unrolled:
            self.mousePressEvent(event)
            return
        self.commands.editor.finish()
        self._end_drag()
        match self._under(event.position())[0]:
            case State(state):
                self.commands.rename_state(state)
            case Symbol(symbol):
                self.commands.rename_symbol(symbol)
            case Arrow(cell) | (Cell() as cell):
                self.commands.type_value(cell)
            case None:
                self.commands.add_state(_complex(event.position()))

    def _may_zoom(self) -> bool:
        return not self.picture.unrolled and self._drag is None and self._keys.link is None

    def pinch(self, factor: float, position: QPointF) -> None:
        if self._may_zoom():
            self.commands.editor.finish()
            self._end_wheel()
            self._zoomed_at = _complex(position)
            self.picture.zoom(factor, self._zoomed_at)

    def wheelEvent(self, event: QWheelEvent) -> None:
        # A trackpad reports phases or parts of a notch. It is easily brushed, so it never changes a value.
        if event.phase() != Qt.ScrollPhase.NoScrollPhase or event.angleDelta().y() % _NOTCH:
            self.pinch(ZOOM ** (event.angleDelta().y() / _NOTCH), event.position())
            return
        if not self._may_zoom():
            return
        self.commands.editor.finish()
        at, notches = _complex(event.position()), event.angleDelta().y() / _NOTCH
        if self._wheel is not None and abs(at - self._wheel[0].start) > RIM:
            self._end_wheel()
        # Zooming slides labels under a resting pointer, and must not turn into an edit.
        target = (
            self.target_at(event.position()) if self._zoomed_at is None or abs(at - self._zoomed_at) > RIM else None
        )
        if self._wheel is None and isinstance(target, Cell) and not event.modifiers() & Modifier.ControlModifier:
            if not self.commands.may_edit():
                return
            self._wheel = Scrub(self.picture, self.commands, at, target, self._session.scenario), 0
        if self._wheel is None:
            self._zoomed_at = at
            self.picture.zoom(ZOOM**notches, at)
            return
        scrub, turned = self._wheel[0], self._wheel[0].within_reach(self._wheel[1] + notches)
        scrub.turn_to(turned)
        self._wheel = scrub, turned

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        if self.picture.unrolled:
            return
        self.commands.editor.finish()
        picture, target, at, place = self.picture, None, None, event.globalPos()
        if event.reason() == QContextMenuEvent.Reason.Mouse:
            target, at = self._under(QPointF(event.pos()))[0], _complex(QPointF(event.pos()))
            match target:
                case State(state):
                    picture.select(picture.selected if state in picture.selected else [state], state)
                case Arrow(cell) | (Cell() as cell):
                    picture.choose(cell)
                case _:
                    picture.select(())
        elif picture.current is not None:
            centre = picture.geometry.centres[picture.current]
            place = self.mapToGlobal(QPoint(round(centre.real), round(centre.imag)))
        menu = ContextMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        menu.fill(self._session, picture, self.commands, self._keys, target, at)
        menu.popup(place)

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ShortcutOverride and isinstance(event, QKeyEvent) and self._keys.act_for(event):
            event.accept()
            return True
        if event.type() == QEvent.Type.ToolTip and isinstance(event, QHelpEvent) and self.drawing:
            shape, target = self.drawing.hit((event.x(), event.y())), self._under(QPointF(event.pos()))[0]
            lines = [shape.tip if shape else "", "" if self._session.preview else hints.how_to_work(target)]
            QToolTip.showText(event.globalPos(), plain_tip("\n".join(filter(None, lines))), self)
            return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape and self._drag is not None:
            self._end_drag()
        elif self._drag is None and (act := self._keys.act_for(event)):
            self._end_wheel()
            if not event.modifiers() & Modifier.ControlModifier or event.key() == Qt.Key.Key_A:
                self._keys.end_run()
            act()
        else:
            super().keyPressEvent(event)

    def focusInEvent(self, event: QFocusEvent) -> None:
        self._tabbed_to = event.reason() in (Qt.FocusReason.TabFocusReason, Qt.FocusReason.BacktabFocusReason)
        self.redraw()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self._tabbed_to = False
        self._keys.end_link()
        self.redraw()

    def leaveEvent(self, event: QEvent) -> None:
        self._end_wheel()
        self._hover(None, False)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.picture.resize(self.width(), self.height())

    def _hover(self, target: object, on_rim: bool) -> None:
        state = target.index if isinstance(target, State) and self._session.preview is None else None
        if state != self._hovered:
            self._hovered = state
            self.redraw()
        cell = target if isinstance(target, Cell) else None
        if cell is not None or self._pointing:
            self._session.point_at(cell)
        self._pointing = cell is not None
        if state is not None:
            self.setCursor(Cursor.CrossCursor if on_rim else Cursor.OpenHandCursor)
        else:
            self.setCursor(
                Cursor.PointingHandCursor if isinstance(target, Cell | Arrow | WrongSum) else Cursor.ArrowCursor
            )

    def _end_drag(self) -> None:
        drag, self._drag, self._dragged = self._drag, None, False
        if drag is not None:
            drag.end()
            self.redraw()

    def _end_wheel(self) -> None:
        wheel, self._wheel = self._wheel, None
        if wheel is not None:
            wheel[0].end()


def _complex(position: QPointF) -> complex:
    return complex(position.x(), position.y())
