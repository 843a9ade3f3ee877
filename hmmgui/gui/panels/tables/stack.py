"""The variables' tables, one beneath another. Only those in view and their neighbours exist, so hundreds are quick."""

from bisect import bisect_right
from collections.abc import Collection
from itertools import accumulate

from PySide6.QtCore import QRect, QSize, Qt, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QAbstractScrollArea

from hmmgui.gui.panels.tables.heading import HEIGHT
from hmmgui.gui.panels.tables.variable import VariableTable, frame_height, plots_beneath
from hmmgui.gui.panels.tables.view import SCROLL_BAR
from hmmgui.gui.state.session import Session
from hmmgui.scenario import Cell

_LEAST_ROWS = 44  # The height below which a table's rows are not squeezed.


class VariableStack(QAbstractScrollArea):
    made = Signal(object)  # A VariableTable.

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._scenario = session, session.shown
        self._tables: dict[int, VariableTable] = {}
        self._row_height = 21
        self._arranging = False
        self.setFrameShape(QAbstractScrollArea.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.viewport().setAutoFillBackground(False)
        self.verticalScrollBar().setSingleStep(20)
        session.naming_requested.connect(self._ask_for_name)

    @property
    def tables(self) -> list[VariableTable]:
        """Those that exist, in order."""
        return [self._tables[number] for number in sorted(self._tables)]

    def table(self, number: int) -> VariableTable:
        if number not in self._tables:
            table = self._tables[number] = VariableTable(self._session, number, self.viewport())
            table.view.tabbed_into.connect(self._follow_focus)
            table.refresh()
            table.show()
            self.made.emit(table)
        return self._tables[number]

    def sizeHint(self) -> QSize:
        return self.minimumSize()

    def minimumSizeHint(self) -> QSize:
        return QSize(120, 0)

    def start_afresh(self) -> None:
        """The new document's tables follow with `refresh`."""
        self._keep({0})
        first = self._tables[0]
        first.search.clear()
        first.view.start_afresh()
        self.verticalScrollBar().setValue(0)

    def refresh(self) -> None:
        self._scenario = self._session.shown
        self._keep(range(len(self._scenario.variables)))
        for table in self.tables:
            table.refresh()
        self.setVisible(self._scenario.hidden)

    def measure(self, width: int) -> tuple[int, int]:
        """The height of everything but the rows, and the number of rows."""
        for table in self.tables if self._scenario.hidden else ():
            table.fit_width(width - SCROLL_BAR * self.verticalScrollBar().isVisible())
        sizes = self._sizes()
        return sum(frame for frame, _rows in sizes), sum(rows for _frame, rows in sizes)

    def set_row_height(self, height: int) -> None:
        self._row_height = height
        whole = sum(frame + self._rows_height(rows) for frame, rows in self._sizes())
        self.setMinimumHeight(min(whole, round(HEIGHT * self._session.settings.text_scale) + _LEAST_ROWS))
        self.setMaximumHeight(whole)
        self._arrange()

    def bring_into_view(self, cells: Collection[Cell]) -> None:
        """It scrolls only if none of the cells' tables can be seen whole, so that stepping does not pull it about."""
        if self._scenario is not self._session.shown:
            return
        ends = [part.columns.stop for part in self._scenario.parts]
        numbers = sorted({bisect_right(ends, cell.column) for cell in cells if cell.table == "emission"} - {len(ends)})
        tops, seen = self._tops(), self.verticalScrollBar().value()
        # A table that is taller than the room is seen as well as it can be when it fills the room.
        if numbers and not any((tops[k] - seen) * (seen + self.height() - tops[k + 1]) >= 0 for k in numbers):
            self._scroll_to(min(numbers, key=lambda number: abs(tops[number] - seen)))
        for table in self.tables:
            table.view.bring_into_view(cells)
            table.redraw()

    def select(self, cell: Cell) -> None:
        self._scroll_to(self._scenario.part_at(cell.column).number).select(cell)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange()

    def scrollContentsBy(self, dx: int, dy: int) -> None:
        self._arrange()

    def _ask_for_name(self, number: int) -> None:
        self._session.show_preview(None)
        self._scroll_to(number).ask_for_name()

    def _follow_focus(self) -> None:
        for table in self.tables:
            if table.view.hasFocus():
                self._scroll_to(table.number)

    def _scroll_to(self, number: int) -> VariableTable:
        tops, bar = self._tops(), self.verticalScrollBar()
        if not tops[number + 1] - self.height() <= bar.value() <= tops[number]:
            bar.setValue(tops[number])  # The last row of the table above would seem to be one of the transitions.
        return self.table(number)

    def _sizes(self) -> list[tuple[int, int]]:
        """Of each variable: the height of its frame, and its number of rows."""
        scale, count = self._session.settings.text_scale, len(self._scenario.states)
        bars = {number: table.scroll_bar for number, table in self._tables.items()}
        return [
            (frame_height(part.form, scale) + bars.get(part.number, 0), count)
            if count and part.columns
            else (round(HEIGHT * scale), 0)
            for part in self._scenario.parts
        ]

    def _rows_height(self, rows: int) -> int:
        return max(rows * self._row_height, _LEAST_ROWS // 2) if rows else 0

    def _tops(self) -> list[int]:
        """With the bottom of the last. A table too tall for the room scrolls by itself, beneath its headings."""
        heights = []
        for (frame, rows), part in zip(self._sizes(), self._scenario.parts, strict=True):
            bare, whole = frame - plots_beneath(part.form), self._rows_height(rows)
            room = max(self.height() - bare, _LEAST_ROWS // 2)
            heights.append(frame + whole if whole <= room else bare + room)  # No plots then: one scroll bar is enough.
        return list(accumulate(heights, initial=0))

    def _arrange(self) -> None:
        if self._arranging or self._scenario is not self._session.shown or not self._scenario.hidden:
            return
        self._arranging = True
        try:
            self._make_those_in_view()
            tops, bar = self._tops(), self.verticalScrollBar()
            bar.setRange(0, max(0, tops[-1] - self.height()))
            bar.setPageStep(self.height())
            width = self.width() - SCROLL_BAR * bool(bar.maximum())
            for table in self.tables:
                top, bottom = tops[table.number : table.number + 2]
                box = QRect(0, top - bar.value(), width, bottom - top)
                table.arrange(box, self._row_height)  # This decides whether the table has a scroll bar,
                table.fit_width(width)  # and that how wide its plot can be.
                table.arrange(box, self._row_height)
        finally:
            self._arranging = False

    def _make_those_in_view(self) -> None:
        """Their neighbours too, for Tab to reach. The first stays, and so does one that has the focus."""
        tops, focus = self._tops(), self.window().focusWidget()
        top = min(self.verticalScrollBar().value(), max(0, tops[-1] - self.height()))
        seen = [k for k in range(len(tops) - 1) if tops[k + 1] > top and tops[k] <= top + self.height()] or [0]
        wanted = range(max(0, seen[0] - 1), min(seen[-1] + 2, len(tops) - 1))
        self._keep({0, *wanted, *(table.number for table in self.tables if focus and table.isAncestorOf(focus))})
        for number in set(wanted) - set(self._tables):
            self.table(number).fit_width(self.viewport().width())

    def _keep(self, numbers: Collection[int]) -> None:
        for number in [number for number in self._tables if number not in numbers]:
            table = self._tables.pop(number)
            table.hide()
            table.deleteLater()
