"""Two variables against each other, under the lists that choose them."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QWidget

from hmmgui.figures.palette import Palette
from hmmgui.figures.plot import Plot
from hmmgui.figures.series.pair import Scatter, paired_variables
from hmmgui.gui.state.kept import Kept, field, redrawn
from hmmgui.gui.state.session import Session
from hmmgui.gui.widgets.choices import choice_box, offer
from hmmgui.gui.widgets.controls import column, label, plain_tip, row
from hmmgui.gui.widgets.plot_canvas import PlotCanvas
from hmmgui.i18n import _
from hmmgui.scenario.labels import variable_name


class PairPanel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._scatter: Scatter | None = None
        self._numbers: list[int] = []
        self.canvas = PlotCanvas(session, _("Two variables"))
        self.across = choice_box(_("The variable along the x axis"), self._draw, 6)
        self.up = choice_box(_("The variable along the y axis"), self._draw, 6)
        self._choices = QWidget()
        choices = row(label("x", "muted"), self.across, label("y", "muted"), self.up, None, spacing=4)
        for box in (self.across, self.up):
            box.setMaximumWidth(150)
            choices.setStretchFactor(box, 100)
        self._choices.setLayout(choices)
        self.setLayout(column(self._choices, self.canvas, spacing=2))

    def show_scatter(self, scatter: Scatter) -> None:
        self._scatter, self._numbers = scatter, paired_variables(scatter.scenario)
        names = [variable_name(scatter.scenario, index) for index in self._numbers]
        known = self.up.currentText() in names
        offer(self.across, names)
        offer(self.up, names)
        if not known:
            self.across.setCurrentIndex(0)
            self.up.setCurrentIndex(1)
        self._choices.setVisible(len(names) > 2)
        self.canvas.setToolTip(plain_tip(scatter.caption))
        self._draw()

    def kept(self) -> dict[str, Kept]:
        return {"x": redrawn(field(self.across), self._draw), "y": redrawn(field(self.up, 1), self._draw)}

    def figures(self) -> dict[str, Callable[[Palette], Plot]]:
        first, second = self._pair if self._scatter else (0, 0)
        return {_("Two variables"): partial(self._scatter.picture, first=first, second=second)} if self._scatter else {}

    def release(self) -> None:
        self._scatter = None

    @property
    def _pair(self) -> tuple[int, int]:
        return self._numbers[self.across.currentIndex()], self._numbers[self.up.currentIndex()]

    def _draw(self) -> None:
        if self._scatter:
            self.canvas.show_plot(self._scatter.plot(self._session.palette, *self._pair))
