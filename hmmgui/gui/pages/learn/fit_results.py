"""What a fit found: its restarts, its numbers of states, and what there is to say about it."""

from functools import partial

from PySide6.QtCore import QModelIndex, Signal
from PySide6.QtWidgets import QComboBox, QWidget

from hmmgui.figures.learning.training import criteria_plot, nearest_restart, restarts_plot
from hmmgui.gui.pages.learn.controls import Notes
from hmmgui.gui.pages.view import Figure
from hmmgui.gui.state.session import Session
from hmmgui.gui.widgets.controls import column, plain_tip, row
from hmmgui.gui.widgets.plot_canvas import PlotCanvas
from hmmgui.gui.widgets.table_view import TableView
from hmmgui.i18n import _, ngettext
from hmmgui.learning import Fit
from hmmgui.learning.classes import ClassFits
from hmmgui.learning.fitting import Interim
from hmmgui.learning.search.optimum import Search
from hmmgui.learning.search.selection import Candidate, candidates_table
from hmmgui.scenario.labels import data_name
from hmmgui.scenario.parameter_tables import parameter_tables
from hmmgui.table import Table
from hmmgui.text.numerals import format_number

_DIGITS = 6


class FitResults(QWidget):
    chosen = Signal(object, int)  # A search, and one of its restarts.

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._fit: Fit | None = None
        self.curves = PlotCanvas(session, _("Restarts"))
        self.curves.setToolTip(plain_tip(_("Click a curve to see its model.")))
        self.curves.clicked_at.connect(self._click_curve)
        self.criteria = PlotCanvas(session, _("Number of states"))
        self.criteria.setToolTip(plain_tip(_("Click a number of states to see its model.")))
        self.criteria.clicked_at.connect(lambda x, _y: self._choose_size(round(x)))
        self.restart = QComboBox()
        self.restart.setAccessibleName(_("Restart"))
        self.restart.setToolTip(plain_tip(_("Every restart, the best first")))
        self.restart.activated.connect(self._pick_restart)
        self.notes = Notes()
        self.table = TableView(session, _("Fitted numbers"))
        self.table.horizontalHeader().setToolTip(
            plain_tip(_("For BIC and AIC lower is better; for the log-likelihood and held-out, higher."))
        )
        self.table.clicked.connect(self._pick_row)
        self.table.activated.connect(self._pick_row)
        self._plots = row(self.curves, self.criteria)
        lower = row(column(self.restart, self.notes), self.table, spacing=12)
        lower.setStretch(0, 5)
        lower.setStretch(1, 6)
        self._rows = column(self._plots, lower)
        self._rows.setStretch(1, 2)
        self.setLayout(self._rows)

    def show_running(self, interim: Interim, message: str) -> None:
        self._fit, candidates, palette = None, interim.candidates, self._session.palette
        latest, n = candidates[-1].search, interim.best.model.n_states
        self._reveal(self.curves, self.table, *[self.criteria] * (len(candidates) > 1))
        self.curves.show_plot(
            restarts_plot(latest.restarts, latest.best if latest.winner is interim.best else None, palette)
        )
        self.notes.say(message, (), palette)
        self._show_sizes(candidates, n)

    def _show_sizes(self, candidates: tuple[Candidate, ...], n_states: int) -> None:
        self.table.show_table(candidates_table(candidates), _DIGITS)
        self.table.selectRow(n_states - candidates[0].n_states)
        if len(candidates) > 1:
            self.criteria.show_plot(criteria_plot(candidates, n_states, self._session.palette))

    def show_fit(self, fit: Fit | ClassFits) -> None:
        if isinstance(fit, ClassFits):
            self._show_classes(fit)
            return
        self._fit, palette, n = fit, self._session.palette, fit.model.n_states
        text = ngettext("{count} state, ln P({data}) = {value}", "{count} states, ln P({data}) = {value}", n)
        text = text.format(count=n, data=data_name(fit.scenario), value=format_number(fit.log_likelihood, 7))
        self.notes.say(text, fit.diagnoses, palette)
        if fit.search is None:
            self._reveal(self.table)
            self.table.show_table(parameter_tables(fit.scenario)[1], 2)
            return
        several = len(fit.candidates) > 1
        self._reveal(self.curves, self.restart, self.table, *[self.criteria] * several)
        self.curves.show_plot(restarts_plot(fit.search.restarts, fit.restart, palette))
        self._show_sizes(fit.candidates, n)
        self._list_restarts(fit.search, fit.restart)

    def _show_classes(self, fits: ClassFits) -> None:
        self._fit = None
        text = _("A model for each of {count:,} classes. To test them, import other sequences with their classes.")
        self.notes.say(text.format(count=len(fits.fits)), fits.diagnoses, self._session.palette)
        self._reveal(self.table)
        self.table.show_table(fits.table(), _DIGITS)

    @staticmethod
    def figures(fit: Fit | ClassFits) -> dict[str, Figure]:
        figures: dict[str, Figure] = {}
        if isinstance(fit, ClassFits):
            return figures
        if fit.search:
            figures[_("Restarts")] = partial(restarts_plot, fit.search.restarts, fit.restart)
        if len(fit.candidates) > 1:
            figures[_("Number of states")] = partial(criteria_plot, fit.candidates, fit.model.n_states)
        return figures

    @staticmethod
    def tables(fit: Fit | ClassFits) -> list[Table]:
        if isinstance(fit, ClassFits):
            return [fit.table()]
        return [candidates_table(fit.candidates)] * bool(fit.candidates) + parameter_tables(fit.scenario)

    def _reveal(self, *wanted: QWidget) -> None:
        for part in (self.curves, self.criteria, self.restart, self.table):
            part.setVisible(part in wanted)
        self._rows.setStretch(0, 3 * (self.curves in wanted))

    def _list_restarts(self, search: Search, shown: int) -> None:
        self.restart.clear()
        for index, restart in sorted(enumerate(search.restarts), key=lambda pair: pair[1].merit, reverse=True):
            if restart.collapsed:
                text = _("Restart {number}: {value}, collapsed")
            elif index == search.best:
                text = _("Restart {number}: {value}, the best")
            else:
                text = _("Restart {number}: {value}")
            self.restart.addItem(text.format(number=index + 1, value=format_number(restart.log_likelihood, 7)), index)
        self.restart.setCurrentIndex(self.restart.findData(shown))

    def _pick_restart(self) -> None:
        if self._fit:
            self.chosen.emit(self._fit.search, self.restart.currentData())

    def _click_curve(self, x: float, y: float) -> None:
        if self._fit and (search := self._fit.search):
            index = nearest_restart(search.restarts, x, y, self.curves.item.getViewBox().viewPixelSize())
            if index is not None:
                self.chosen.emit(search, index)

    def _pick_row(self, index: QModelIndex) -> None:
        if self._fit and self._fit.candidates:
            self._choose_size(self._fit.candidates[index.row()].n_states)

    def _choose_size(self, n_states: int) -> None:
        for candidate in self._fit.candidates if self._fit else ():
            if candidate.n_states == n_states:
                self.chosen.emit(candidate.search, candidate.search.best)
