"""A trellis that scrolls and zooms, and the strip that gives its overview."""

import math
from collections.abc import Callable
from dataclasses import replace
from weakref import ref

from PySide6.QtCore import QPointF, Qt, QTimer, Signal
from PySide6.QtGui import QMouseEvent, QResizeEvent, QWheelEvent

from hmmgui.figures.drawing import Drawing
from hmmgui.figures.trellis import Layout, Scene, Viewport, draw
from hmmgui.figures.trellis.heat import overview_drawing, overview_pixels
from hmmgui.figures.trellis.summary import Pixels
from hmmgui.gui.state.kept import Kept, Value, integers, packed
from hmmgui.gui.state.session import Session
from hmmgui.gui.widgets.canvas import Canvas
from hmmgui.i18n import _
from hmmgui.steps.formula.tree import Place

_NOTCH = 120
_ZOOM = 1.6
_DRAG_AFTER = 5
_SETTLE_MILLISECONDS = 120


class TrellisCanvas(Canvas):
    """`clicked` gives a Place, in the heat map too. The wheel and a drag scroll; Ctrl and the wheel zoom."""

    moved = Signal()  # The scene or the part of it in view.

    def __init__(self, session: Session) -> None:
        super().__init__(self._picture, _("Trellis"))
        self._session = session
        self.scene: Scene | None = None
        self.viewport = Viewport()
        self._following = True
        self._summing_up = False  # This step shows the whole, and the next one goes back to the viewport.
        self._pressed: tuple[QPointF, Viewport] | None = None
        self._dragged = False
        self._wheel = 0.0
        self._pinched = 0.0  # In notches, not yet applied.
        session.place_pointed.connect(self._point_at)

    def show_scene(self, scene: Scene | None, *, follow: bool = True) -> None:
        count, before = self.viewport.count, self.scene.board.solution.length if self.scene else None
        if (
            scene
            and count
            and before not in (None, scene.board.solution.length)
            and count > scene.board.solution.length
        ):
            self.viewport = replace(self.viewport, count=None)  # A shorter sequence fits without that zoom.
        self.scene, self._following = scene, follow
        self._summing_up = bool(scene and scene.marks.whole)
        self._settle()

    def arrangement(self) -> Layout | None:
        if self.scene is None:
            return None
        # Large type gives way, down to the usual size, where that brings the whole trellis into view.
        scale = self._session.settings.text_scale
        sizes = dict.fromkeys((scale, (scale + 1) / 2, 1.0))
        layouts = [Layout(self.scene.board, self.viewport, self.width(), self.height(), size) for size in sizes]
        layout = next((each for each in layouts if each.complete), layouts[0])
        return layout.whole() if self._summing_up and not layout.complete else layout

    def look(self, viewport: Viewport) -> None:
        self.viewport, self._following, self._summing_up = viewport, False, False
        self._settle()

    @property
    def following(self) -> bool:
        """Whether it scrolls with the step."""
        return self._following

    def kept(self) -> Kept:
        """On a smaller screen, a view that followed the step still has it in sight."""

        def get() -> Value | None:
            layout, view = self.arrangement(), self.viewport
            if layout is None or not self.isVisible() or (layout.complete and view.count is None):
                return None
            return packed(view.first, view.count or 0, view.top, self._following)

        def put(value: Value | None) -> None:
            first, count, top, following = integers(value, 4) or (Viewport.first, 0, 0, True)
            self.viewport, self._following = Viewport(first, max(count, 0) or None, top), bool(following)
            self._summing_up &= self._following
            if value is not None:
                self._settle()

        return Kept(get, put, late=True)

    def show_all(self, everything: bool) -> None:
        """Or else back to the numbers, at the current step."""
        if layout := self.arrangement():
            self.viewport = layout.whole().viewport if everything else Viewport()
            self._following, self._summing_up = True, False
            self._settle()

    def zoom(self, notches: int, x: float | None = None) -> None:
        """Inwards for a positive number; about x, or else about the current step if that is in view."""
        if self.scene is None or (layout := self.arrangement()) is None:
            return
        time = self.scene.marks.time
        on_step = x is None and time is not None and time in layout.times
        if x is None:
            x = layout.x(time) if on_step and time is not None else layout.left + layout.across / 2
        self.viewport, self._following, self._summing_up = layout.zoomed(_ZOOM**-notches, x), on_step, False
        self._settle()

    def pinch(self, factor: float, position: QPointF) -> None:
        self._pinched += math.log(factor, _ZOOM)
        if notches := int(self._pinched):
            self._pinched -= notches
            self.zoom(notches, position.x())

    def target_at(self, position: QPointF) -> object:
        layout = self.arrangement()
        if layout and layout.mode != "numbers" and (place := layout.place_at((position.x(), position.y()))):
            return place
        return super().target_at(position)

    def _settle(self) -> None:
        if self.scene and not self._summing_up and (layout := self.arrangement()):
            self.viewport = layout.following(self.scene) if self._following else layout.viewport
        self.redraw()
        self.moved.emit()

    def _picture(self, _width: int, _height: int) -> Drawing | None:
        layout = self.arrangement()
        return draw(self.scene, layout, self._session.palette) if self.scene and layout else None

    def _point_at(self, place: Place | None) -> None:
        if self.scene and place != self.scene.pointed:
            self.scene = replace(self.scene, pointed=place)
            self.redraw()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._settle()

    def wheelEvent(self, event: QWheelEvent) -> None:
        if (layout := self.arrangement()) is None:
            return
        delta, keys = event.angleDelta(), event.modifiers()
        sideways = abs(delta.x()) > abs(delta.y())
        self._wheel += (delta.x() if sideways else delta.y()) / _NOTCH
        hidden_rows = len(layout.states) < layout.board.solution.n_states
        zooms = bool(keys & Qt.KeyboardModifier.ControlModifier)
        vertical = hidden_rows and not sideways and not keys & Qt.KeyboardModifier.ShiftModifier
        each = 1 if zooms else 3 if vertical else max(1, len(layout.times) // 8)
        if not (steps := int(self._wheel * each)):
            return
        self._wheel -= steps / each
        if zooms:
            self.zoom(steps, event.position().x())
        elif vertical:
            self.look(replace(layout.viewport, top=layout.viewport.top - steps))
        else:
            self.look(replace(layout.viewport, first=layout.viewport.first - steps))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and (layout := self.arrangement()):
            self._pressed, self._dragged = (event.position(), layout.viewport), False

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._pressed and (layout := self.arrangement()):
            way, before = event.position() - self._pressed[0], self._pressed[1]
            self._dragged |= way.manhattanLength() > _DRAG_AFTER
            if self._dragged:
                first, top = (
                    before.first - round(way.x() / layout.pitch),
                    before.top - round(way.y() / layout.row_pitch),
                )
                self.look(Viewport(first, before.count, before.top if layout.mode == "heat" else top))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        pressed, self._pressed = self._pressed, None
        if pressed and not self._dragged and (target := self.target_at(pressed[0])) is not None:
            self.clicked.emit(target)


class Overview(Canvas):
    def __init__(self, session: Session, trellis: TrellisCanvas) -> None:
        super().__init__(self._picture, _("Overview"))
        self._session, self._trellis = session, trellis
        self._pixels: Pixels | None = None
        self._shape: tuple[object, ...] = ()
        self._solution: Callable[[], object] = lambda: None
        # While a parameter is dragged the old pixels serve, which saves three passes a frame.
        self._settling = QTimer(self, singleShot=True, interval=_SETTLE_MILLISECONDS)
        self._settling.timeout.connect(self._renew)
        self.setToolTip(_("The whole sequence. Click or drag to move along it."))
        self.setMinimumSize(60, 20)
        self.setMaximumHeight(22)
        trellis.moved.connect(self.redraw)

    def _picture(self, width: int, height: int) -> Drawing | None:
        scene, layout, palette = self._trellis.scene, self._trellis.arrangement(), self._session.palette
        if scene is None or layout is None:
            return None
        solution = scene.board.solution
        before, shape = self._solution(), (solution.length, solution.n_states, width, palette)
        if self._pixels is None or self._shape != shape:
            self._pixels, self._shape = overview_pixels(scene, width, palette), shape
        elif before is not solution:
            self._settling.start()
        self._solution = ref(solution)
        return overview_drawing(scene, layout.times, self._pixels, width, height, palette)

    def _renew(self) -> None:
        self._pixels = None
        self.redraw()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if layout := self._trellis.arrangement():
            time = (event.position().x() - 2) / (self.width() - 4) * layout.span.stop
            self._trellis.look(replace(layout.viewport, first=round(time - len(layout.times) / 2)))
