"""The open sequence's score under each model, and the log-odds between two, step by step."""

from functools import partial

from PySide6.QtWidgets import QWidget

from hmmgui.core import is_small
from hmmgui.figures.learning.comparison import odds_plot, odds_sentence, scores_plot
from hmmgui.gui.pages.view import Figure
from hmmgui.gui.state.session import Session
from hmmgui.gui.widgets.controls import column, label, row
from hmmgui.gui.widgets.plot_canvas import PlotCanvas
from hmmgui.i18n import _
from hmmgui.learning.comparison import Running, running_scores
from hmmgui.table import Table

_LANE = "running scores"


class RunningScores(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.running: Running | None = None
        self.scores = PlotCanvas(session, _("Log-likelihood so far"))
        self.odds = PlotCanvas(session, _("log-odds"))
        self.sentence = label(wrap=True)
        layout = column(row(self.scores, self.odds), self.sentence)
        layout.setStretch(0, 1)
        self.setLayout(layout)

    def follow(self) -> None:
        scenario, index = self._session.scenario, self._session.sequence_index
        models = (scenario, *scenario.models)
        steps = scenario.sequences[index].observations.size + 20 + len(scenario.symbols)
        small = is_small(max(len(each.states) for each in models), 2 * steps * len(models))
        self.clear(_("Working…"))
        self._session.jobs.run(
            _LANE, lambda _progress: running_scores(scenario, index), self._show, small=small, failed=self.clear
        )

    def clear(self, text: str = "") -> None:
        self.running = None
        self.sentence.setText(text)
        for canvas in (self.scores, self.odds):
            canvas.graphics.hide()

    def figures(self) -> dict[str, Figure]:
        plots = {_("Log-likelihood so far"): scores_plot, _("log-odds"): odds_plot}
        notation, running = self._session.settings.notation, self.running
        return {name: partial(plot, running, notation) for name, plot in plots.items()} if running else {}

    def tables(self) -> list[Table]:
        if not self.running:
            return []
        notation = self._session.settings.notation
        table = self.running.table(notation.first_time)
        return [notation.log_columns(table, range(1, len(table.header)))]

    def _show(self, running: Running) -> None:
        self.running, notation, palette = running, self._session.settings.notation, self._session.palette
        self.sentence.setText(odds_sentence(running, notation))
        for canvas, plot in ((self.scores, scores_plot), (self.odds, odds_plot)):
            canvas.show_plot(plot(running, notation, palette))
            canvas.graphics.show()
