"""Classes, periods, absorption and n-step transitions."""

from PySide6.QtWidgets import QSpinBox

from hmmgui.core import ChainAnalysis, analyse_chain, n_step
from hmmgui.core.arrays import Floats
from hmmgui.gui.pages.view import View
from hmmgui.gui.state.session import Session
from hmmgui.gui.widgets.controls import column, label, row
from hmmgui.gui.widgets.table_view import TableView
from hmmgui.i18n import _
from hmmgui.progress import Progress
from hmmgui.steps.chain.structure import absorption_table, n_step_table, states_table, structure_summary
from hmmgui.table import Table

_FEW_STATES = 50


class StructureView(View):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._analysed: tuple[int, ChainAnalysis] | None = None  # With its revision.
        self.summary = label(wrap=True)
        self.states = TableView(session, _("States"))
        self.absorption = TableView(session, _("Absorption"))
        self.powers = TableView(session, _("Transitions in n steps"))
        self.steps = QSpinBox(minimum=0, maximum=1_000_000_000, value=2)
        self.steps.setAccessibleName(_("Number of steps"))
        self.steps.setToolTip(_("The number of steps, n"))
        self.steps.valueChanged.connect(self.renew)
        self._absorption_heading = label(_("Absorption"), "heading")
        powers_heading = row(label(_("Transitions in n steps, Aⁿ"), "heading"), label("n =", "muted"), self.steps, None)
        layout = column(
            self.summary, self.states, self._absorption_heading, self.absorption, powers_heading, self.powers, None
        )
        for view in (self.states, self.absorption, self.powers):
            layout.setStretchFactor(view, 1000)
            view.horizontalHeader().setStretchLastSection(False)
            view.horizontalHeader().setMinimumSectionSize(80)
        self.setLayout(layout)

    def refresh(self) -> None:
        scenario, revision, steps = self.session.scenario, self.session.revision, self.steps.value()
        known = self._analysed[1] if self._analysed and self._analysed[0] == revision else None

        def work(_progress: Progress) -> tuple[ChainAnalysis, Floats]:
            model = scenario.model
            return known or analyse_chain(model.transition, model.end), n_step(model.transition, steps)

        def done(result: tuple[ChainAnalysis, Floats]) -> None:
            analysis, power = result
            self._analysed = revision, analysis
            self.summary.setText(structure_summary(scenario, analysis))
            self._fill(self.states, states_table(scenario, analysis))
            self._fill(self.absorption, absorption_table(scenario, analysis))
            self._fill(self.powers, n_step_table(scenario, power, steps))
            self._absorption_heading.setVisible(bool(analysis.transient))

        small = len(scenario.states) <= _FEW_STATES
        if known and not small:  # Only n has changed, and the overlay would cover its field.
            self._fill(self.powers, Table.of("", [_("Computing…")], [[None]]))
            self.session.jobs.run(self.lane, work, done)
        else:
            self.compute(work, done, small=small)

    def tables(self) -> list[Table]:
        return [
            view.table for view in (self.states, self.absorption, self.powers) if view.table.title and view.table.length
        ]

    def _fill(self, view: TableView, table: Table) -> None:
        view.show_table(table, self.session.settings.notation.digits)
        view.setVisible(table.length > 0)
        view.setMaximumHeight((min(table.length, 100) + 2) * view.verticalHeader().defaultSectionSize())
