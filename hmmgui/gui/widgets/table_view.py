"""A read-only view of a Table of any length."""

from collections.abc import Container
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtGui import QGuiApplication, QKeySequence
from PySide6.QtWidgets import QHeaderView, QTableView, QWidget

from hmmgui.export.tables import to_tsv
from hmmgui.gui.state.session import Session
from hmmgui.gui.widgets.controls import action, plain_tip
from hmmgui.i18n import _
from hmmgui.table import Table, entry_text
from hmmgui.text.names import visible
from hmmgui.text.numerals import format_probability, without_long_nines

AnyIndex = QModelIndex | QPersistentModelIndex
_ROOT = QModelIndex()
_COPIED_AT_ONCE = 3_000  # Cells.
_WIDE = 400  # Pixels. The middle of a wider column may be out of sight, so its text begins at the left.


class _Model(QAbstractTableModel):
    table = Table.of("", [], [])
    digits = 4
    shares: Container[str] = ()
    wide: Container[int] = ()

    def rowCount(self, parent: AnyIndex = _ROOT) -> int:
        return self.table.length

    def columnCount(self, parent: AnyIndex = _ROOT) -> int:
        return len(self.table.header)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        shown = role == Qt.ItemDataRole.DisplayRole and orientation == Qt.Orientation.Horizontal
        return visible(self.table.header[section]) if shown and section < len(self.table.header) else None

    def data(self, index: AnyIndex, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if role == Qt.ItemDataRole.TextAlignmentRole:
            across = Qt.AlignmentFlag.AlignLeft if index.column() in self.wide else Qt.AlignmentFlag.AlignHCenter
            return across | Qt.AlignmentFlag.AlignVCenter
        if role not in (Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.ToolTipRole):
            return None
        entry = self.table.row(index.row())[index.column()]
        if entry is None:
            return None
        if role == Qt.ItemDataRole.ToolTipRole:
            return plain_tip(str(entry))
        if isinstance(entry, float):
            if self.table.header[index.column()] in self.shares and min(entry, 1 - entry) < 10**-self.digits:
                row = zip(self.table.header, self.table.row(index.row()), strict=False)
                if entry and sum(bool(each) for heading, each in row if heading in self.shares) > 1:
                    return f"≈ {round(entry)}"
            return without_long_nines(format_probability(entry, self.digits), self.digits)
        return visible(entry) if isinstance(entry, str) and entry.isspace() else entry_text(entry, self.digits)


class TableView(QTableView):
    def __init__(self, session: Session, name: str) -> None:
        super().__init__()
        self._session = session
        self._model = _Model(self)
        self.setModel(self._model)
        self.setAccessibleName(name)
        self.setTabKeyNavigation(False)
        self.setWordWrap(False)
        self.setCornerWidget(QWidget())  # In place of the frame that Qt draws between the scroll bars.
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.verticalHeader().hide()
        self.horizontalHeader().setHighlightSections(False)
        self.horizontalHeader().setResizeContentsPrecision(20)
        self.horizontalHeader().setStretchLastSection(True)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        copy = action(self, _("Copy table"), self.copy, QKeySequence.StandardKey.Copy)
        copy.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)

    @property
    def table(self) -> Table:
        return self._model.table

    @property
    def digits(self) -> int:
        return self._model.digits

    def round_off(self, headings: Container[str]) -> None:
        """In these columns, show what is below the last decimal place as ≈ 0. Tips and copies keep the number."""
        self._model.shares = headings

    def clear(self) -> None:
        self.show_table(Table.of("", [], []))

    def show_table(self, table: Table, digits: int = 4) -> None:
        self._model.beginResetModel()
        self._model.table, self._model.digits, self._model.wide = table, digits, ()
        self._model.endResetModel()
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 6)
        if len(table.header) <= 30:
            header = self.horizontalHeader()
            stretches = header.stretchLastSection()
            header.setStretchLastSection(False)  # Or the last column would be cut to the room that is left.
            header.resizeSections(QHeaderView.ResizeMode.ResizeToContents)
            self._model.wide = {column for column in range(header.count()) if header.sectionSize(column) > _WIDE}
            header.setStretchLastSection(stretches)

    def copy(self) -> None:
        table, session = self.table, self._session

        def copied(text: str) -> None:
            QGuiApplication.clipboard().setText(text)
            session.notify(_("The table is on the clipboard."))

        small = table.length * len(table.header) <= _COPIED_AT_ONCE
        session.jobs.run(
            "copy", lambda progress: to_tsv(table.reporting(progress)), copied, small=small, label=_("Copying…")
        )
