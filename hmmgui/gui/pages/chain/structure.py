"""Classes, periods, absorption, first-passage times and n-step transitions."""

from typing import NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QBoxLayout, QLayout, QScrollArea, QSpinBox, QWidget

from hmmgui.core import ChainAnalysis, analyse_chain
from hmmgui.core.arrays import Floats
from hmmgui.core.chain import power_of, with_leak_state
from hmmgui.core.long_run import as_chain
from hmmgui.gui.pages.view import View
from hmmgui.gui.state.kept import Kept, field, scrolled, selected_row
from hmmgui.gui.state.session import Session
from hmmgui.gui.widgets.controls import column, label, row
from hmmgui.gui.widgets.table_view import TableView
from hmmgui.i18n import _
from hmmgui.progress import Progress
from hmmgui.steps.chain.passage import Passage, first_passage_table, fundamental_tables
from hmmgui.steps.chain.structure import absorption_table, n_step_table, states_table, structure_summary
from hmmgui.table import Table

_FEW_STATES = 50
_GAP = 16
_MOST_ROWS = 10  # A longer table scrolls by itself.


class _Analysed(NamedTuple):
    revision: int
    analysis: ChainAnalysis
    passage: Passage


class StructureView(View):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._analysed: _Analysed | None = None
        self.summary = label(wrap=True)
        self.states = self._table(_("States"))
        self.working = [self._table(name) for name in ("Q", "I − Q", "N")]
        self.absorption = self._table(_("Absorption"))
        self.passage = self._table(_("Mean first-passage times"))
        self.powers = self._table(_("Transitions in n steps"))
        self.steps = QSpinBox(minimum=0, maximum=1_000_000_000, value=2)
        self.steps.setAccessibleName(_("Number of steps"))
        self.steps.setToolTip(_("The number of steps, n"))
        self.steps.valueChanged.connect(self.renew)
        self._build()

    def _table(self, name: str) -> TableView:
        view = TableView(self.session, name)
        view.horizontalHeader().setStretchLastSection(False)
        view.horizontalHeader().setMinimumSectionSize(56)
        return view

    def _build(self) -> None:
        def section(title: str, explanation: str, content: QWidget | QLayout) -> QLayout:
            return column(label(title, "heading"), label(explanation, "muted", wrap=True), content, spacing=3)

        visits = _(
            "Q holds the moves among the transient states. N holds the expected visits to the column’s state, "
            "from the row’s."
        )
        absorbed = _("The steps are the row sums of N. The chances are NR, where R holds the moves out of Q.")
        passages = _(
            "From the row’s state to the column’s: m(i, j) = 1 + Σ a(i, k) · m(k, j), summed over k ≠ j. "
            "It is ∞ if the chain may never get there."
        )
        titles = "Q", "I − Q", "N = (I − Q)⁻¹"
        self._working_layout = row(
            *(column(label(t), view, spacing=2) for t, view in zip(titles, self.working, strict=True))
        )
        self._transient, content = QWidget(), QWidget()
        fundamental = section(_("Fundamental matrix"), visits, self._working_layout)
        self._transient.setLayout(column(fundamental, section(_("Absorption"), absorbed, self.absorption), spacing=10))
        powers_heading = row(label(_("Transitions in n steps, Aⁿ"), "heading"), label("n =", "muted"), self.steps, None)
        passage = section(_("Mean first-passage times"), passages, self.passage)
        powers = column(powers_heading, self.powers, spacing=3)
        content.setLayout(column(self.summary, self.states, self._transient, passage, powers, None, spacing=10))
        self._area = area = QScrollArea(widgetResizable=True)
        area.setFrameShape(QScrollArea.Shape.NoFrame)
        area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        area.setWidget(content)
        for widget in (area.viewport(), content):
            widget.setAutoFillBackground(False)
        self.setLayout(column(area))

    def refresh(self) -> None:
        scenario, revision, steps = self.session.scenario, self.session.revision, self.steps.value()
        known = self._analysed if self._analysed and self._analysed.revision == revision else None

        def work(_progress: Progress) -> tuple[_Analysed, Floats]:
            model = as_chain(scenario.model)
            analysis = known.analysis if known else analyse_chain(model.transition, model.end)
            power = power_of(with_leak_state(model.transition, analysis.leaks), steps)[:-1, :-1]
            return known or _Analysed(revision, analysis, Passage.of(model.transition, analysis)), power

        def done(result: tuple[_Analysed, Floats]) -> None:
            self._analysed, power = result
            _revision, analysis, passage = self._analysed
            self.summary.setText(structure_summary(scenario, analysis))
            self._fill(self.states, states_table(scenario, analysis))
            for view, table in zip(self.working, fundamental_tables(scenario.states, analysis, passage), strict=True):
                self._fill(view, table)
            self._fill(self.absorption, absorption_table(scenario, analysis))
            self._fill(self.passage, first_passage_table(scenario.states, passage))
            self._fill(self.powers, n_step_table(scenario, power, steps))
            self._transient.setVisible(bool(analysis.transient))
            self._arrange_working()

        small = len(scenario.states) <= _FEW_STATES
        if known and not small:  # Only n has changed, and the overlay would cover its field.
            self.powers.show_table(Table.of("", [_("Computing…")], [[None]]))
            self.session.jobs.run(self.lane, work, done)
        else:
            self.compute(work, done, small=small)

    def kept(self) -> dict[str, Kept]:
        kept = {"power": field(self.steps, 2), **scrolled("page", self._area)}
        for key in ("states", "absorption", "passage", "powers"):
            kept |= selected_row(key, getattr(self, key))
        return kept

    def tables(self) -> list[Table]:
        views = self.states, *self.working, self.absorption, self.passage, self.powers
        return [view.table for view in views if view.table.title and view.table.length]

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange_working()

    def _arrange_working(self) -> None:
        """Q, I − Q and N stand side by side only where each can be seen whole."""
        widest = max(view.horizontalHeader().length() for view in self.working)
        fits = len(self.working) * (widest + _GAP) <= self.width()
        self._working_layout.setDirection(
            QBoxLayout.Direction.LeftToRight if fits else QBoxLayout.Direction.TopToBottom
        )

    def _fill(self, view: TableView, table: Table) -> None:
        view.show_table(table, self.session.settings.notation.digits)
        rows = min(table.length, _MOST_ROWS) * view.verticalHeader().defaultSectionSize()
        frame = view.horizontalHeader().sizeHint().height() + view.horizontalScrollBar().sizeHint().height()
        view.setFixedHeight(rows + frame + 2 * view.frameWidth())
