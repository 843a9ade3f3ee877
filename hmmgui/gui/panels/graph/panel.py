"""The card with the model's graph."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QMenu, QWidget

from hmmgui.figures.drawing import Drawing
from hmmgui.figures.graph import graph_drawing
from hmmgui.figures.palette import Palette
from hmmgui.gui.panels.graph.canvas import GraphCanvas
from hmmgui.gui.panels.graph.menus import fill_layout_menu
from hmmgui.gui.state.session import Session
from hmmgui.gui.widgets.controls import action, button, column, label, row
from hmmgui.gui.widgets.folding import FoldingButtons
from hmmgui.i18n import N_, _

_MODES = {
    "states": N_("States"),
    "emissions": N_("States and emissions"),
    "unrolled": N_("Unrolled as a Bayesian network"),
}
_FIGURE_SIZE = (560, 440)


class GraphPanel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.canvas = GraphCanvas(session)
        layouts, modes = QMenu(self), QMenu(self)
        fill_layout_menu(layouts, self.canvas.commands)
        self._modes = {
            mode: action(modes, _(text), partial(self._show, mode), checked=False) for mode, text in _MODES.items()
        }
        self.add_button = button(
            _("+ State"), self.canvas.commands.add_state, _("Or double-click empty space"), "quiet"
        )
        self.mode_button = button(
            _("Show") + " ▾", modes, _("States, emissions, or the model unrolled in time"), "quiet"
        )
        self.layout_button = button(_("Layout") + " ▾", layouts, _("Arrange the states automatically"), "quiet")
        self.fit_button = button(_("Fit view"), self.canvas.picture.fit, _("Bring every state into view"), "quiet")
        buttons = FoldingButtons(self.add_button, self.mode_button, self.layout_button, self.fit_button, spacing=0)
        self.setLayout(column(row(label(_("Model"), "heading"), None, buttons, spacing=0), self.canvas, spacing=0))
        self.setTabOrder(self.fit_button, self.canvas)
        for signal in (session.restyled, session.changed):
            signal.connect(self._refresh)
        self._refresh()

    def figures(self) -> dict[str, Callable[[Palette], Drawing]]:
        """The graph as it is shown, with the current step lit, and fitted to the page."""
        return {_("State graph"): self._figure} if self._session.scenario.states else {}

    def _figure(self, palette: Palette) -> Drawing:
        session = self._session
        return graph_drawing(
            session.shown,
            palette,
            *_FIGURE_SIZE,
            session.settings.graph,
            notation=session.settings.notation,
            highlight=session.highlight,
            sequence=session.sequence_index,
            places=self.canvas.picture.places,
        )

    def _show(self, mode: str) -> None:
        self.canvas.commands.editor.finish()
        self._session.configure(graph=mode)
        self._refresh()

    def _refresh(self) -> None:
        for mode, choice in self._modes.items():
            choice.setChecked(mode == self._session.settings.graph)
        for control in (self.layout_button, self.fit_button):
            control.setEnabled(bool(self._session.scenario.states) and not self.canvas.picture.unrolled)
        for control in (self.add_button, self.layout_button, self.fit_button):
            control.setVisible(not self._session.settings.presenting)
