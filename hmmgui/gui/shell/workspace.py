"""The layout of the panels: the model on the left, the stage on the right."""

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QSplitter, QWidget

from hmmgui.gui.exporting import OnScreen
from hmmgui.gui.pages.trellis.view import TrellisView
from hmmgui.gui.panels.graph.panel import GraphPanel
from hmmgui.gui.panels.tables.panel import TablesPanel
from hmmgui.gui.shell.lesson import LessonBar
from hmmgui.gui.shell.stage import Stage
from hmmgui.gui.shell.status import Status
from hmmgui.gui.state.kept import Kept, scrolled, selected_cell
from hmmgui.gui.state.session import Session
from hmmgui.gui.widgets.controls import card, column
from hmmgui.i18n import _

if TYPE_CHECKING:
    from hmmgui.export.exportable import Tick

_NARROW = 1100


class Workspace(QWidget):
    def __init__(self, session: Session, first_page: str, offer: QWidget) -> None:
        super().__init__()
        self._session = session
        self.graph = GraphPanel(session)
        self.tables = TablesPanel(session)
        self.stage = Stage(session, first_page)
        self.lesson = LessonBar(session, self.stage, self._kept)
        self.status = Status(session)
        self._graph_card, self._tables_card = card(column(self.graph)), card(column(self.tables))
        self._model_side = QSplitter(Qt.Orientation.Vertical, handleWidth=8, childrenCollapsible=False)
        self._model_side.addWidget(self._graph_card)
        self._model_side.addWidget(self._tables_card)
        self._model_side.setSizes([3600, 3400])
        sides = QSplitter(handleWidth=8, childrenCollapsible=False)
        sides.addWidget(self._model_side)
        sides.addWidget(self.stage)
        sides.setSizes([4120, 9300])
        layout = column(offer, self.lesson, sides, self.status, spacing=4)
        layout.setStretchFactor(sides, 1)
        layout.setContentsMargins(8, 8, 8, 3)
        self.setLayout(layout)
        # Fixed, or a long caption would widen the window past the edge of a small screen.
        self.setMinimumSize(900, 500)
        for signal in (session.restyled, session.explained, session.previewed, self.stage.page_changed):
            signal.connect(self._show_what_is_needed)
        session.revealed.connect(self._bring_back_model)
        self._model_side.setHidden(not session.settings.model_panel)

    def resizeEvent(self, event: QResizeEvent) -> None:
        if self._session.settings.presenting:
            QTimer.singleShot(0, self, lambda: self._session.configure(narrow=self.width() < _NARROW))

    def toggle_model(self) -> None:
        self._session.configure(model_panel=not self._session.settings.model_panel)

    def _bring_back_model(self) -> None:
        self._session.configure(model_panel=True)

    def click(self, direction: int) -> None:
        """A clicker has only two keys: they step, and turn a lesson's stops."""
        if self.lesson.index is not None:
            self.lesson.click(direction)
        else:
            self._step(direction)

    def arrow(self, direction: int) -> None:
        """Many clickers send the arrow keys."""
        (self.click if self._session.settings.presenting else self._step)(direction)

    def _step(self, direction: int) -> None:
        if self.stage.page.stepped:
            (self.stage.transport.next if direction > 0 else self.stage.transport.back).click()

    def _kept(self) -> dict[str, Kept]:
        tables, first = self.tables, self.tables.variables.table(0)
        search = first.search
        return {
            "symbol_search": Kept(lambda: search.text() or None, lambda text: search.setText(str(text or ""))),
            **selected_cell("transitions", tables.transitions),
            **selected_cell("emissions", first.view),
            **scrolled("variables", tables.variables),
            **self.graph.canvas.picture.kept(),
        }

    def on_screen(self) -> OnScreen:
        view, page = self.stage.view, self.stage.page
        always = _(page.title), page.observations, self.graph.figures(), self.tables.tables(), self._record()
        view.player.pause()
        if not self.stage.current:
            return OnScreen(*always)
        trace, step = view.trace if isinstance(view, TrellisView) else None, view.player.index
        return OnScreen(
            *always, view.figures(), view.tables(), trace, step, view.player.count * page.stepped, view.lab_result()
        )

    def _record(self) -> Callable[[range | None, "Tick"], bytes]:
        document, now = self._session.document, self.lesson.stops.on_screen()
        own = self._session.settings.updated(self._session.displaced).notation
        title = " · ".join(filter(None, (document.title, _(self.stage.page.title))))

        def record(steps: range | None, tick: "Tick") -> bytes:
            from hmmgui.gui.shell.recording import lesson_page

            if steps is None:
                return lesson_page(document, own, tick)
            stop = replace(now, title=title, step=steps.start, settings={**now.settings, "until": steps.stop})
            return lesson_page(replace(document, lesson=(stop,)), own, tick)

        return record

    def _show_what_is_needed(self) -> None:
        """A presentation leaves out the panels that the step does not use."""
        session = self._session
        presenting = session.settings.presenting
        # The graph shows transitions; the rest can only be read in the tables.
        uses_tables = session.preview is not None or any(
            cell.table != "transition" for cell in session.highlight.parameters
        )
        self._model_side.setVisible(session.settings.model_panel)
        self._tables_card.setVisible(uses_tables or not presenting)
        self.status.setVisible(not presenting)
