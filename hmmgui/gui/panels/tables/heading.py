"""The line above a table: its title or, while a sum is off, what is wrong and the ways to mend it."""

import re

from PySide6.QtCore import QRect, Qt, Signal
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QLabel, QSizePolicy, QWidget

from hmmgui.gui.panels.tables.view import MatrixView
from hmmgui.gui.widgets.controls import button, literal, plain_tip, row, set_role
from hmmgui.i18n import _, ngettext
from hmmgui.scenario import Cell
from hmmgui.scenario.edits import values
from hmmgui.scenario.review import Finding
from hmmgui.text.numerals import format_number, format_probability, parse_number, shorten

HEIGHT = 25


class _ShortLabel(QLabel):
    """Where a QLabel would widen the whole panel, it drops a closing remark, and is then cut short."""

    def __init__(self) -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)

    @property
    def shown(self) -> str:
        metrics, text = self.fontMetrics(), self.text()
        if metrics.horizontalAdvance(text) > self.width():
            text = re.split("  |（", text)[0]
        return metrics.elidedText(text, Qt.TextElideMode.ElideRight, self.width())

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.drawText(QRect(self.rect()), Qt.AlignmentFlag.AlignVCenter, self.shown)


class Heading(QWidget):
    """The mending takes the title's place, so that the table does not move under someone who is typing a row."""

    double_clicked = Signal()

    def __init__(self, view: MatrixView, *tools: QWidget) -> None:
        super().__init__()
        self._view, self._session = view, view.matrix.session
        self.problem: Finding | None = None
        self._rest: dict[Cell, str] = {}
        self._sentence = ""
        self._short = False  # Every row that is off falls short of 1, as in an excerpt.
        self._typing = False  # The current cell is in the row that is off.
        self.text = _ShortLabel()
        self.transpose = button(_("Transpose"), view.commands.transpose, _("Swap rows and columns"), "primary")
        self.normalise = button(_("Normalise"), self._normalise, _("Scale the values so that they sum to 1"))
        tip = _("Use my numbers as they are: for an excerpt of a larger model, whose rows do not sum to 1")
        self.as_typed = button("", lambda: view.commands.use_as_typed(True), tip)
        self.fill = button("", self._fill)
        self.menders = self.transpose, self.normalise, self.as_typed, self.fill
        self._tools = QWidget()
        self._tools.setLayout(row(*tools, spacing=4))
        for mender in self.menders:
            mender.setStyleSheet("padding: 1px 7px")
        layout = row(self.text, *self.menders, self._tools, spacing=4)
        layout.setStretchFactor(self.text, 1)
        self.setLayout(layout)

    def refresh(self, title: str) -> None:
        model, index = self._view.matrix, self._view.currentIndex()
        current = model.cell_at(index) if index.isValid() else None
        here = model.problem_at(current) if current else None
        problems = list(model.problems.values())[::-1]
        self.problem = problem = next((found for found in problems if found.transposed), here or [*problems, None][0])
        summed = problem is not None and problem.total is not None and model.editable
        self._rest = self._remainder(problem, current if problem is here else None) if problem and summed else {}
        # Any other problem is told on the stage.
        self._sentence = (
            self._summary(problem, problem.total, problems) if problem and problem.total is not None else title
        )
        self.text.setText(self._sentence)
        self.text.setToolTip(plain_tip(problem.message if problem else title))
        set_role(self.text, "error" if problem else "heading")
        self.transpose.setVisible(summed and bool(problem and problem.transposed) and model.transposable)
        self.normalise.setVisible(summed)
        self._typing = problem is here
        self._short = summed and not any(found.transposed or (found.total or 2) > 1 for found in problems)
        self.as_typed.setVisible(self._short)
        self.fill.setVisible(bool(self._rest))
        self._tools.setVisible(not summed or bool(model.search))
        for cell, text in self._rest.items():
            shown = text if "/" in text else format_probability(parse_number(text))
            name = model.scenario.states[cell.row] if cell.table == "start" else self._column_name(cell)
            self.fill.setText(literal(_("Fill in {value}").format(value=shown)))
            self.fill.setToolTip(
                plain_tip(_("Set “{name}” to {value}, which makes the sum 1").format(name=name, value=text))
            )
        self._choose_words()
        self.setFixedHeight(round(HEIGHT * self._session.settings.text_scale))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._choose_words()

    def _choose_words(self) -> None:
        """The fullest that fit. Where there is room for only one, Fill in is for the row that is being typed."""
        if self.problem is None or self.problem.total is None or self.problem.transposed or self.normalise.isHidden():
            return
        full, short, fill = _("Use my numbers as they are"), _("Use as typed"), bool(self._rest)
        brief = "Σ ≠ 1" if len(self._view.matrix.problems) > 1 else f"Σ {format_probability(self.problem.total)}"
        one = ("", True) if fill and len(self._view.matrix.problems) == 1 and self._typing else (short, False)
        sentence = self._sentence
        tries = [(sentence, full, fill), (sentence, short, fill), (sentence, *one), (brief, *one)]
        for summary, offer, fills in tries if self._short else [(sentence, "", fill), (brief, "", fill)]:
            self.text.setText(summary)
            self.as_typed.setText(offer)
            self.as_typed.setVisible(bool(offer))
            self.fill.setVisible(fills)
            buttons = sum(each.sizeHint().width() + 4 for each in self.menders if not each.isHidden())
            if self.text.sizeHint().width() + buttons <= self.width():
                return

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.double_clicked.emit()

    def _summary(self, problem: Finding, value: float, problems: list[Finding]) -> str:
        if problem.transposed:
            return _("The columns sum to 1.")
        count = sum(found.table == problem.table for found in problems)
        if count > 1:
            return ngettext("{count} row does not sum to 1.", "{count} rows do not sum to 1.", count).format(
                count=count
            )
        total = format_number(value, 7)
        if problem.table == "start":
            return _("The start sums to {total}.").format(total=total)
        return _("{state} sums to {total}.").format(
            state=shorten(self._view.matrix.scenario.states[problem.row], 16), total=total
        )

    def _remainder(self, problem: Finding, current: Cell | None) -> dict[Cell, str]:
        """For the cell that is to be typed next, or else the row's last."""
        model = self._view.matrix
        if problem.transposed or model.search or sum(table == problem.table for table, _row in model.problems) > 1:
            return {}
        last = model.cell(problem.row, model.columnCount() - 1)
        if problem.table == "emission":
            last = last._replace(column=model.scenario.form.block_at(problem.column).columns[-1])
        for cell in (current, Cell("start", model.rowCount() - 1) if problem.table == "start" else last):
            if cell and not values.is_locked(model.scenario, cell) and (text := values.remainder(model.scenario, cell)):
                return {cell: text}
        return {}

    def _column_name(self, cell: Cell) -> str:
        return self._view.matrix.column_name(self._view.matrix.index_of(cell).column())

    def _normalise(self) -> None:
        if problem := self.problem:
            self._view.commands.normalise(problem.table)

    def _fill(self) -> None:
        self._session.edit(_("Fill in the rest"), lambda scenario: values.set_entries(scenario, self._rest))
