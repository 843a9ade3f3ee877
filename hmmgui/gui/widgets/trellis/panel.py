"""The trellis with its scroll bar, overview and zoom buttons, for any view to use."""

from dataclasses import replace

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QScrollBar, QStackedLayout, QWidget

from hmmgui.figures.trellis import Scene, Viewport
from hmmgui.gui.state.session import Session
from hmmgui.gui.widgets.controls import button, column, row
from hmmgui.gui.widgets.key_names import native_keys
from hmmgui.gui.widgets.trellis.canvas import Overview, TrellisCanvas
from hmmgui.i18n import _


class TrellisPanel(QWidget):
    """`tools` is the row beneath the trellis, where a view may add controls of its own.

    For a long sequence, call `solution.cached(figures.trellis.summary.Summary)` on the worker before showing it.
    """

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.canvas = TrellisCanvas(session)
        self._canvas_size = self.canvas.size()
        self.overview = Overview(session, self.canvas)
        self.rows = QScrollBar(Qt.Orientation.Vertical)
        self.rows.setAccessibleName(_("States in view"))
        self.zoom_out = button(
            "−", lambda: self.canvas.zoom(-1), native_keys(_("Zoom out, to a heat map (Ctrl+wheel)")), "quiet"
        )
        self.zoom_in = button("+", lambda: self.canvas.zoom(1), native_keys(_("Zoom in (Ctrl+wheel)")), "quiet")
        self.zoom_out.setAccessibleName(_("Zoom out"))
        self.zoom_in.setAccessibleName(_("Zoom in"))
        tip = _("Every time and every state at once. Click again for the numbers.")
        self.show_all = button(_("Show all"), lambda: self.canvas.show_all(self.show_all.isChecked()), tip, "quiet")
        self.show_all.setCheckable(True)
        self.tools = row(self.overview, self.zoom_out, self.zoom_in, self.show_all, spacing=4)
        self.tools.insertStretch(0, 0)
        self.tools.setStretchFactor(self.overview, 1)
        self._picture = QWidget()
        self._picture.setLayout(row(self.canvas, self.rows, spacing=0))
        self._stack = QStackedLayout()
        layout = column(self._stack, self.tools, spacing=0)
        layout.setStretch(0, 1)
        self.setLayout(layout)
        self._stack.addWidget(self._picture)  # Only now: with no parent it would open as a window.
        self.rows.valueChanged.connect(lambda top: self.canvas.look(replace(self.canvas.viewport, top=top)))
        self.canvas.moved.connect(self._follow_canvas)
        session.restyled.connect(self._show_position)
        self._show_position()

    def show_scene(self, scene: Scene | None, *, follow: bool = True) -> None:
        """With `follow`, scrolls as far as it takes to show what the scene's marks touch."""
        self.canvas.show_scene(scene, follow=follow)

    def cover(self, widget: QWidget | None) -> None:
        """Put another widget, such as a table, in the trellis's place; None brings the trellis back."""
        if widget is not None and self._stack.indexOf(widget) < 0:
            self._stack.addWidget(widget)
        self._stack.setCurrentWidget(widget or self._picture)
        self._show_position()

    def _follow_canvas(self) -> None:
        """A resize comes while Qt is placing the widgets, and one that was shown just then would be given no place."""
        resized, self._canvas_size = self.canvas.size() != self._canvas_size, self.canvas.size()
        if resized:
            QTimer.singleShot(0, self, self._show_position)
        else:
            self._show_position()

    def _show_position(self) -> None:
        layout = self.canvas.arrangement() if self._stack.currentWidget() is self._picture else None
        self.overview.setVisible(layout is not None and len(layout.times) < len(layout.span))
        self.zoom_in.setEnabled(layout is not None and (layout.mode != "numbers" or len(layout.times) > 2))
        self.zoom_out.setEnabled(layout is not None and (layout.mode != "heat" or len(layout.times) < len(layout.span)))
        tools = not self._session.settings.presenting
        self.zoom_in.setVisible(tools)
        self.zoom_out.setVisible(tools)
        self.show_all.setVisible(tools and layout is not None and not layout.through(Viewport()).complete)
        self.show_all.setChecked(layout is not None and layout.complete)
        hidden = layout.board.solution.n_states - len(layout.states) if layout else 0
        self.rows.setVisible(hidden > 0)
        if layout and hidden:
            self.rows.blockSignals(True)
            self.rows.setRange(0, hidden)
            self.rows.setPageStep(len(layout.states))
            self.rows.setValue(layout.states.start)
            self.rows.blockSignals(False)
