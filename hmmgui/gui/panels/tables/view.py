"""A table of parameters: its sizes, its keys and its mouse."""

from collections.abc import Iterable
from heapq import nlargest

from PySide6.QtCore import QEvent, QModelIndex, QSize, Qt, Signal
from PySide6.QtGui import QContextMenuEvent, QFocusEvent, QKeyEvent, QKeySequence, QMouseEvent
from PySide6.QtWidgets import QMenu, QTableView, QWidget

from hmmgui.gui.panels.tables.cells import (
    CROWDED_SIZE,
    LEAST_MARGINS,
    MARGINS,
    NUMBER_SIZE,
    SMALLEST_SIZE,
    CellDelegate,
    fitting_size,
    text_width,
)
from hmmgui.gui.panels.tables.commands import Commands
from hmmgui.gui.panels.tables.dragging import ValueDrag
from hmmgui.gui.panels.tables.headers import HEADING_SIZE, NAME_SIZE, NameHeader
from hmmgui.gui.panels.tables.model import MatrixModel
from hmmgui.gui.state.session import Session
from hmmgui.gui.widgets.controls import literal
from hmmgui.scenario import Cell
from hmmgui.scenario.grid import TableName
from hmmgui.text.names import visible

Key, Standard = Qt.Key, QKeySequence.StandardKey
_MEASURED = 12  # Rows and columns that are looked at to choose a width.
_NARROWEST_COLUMN, _WIDEST_COLUMN = 32, 104
_NARROWEST_PREVIEW = 40  # Room for 0.123.
_NARROWEST_ROUNDED = 46  # Room for 0.0012.
_SUM_WIDTH = 58  # Of “Σ 0.000728”, beside a name.
SCROLL_BAR, HEADER = 10, 21


def _widest(texts: Iterable[str]) -> str:
    """Only the longest are measured."""
    return max(nlargest(12, set(texts), key=len), key=lambda text: text_width(text, NUMBER_SIZE), default="")


class MatrixView(QTableView):
    tabbed_into = Signal()

    def __init__(self, session: Session, table: TableName, name: str, variable: int = 0) -> None:
        super().__init__()
        self._session = session
        self.matrix = MatrixModel(session, table, variable, self)
        self.commands = Commands(self, self.matrix)
        self.columns = NameHeader(Qt.Orientation.Horizontal, self.matrix, self)
        self.rows = NameHeader(Qt.Orientation.Vertical, self.matrix, self)
        self._drag: ValueDrag | None = None
        self._typed_start_in: int | None = None
        self.setHorizontalHeader(self.columns)
        self.setVerticalHeader(self.rows)
        self.setModel(self.matrix)
        self._cells = CellDelegate(self.matrix, self)
        self._cells.left.connect(self._go_on)
        self.setItemDelegate(self._cells)
        self.setAccessibleName(name)
        self.setShowGrid(False)
        self.setStyleSheet("QTableView { selection-background-color: transparent }")  # The cells draw their own.
        self.setCornerWidget(QWidget())  # In place of the frame that Qt draws between the scroll bars.
        self.setFrameShape(QTableView.Shape.NoFrame)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerItem)
        self.setVerticalScrollMode(QTableView.ScrollMode.ScrollPerItem)
        self.setMinimumSize(120, 44)

    def sizeHint(self) -> QSize:
        return self.minimumSize()

    def start_afresh(self) -> None:
        self.reset()
        self.scrollToTop()
        self.horizontalScrollBar().setValue(0)

    def select(self, cell: Cell) -> None:
        index = self.matrix.index_of(cell)
        self.setFocus()
        self.setCurrentIndex(index)
        self.scrollTo(index)

    def set_row_height(self, height: int) -> None:
        if height != self.rows.defaultSectionSize():
            self.rows.setDefaultSectionSize(height)
            self.updateGeometries()  # Qt leaves the scroll range as it was for the former rows.

    def refresh(self, search: str | None = None) -> None:
        self.matrix.refresh(search)
        if self.state() != QTableView.State.EditingState:
            last = self.matrix.index(self.matrix.rowCount() - 1, self.matrix.columnCount() - 1)
            if last.isValid():
                self.matrix.dataChanged.emit(self.matrix.index(0, 0), last)
        elif not self.matrix.editable:
            self.reset()
        for part in (self, self.rows, self.columns):
            part.viewport().update()
        self.setVisible(self.matrix.rowCount() > 0 and self.matrix.columnCount() > 0)

    def fit_width(self, width: int, beside: int = 0) -> bool:
        """Share the width, less what stands beside them, among the columns. True if they need a scroll bar."""
        model, scale = self.matrix, self._session.settings.text_scale
        smallest, name_size = round(SMALLEST_SIZE * scale), round(NAME_SIZE * scale)
        name = _widest(name[:40] for name in model.scenario.states[:200])
        sums = _SUM_WIDTH * scale * self.rows.shows_sums
        # In a narrow panel the names may have what the columns of three states leave.
        widest = max(0.29 * width, min(92 * scale, width - 152 * scale))
        names = min(max(text_width(name, name_size) + 23 * scale, 44 * scale), widest)
        self.rows.thickness = round(names + sums)
        self.rows.type_size = fitting_size(name, round(names - 15 * scale - 4), name_size, SMALLEST_SIZE) / scale
        self.columns.thickness = round(HEADER * scale)
        width -= beside
        rows, count = range(min(_MEASURED, model.rowCount())), model.columnCount()
        columns = range(min(_MEASURED, count))
        cells = [model.cell(i, j) for i in rows for j in columns]
        longest, interval = _widest(map(model.label, cells)), _widest(map(model.interval, cells))
        needed = max(
            text_width(longest, smallest) + MARGINS,
            text_width(interval, SMALLEST_SIZE) + 4,
            round(_NARROWEST_COLUMN * scale),
        )
        share = (width - self.rows.thickness - SCROLL_BAR * self.verticalScrollBar().isVisible()) // max(1, count)
        # All columns with fewer digits are better than some of them with all.
        if share < needed and (self._session.preview or all(map(model.scenario.is_probability, cells))):
            briefest = text_width(_widest(model.label(cell, 1) for cell in cells), SMALLEST_SIZE) + LEAST_MARGINS
            least = _NARROWEST_PREVIEW if self._session.preview else _NARROWEST_ROUNDED * scale
            needed = share if share >= max(briefest, least, text_width(interval, SMALLEST_SIZE) + 4) else needed
        elif share < needed and not beside:  # A plot goes before digits do.
            briefest = text_width(_widest(model.label(cell, 2) for cell in cells), smallest) + MARGINS
            needed = share if share >= max(briefest, text_width(interval, SMALLEST_SIZE) + 4) else needed
        size = min(share, round(_WIDEST_COLUMN * scale))
        heading = self.columns.choose_headings(columns, size)
        if share < needed:
            unseen = 82 if max(count, model.rowCount()) > 100 else 54  # Room for 1.234 × 10⁻⁵, or for 0.1234.
            size = max(needed + 2, round(unseen * scale), min(heading + 8, round(84 * scale)))
            room = width - self.rows.thickness - SCROLL_BAR
            size = max(size, room // max(1, room // size))  # Whole columns: half a number reads as another.
        largest = round((CROWDED_SIZE if share < needed else NUMBER_SIZE) * scale)
        self._cells.type_size = fitting_size(longest, size - MARGINS, largest, smallest, bold=True)
        self.columns.type_size = max(
            SMALLEST_SIZE / scale, min(HEADING_SIZE, HEADING_SIZE * (size - 4) / max(1, heading))
        )
        if size != self.columns.defaultSectionSize():
            self.columns.setDefaultSectionSize(size)
        self.updateGeometries()
        return share < needed

    def bring_into_view(self, cells: Iterable[Cell]) -> None:
        """As many of them as there is room for."""
        self.viewport().update()
        if self._drag is None and self.state() != QTableView.State.EditingState:
            mine = [cell for cell in cells if self.matrix.holds(cell)]
            for cell in (max(mine), min(mine)) if mine else ():
                self.scrollTo(self.matrix.index_of(cell))

    def _step(self, by: int) -> bool:
        """Along the row, and on to the next; False at either end of the table."""
        index, width = self.currentIndex(), self.matrix.columnCount()
        place = index.row() * width + index.column() + by if index.isValid() else 0
        if 0 <= place < width * self.matrix.rowCount():
            self.setCurrentIndex(self.matrix.index(*divmod(place, width)))
            return True
        return False

    def _go_on(self, key: int) -> None:
        """After an entry. Someone who is typing the transitions alone is not led through the start column."""
        row, column = self.currentIndex().row(), self.currentIndex().column()
        if key in (Key.Key_Up, Key.Key_Down):
            below = self.matrix.index(row + (1 if key == Key.Key_Down else -1), column)
            self.setCurrentIndex(below if below.isValid() else self.currentIndex())
            return
        if column == 0:
            self._typed_start_in = row
        wraps = self.matrix.table == "transition" and column == self.matrix.columnCount() - 1
        by = -1 if key == Key.Key_Backtab else 2 if wraps and self._typed_start_in != row else 1
        if wraps:
            self._typed_start_in = None
        if not self._step(by) and key in (Key.Key_Tab, Key.Key_Backtab):
            self.focusNextPrevChild(by > 0)

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ShortcutOverride and isinstance(event, QKeyEvent) and self._claims(event):
            event.accept()
            return True
        return super().event(event)

    def _claims(self, event: QKeyEvent) -> bool:
        """Keys that would otherwise be the window's."""
        index = self.currentIndex()
        if event.key() == Key.Key_Minus and index.isValid() and self.matrix.editable:
            return not self.matrix.scenario.is_probability(self.matrix.cell_at(index))
        return event.matches(Standard.Copy) or event.matches(Standard.Paste)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = event.key()
        if event.matches(Standard.Copy):
            self.commands.copy()
        elif event.matches(Standard.Paste):
            self.commands.paste()
        elif key in (Key.Key_Tab, Key.Key_Backtab):
            held = bool(event.modifiers() & Qt.KeyboardModifier.ControlModifier)
            event.setAccepted(not held and self._step(1 if key == Key.Key_Tab else -1))
        elif key in (Key.Key_Return, Key.Key_Enter) and self.currentIndex().isValid() and self.matrix.editable:
            unused = self.matrix.scenario.is_unused(self.matrix.cell_at(self.currentIndex()))
            if self.state() != QTableView.State.EditingState and not unused:
                self.edit(self.currentIndex())
        elif key in (Key.Key_Delete, Key.Key_Backspace):
            self.commands.clear()
        elif key == Key.Key_Escape and self._drag:
            self._drag.cancel()
            self._drag = None
        else:
            super().keyPressEvent(event)

    def keyboardSearch(self, search: str) -> None:
        """Reached by typing where nothing can be edited."""
        if not self.matrix.editable:
            self.commands.may_edit()

    def focusInEvent(self, event: QFocusEvent) -> None:
        super().focusInEvent(event)
        if event.reason() in (Qt.FocusReason.TabFocusReason, Qt.FocusReason.BacktabFocusReason):
            self.tabbed_into.emit()
        if event.reason() == Qt.FocusReason.TabFocusReason:
            self.setCurrentIndex(self.matrix.index(0, 0))
        elif event.reason() == Qt.FocusReason.BacktabFocusReason:
            self.setCurrentIndex(self.matrix.index(self.matrix.rowCount() - 1, self.matrix.columnCount() - 1))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        super().mousePressEvent(event)
        index = self.indexAt(event.position().toPoint())
        plain = event.button() == Qt.MouseButton.LeftButton and not event.modifiers()
        if plain and index.isValid() and self.matrix.editable:
            self._drag = ValueDrag(self._session, self.matrix.cell_at(index), event.position().toPoint())

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._drag is None:
            super().mouseMoveEvent(event)
            return
        self._drag.move(event.position().toPoint())
        if self._drag.started:
            self.viewport().setCursor(Qt.CursorShape.SizeHorCursor)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._drag = None
        self.viewport().unsetCursor()
        super().mouseReleaseEvent(event)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        by_key = event.reason() == QContextMenuEvent.Reason.Keyboard
        index: QModelIndex = self.currentIndex() if by_key else self.indexAt(event.pos())
        if not index.isValid():
            return
        if not self.selectionModel().isSelected(index):
            self.setCurrentIndex(index)
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.commands.fill_menu(menu)
        menu.addSeparator()
        for header, section in ((self.rows, index.row()), (self.columns, index.column())):
            if header.named(section) is not None and (header is self.rows or self.matrix.table == "emission"):
                name = visible(self.matrix.headerData(section, header.orientation()), 30)
                header.fill_menu(menu.addMenu(literal(f"“{name}”")), section)
        menu.popup(self.viewport().mapToGlobal(self.visualRect(index).center()) if by_key else event.globalPos())
