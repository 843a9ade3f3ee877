"""The card with the transitions and, beneath them, each variable's emissions."""

from itertools import pairwise

from PySide6.QtCore import QSize
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QWidget

from hmmgui.gui.panels.tables.cells import INTERVAL_HEIGHT
from hmmgui.gui.panels.tables.heading import Heading
from hmmgui.gui.panels.tables.stack import VariableStack
from hmmgui.gui.panels.tables.variable import VariableTable
from hmmgui.gui.panels.tables.view import SCROLL_BAR, MatrixView
from hmmgui.gui.state.session import Session
from hmmgui.gui.widgets.controls import button, column, label, plain_tip, row, set_role
from hmmgui.i18n import _
from hmmgui.scenario import Cell
from hmmgui.scenario.parameter_tables import parameter_tables
from hmmgui.steps.formula.books import BOOKS
from hmmgui.table import Table

_LOWEST_ROW, _SCROLLED_ROW, _HIGHEST_ROW = 16, 21, 31


class TablesPanel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.transitions = MatrixView(session, "transition", _("Transitions"))
        self.heading = Heading(self.transitions)
        self.variables = VariableStack(session)
        self.note = label(role="muted", wrap=True)
        self.note.setContentsMargins(0, 4, 0, 0)
        self.as_typed = button("", lambda: self.transitions.commands.use_as_typed(not session.scenario.partial))
        self.as_typed.setStyleSheet("padding: 1px 7px")
        beneath = row(self.note, self.as_typed, spacing=4)
        beneath.setStretchFactor(self.note, 1)
        layout = column(self.heading, self.transitions, self.variables, beneath, None, spacing=0)
        layout.insertSpacing(2, 6)
        layout.setStretchFactor(self.transitions, 1000)
        layout.setStretchFactor(self.variables, 1000)
        self.setLayout(layout)
        self._watch(self.transitions)
        self.transitions.selectionModel().currentChanged.connect(self._show_heading)
        self.variables.made.connect(self._adopt)
        self._adopt(self.variables.table(0))
        session.opened.connect(self._start_afresh)
        for signal in (session.changed, session.previewed, session.restyled):
            signal.connect(self._refresh)
        session.explained.connect(self._follow_step)
        session.pointed.connect(self._follow_pointer)
        session.revealed.connect(self._reveal)
        self._refresh()

    def tables(self) -> list[Table]:
        return parameter_tables(self._session.shown)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()

    def _watch(self, view: MatrixView) -> None:
        view.matrix.refused.connect(self._refuse)
        view.itemDelegate().closeEditor.connect(self._show_note)

    def _adopt(self, table: VariableTable) -> None:
        self._watch(table.view)
        table.search.textChanged.connect(self._refresh)
        tables = self.variables.tables
        headings = [self.heading, *(each.heading for each in tables)]
        menders = [each for line in headings for each in line.menders]
        tools = [tool for each in tables for tool in each.tools]
        for one, next_one in pairwise(
            [self.transitions, *(each.view for each in tables), *menders, *tools, self.as_typed]
        ):
            self.setTabOrder(one, next_one)

    def _start_afresh(self) -> None:
        self.variables.start_afresh()
        self.transitions.start_afresh()

    def _refresh(self) -> None:
        self.transitions.refresh()
        self.variables.refresh()
        self._show_heading()
        self._show_note()

    def _show_heading(self) -> None:
        if self._session.settings.presenting:
            self.heading.refresh(_("Start and transitions"))
        elif BOOKS[self._session.settings.notation.book].start.startswith("π"):
            self.heading.refresh(_("Start π and transitions A  (from row, to column)"))
        else:
            self.heading.refresh(_("Start and transitions  (from row, to column)"))

    def _show_note(self) -> None:
        self.note.setToolTip(plain_tip("\n".join(found.message for found in self._session.shown.review.notices[:20])))
        scenario = self._session.shown
        self.as_typed.setText(_("Require rows to sum to 1") if scenario.partial else _("Use my numbers as they are"))
        offered = not (self._session.preview or self._session.settings.presenting)
        self.as_typed.setVisible(offered and bool(scenario.partial or scenario.review.notices))
        self._put_note(self._remark(), "muted")

    def _remark(self) -> str:
        scenario = self._session.shown
        notices = scenario.review.notices
        if not scenario.states:
            return _("The tables appear with the first state. Or paste a matrix with its headings.")
        if any(part.form.symbolic and not part.columns for part in scenario.parts):
            return _("No symbols yet. Press + Symbol, or type some observations.")
        for matrix in (table.view.matrix for table in self.variables.tables):
            if matrix.search and not matrix.columnCount():
                return _("No symbol holds “{text}”.").format(text=matrix.search.strip())
        if self._session.preview and self._session.preview_before:
            return _("A preview: ▲ rose, ▼ fell.")
        if self._session.preview:
            return _("A preview, so it cannot be edited.")
        if intervals := self._session.intervals:
            return intervals.title
        if len(notices) > 1:
            text = _("{count} rows are off by what looks like rounding, so they are scaled to sum to 1.")
            return text.format(count=len(notices))
        if notices:
            return notices[0].message
        if scenario.start_before:
            return _("The start is for the step before the first observation.")
        if scenario.partial:
            return _("Your numbers are used as they are.")
        if scenario.form.family.by_state:
            return _("Type or paste the likelihoods as the observations: one for each state at each step.")
        return _("A visible chain: the states themselves are observed.") if not scenario.hidden else ""

    def _refuse(self, reason: str) -> None:
        self._session.last_complaint = reason
        self._put_note(reason, "error")

    def _put_note(self, text: str, role: str) -> None:
        self.note.setText(text)
        self.note.setVisible(bool(text))
        set_role(self.note, role)
        self._fit()

    def _fit(self) -> None:
        """Rows grow lower before a table has to scroll."""
        scale = self._session.settings.text_scale
        view, count = self.transitions, len(self._session.shown.states)
        frame = SCROLL_BAR * view.fit_width(self.width()) + view.columns.thickness
        offer = QSize(0, 0) if self.as_typed.isHidden() else self.as_typed.sizeHint() + QSize(4, 0)
        note = (
            0 if self.note.isHidden() else max(offer.height(), self.note.heightForWidth(self.width() - offer.width()))
        )
        frames, rows = self.variables.measure(self.width())
        room = self.height() - self.heading.maximumHeight() - frame - 6 - frames - note
        below = INTERVAL_HEIGHT * bool(self._session.intervals)
        height = min(room // max(1, count + rows), round((_HIGHEST_ROW + below / 2) * scale))
        if height < round((_LOWEST_ROW + below) * scale):
            height = round((_SCROLLED_ROW + below) * scale)
        view.set_row_height(height)
        view.setMaximumHeight(max(view.minimumHeight(), frame + count * height))
        self.variables.set_row_height(height)

    def _follow_step(self) -> None:
        self.transitions.bring_into_view(self._session.highlight.parameters)
        self.variables.bring_into_view(self._session.highlight.parameters)

    def _follow_pointer(self) -> None:
        cells = [self._session.pointed_cell] if self._session.pointed_cell else []
        self.transitions.bring_into_view(cells)
        self.variables.bring_into_view(cells)

    def _reveal(self, cell: Cell) -> None:
        (self.variables if cell.table == "emission" else self.transitions).select(cell)
