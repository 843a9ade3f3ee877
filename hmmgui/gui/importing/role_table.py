"""The first rows of a data file, with a menu of roles above each column."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import QItemSelection, QItemSelectionModel, QPoint, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QMenu, QStyledItemDelegate, QStyleOptionViewItem

from hmmgui.data import ReadOptions
from hmmgui.data.options import ROLES
from hmmgui.data.preview import Preview
from hmmgui.gui.importing.preview_text import ROLE_NAMES, contents
from hmmgui.gui.state.session import Session
from hmmgui.gui.widgets.spaced_table import SpacedTable
from hmmgui.gui.widgets.table_view import AnyIndex
from hmmgui.i18n import _

_OPENING_KEYS = (Qt.Key.Key_Space, Qt.Key.Key_Menu)


class _Cells(QStyledItemDelegate):
    headed = False  # Whether the first row has the columns' names.

    def initStyleOption(self, option: QStyleOptionViewItem, index: AnyIndex, /) -> None:
        super().initStyleOption(option, index)
        option.font.setBold(self.headed and index.row() == 0)


class RoleTable(SpacedTable):
    chosen = Signal(object)  # Other options to read by.

    def __init__(self, session: Session) -> None:
        super().__init__(session, _("Preview"))
        self.menu = QMenu(self)
        self._cells = _Cells(self)
        self.setItemDelegate(self._cells)
        self.horizontalHeader().sectionClicked.connect(self._offer_roles)
        self.clicked.connect(lambda cell: self._choose_encoding(cell.row()))

    def show_preview(self, shown: Preview, options: ReadOptions) -> None:
        self._shown, self._options = shown, options
        self._undecoded = bool(shown.encodings) and not shown.reader.opening
        self._cells.headed = shown.reader.plan is not None
        place, scrolled = self.currentIndex().column(), self.horizontalScrollBar().value()
        self.show_table(contents(shown, self._undecoded))
        self.horizontalScrollBar().setValue(scrolled)
        plan, behaviours = shown.reader.plan, SpacedTable.SelectionBehavior
        self.setSelectionBehavior(behaviours.SelectColumns if plan else behaviours.SelectRows)
        if plan:
            observed, cell = QItemSelection(), self.model().index
            for index, column in enumerate(plan.sheet.columns):
                if plan.role(column) == "column":
                    observed.select(cell(0, index), cell(self.table.length - 1, index))
            self.selectionModel().setCurrentIndex(cell(0, place), QItemSelectionModel.SelectionFlag.NoUpdate)
            self.selectionModel().select(observed, QItemSelectionModel.SelectionFlag.ClearAndSelect)

    def keyPressEvent(self, event: QKeyEvent, /) -> None:
        if event.key() in _OPENING_KEYS:
            self._choose_encoding(max(0, self.currentIndex().row()))
            self._offer_roles(max(0, self.currentIndex().column()))
        else:
            super().keyPressEvent(event)

    def _choose_encoding(self, row: int) -> None:
        if self._undecoded:
            self.chosen.emit(replace(self._options, encoding=self._shown.encodings[row][0]))

    def _offer_roles(self, place: int) -> None:
        shown, options = self._shown, self._options
        if not (plan := shown.reader.plan):
            return
        columns = plan.sheet.columns
        column, here = columns[place], columns[place].reference
        choices = [(_(name), shown.with_role(options, column, role, alone=True)) for role, name in ROLE_NAMES.items()]
        if plan.column and not plan.wide and column not in plan.column:
            choices.insert(1, (_("Also observed"), shown.with_role(options, column, "column", alone=False)))
        if shown.doubt == ("time_column", [column]):
            once = replace(options, time_column=here, sequence_column=[each.reference for each in plan.sequence_column])
            choices = [
                (_("Time: sort the rows by it"), once),
                (
                    _("Time: a new sequence wherever it starts again"),
                    replace(once, sequence_column=[*(once.sequence_column or ()), here]),
                ),
                *(choice for choice in choices if choice[0] != _("Time")),
            ]
        first, last = (plan.column[0], plan.column[-1]) if plan.wide else (columns[0], columns[-1])
        rows = replace(options, **dict.fromkeys(ROLES))
        self.menu.clear()
        for text, chosen in choices:
            self.menu.addAction(text, partial(self.chosen.emit, chosen))
        if len(columns) > 1:
            self.menu.addSeparator()
            for text, wide in (
                (_("Each row is a sequence, from here"), f"{here}:{last.reference}"),
                (_("Each row is a sequence, up to here"), f"{first.reference}:{here}"),
            ):
                self.menu.addAction(text, partial(self.chosen.emit, replace(rows, wide=wide)))
        header = self.horizontalHeader()
        self.menu.popup(header.mapToGlobal(QPoint(max(0, header.sectionViewportPosition(place)), header.height())))
