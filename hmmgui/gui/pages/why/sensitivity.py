"""What if one parameter were different?"""

from functools import partial

from hmmgui.figures.why.sensitivity import sensitivity_plot
from hmmgui.gui.pages.view import Figure, View
from hmmgui.gui.state.kept import Kept, field, selected_row
from hmmgui.gui.state.session import Session
from hmmgui.gui.widgets.choices import choice_box, offer
from hmmgui.gui.widgets.controls import column, label, row, set_role
from hmmgui.gui.widgets.plot_canvas import PlotCanvas
from hmmgui.gui.widgets.table_view import TableView
from hmmgui.i18n import N_, _
from hmmgui.scenario import Cell
from hmmgui.scenario.grid import TableName
from hmmgui.scenario.labels import parameter_name
from hmmgui.steps.highlight import Highlight
from hmmgui.steps.step import Step
from hmmgui.steps.why.sensitivity import Sensitivity, column_names, sensitivity
from hmmgui.table import Table

_TABLES: dict[TableName, str] = {
    "transition": N_("Transition"),
    "emission": N_("Emission"),
    "start": N_("Start"),
    "end": N_("End"),
}


class SensitivityView(View):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.result: Sensitivity | None = None
        self._computed_for: object = None
        self.kind = choice_box(_("Kind of parameter"), self.refresh, 10)
        self.state = choice_box(_("State"), self.refresh)
        self.column = choice_box(_("Next state, symbol or parameter"), self.refresh)
        self._arrow = label("→", "muted")
        self.summary = label(wrap=True)
        self.plot = PlotCanvas(session, _("Likelihood"))
        self.plot.setToolTip(_("Click to see which path is best there. The rest of the row makes room in proportion."))
        self.plot.clicked_at.connect(self._point)
        self.spans = TableView(session, _("Best paths"))
        self.spans.setSelectionMode(TableView.SelectionMode.SingleSelection)
        self.spans.selectionModel().selectionChanged.connect(self._draw)
        chooser = row(label(_("Vary"), "muted"), self.kind, self.state, self._arrow, self.column, None)
        layout = column(chooser, self.summary, self.plot, self.spans, None)
        layout.setStretchFactor(self.plot, 2000)
        layout.setStretchFactor(self.spans, 1000)
        self.setLayout(layout)

    def refresh(self) -> None:
        scenario, index, cell = self.session.scenario, self.session.sequence_index, self._chosen()
        wanted = (self.session.revision, cell)
        if self._computed_for == wanted and self.result:
            self.session.jobs.drop(self.lane)
            self._show(wanted, cell, self.result)
            return
        self.set_overlay(waiting=True)
        # A refusal is shown here, since the stage's overlay would cover the choice of another parameter.
        self.session.jobs.run(
            self.lane,
            partial(sensitivity, scenario, index, cell),
            partial(self._show, wanted, cell),
            failed=partial(self._show, wanted, cell, None),
            label=_("Moving {name}").format(name=parameter_name(scenario, cell)),
        )

    def kept(self) -> dict[str, Kept]:
        fields = {"kind": field(self.kind), "state": field(self.state), "column": field(self.column)}
        return fields | selected_row("spans", self.spans)

    def figures(self) -> dict[str, Figure]:
        if not self.result:
            return {}
        return {_("Likelihood"): partial(sensitivity_plot, self.result, self.session.settings.notation)}

    def tables(self) -> list[Table]:
        return [self.spans.table, self.result.likelihood_table()] if self.result else []

    def _chosen(self) -> Cell:
        scenario = self.session.scenario
        tables = [table for table in _TABLES if table in scenario.grids]
        offer(self.kind, [_(_TABLES[table]) for table in tables])
        table = tables[self.kind.currentIndex()]
        offer(self.state, scenario.states)
        offer(self.column, column_names(scenario, table))
        self.column.setVisible(self.column.count() > 0)
        self._arrow.setVisible(self.column.count() > 0)
        return Cell(table, self.state.currentIndex(), max(0, self.column.currentIndex()))

    def _show(self, wanted: object, cell: Cell, result: Sensitivity | None, refusal: str = "") -> None:
        notation = self.session.settings.notation
        self.result, self._computed_for = result, wanted
        self.set_overlay()
        self.summary.setText(result.summary(notation) if result else refusal or _("Cancelled."))
        set_role(self.summary, "error" if refusal else "")
        self.plot.setVisible(result is not None)
        self.spans.setVisible(bool(result and result.spans))
        self.explain(Step("", highlight=Highlight(frozenset({cell}))))
        if result:
            self.spans.show_table(result.spans_table(notation), notation.digits)
            self._select(result.present)
            self._draw()

    def _point(self, value: float, _height: float) -> None:
        if self.result and (index := self.result.span_at(value)) is not None:
            self._select(index)

    def _select(self, index: int) -> None:
        self.spans.selectRow(index)
        self.spans.scrollTo(self.spans.model().index(index, 0), TableView.ScrollHint.PositionAtCenter)

    def _draw(self) -> None:
        if self.result:
            chosen = next((index.row() for index in self.spans.selectedIndexes()), None)
            session = self.session
            self.plot.show_plot(sensitivity_plot(self.result, session.settings.notation, session.palette, chosen))
