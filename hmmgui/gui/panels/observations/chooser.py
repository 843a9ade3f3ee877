"""The menu of a document's sequences."""

from functools import partial
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QObject, Qt, Signal
from PySide6.QtWidgets import QHeaderView, QMenu, QTableView, QWidget, QWidgetAction

from hmmgui.gui.state.session import Session
from hmmgui.gui.widgets.controls import action, plain_tip
from hmmgui.gui.widgets.table_view import AnyIndex
from hmmgui.i18n import _
from hmmgui.scenario import Scenario
from hmmgui.scenario.edits import sequences
from hmmgui.scenario.typed.observations import parse_series
from hmmgui.text.numerals import shorten

MOST_LISTED = 12  # More than this scroll.
_NAME_END = 14  # The names in a corpus differ in their last characters.
_ROOT = QModelIndex()


class _Titles(QAbstractTableModel):
    def __init__(self, scenario: Scenario, parent: QObject) -> None:
        super().__init__(parent)
        self._scenario = scenario

    def rowCount(self, parent: AnyIndex = _ROOT) -> int:
        return len(self._scenario.sequences)

    def columnCount(self, parent: AnyIndex = _ROOT) -> int:
        return 3

    def data(self, index: AnyIndex, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        scenario, series = self._scenario, self._scenario.sequences[index.row()]
        if role == Qt.ItemDataRole.ToolTipRole:
            return plain_tip(shorten(scenario.sequence_name(index.row()), 200))
        if role != Qt.ItemDataRole.DisplayRole:
            return None
        joint = "" if scenario.alphabet.by_character else " " if scenario.open_vocabulary else ", "
        start = joint.join(scenario.observation_text(series, time) for time in range(min(20, len(series))))
        name = series.name if len(series.name) <= _NAME_END else "…" + series.name[-_NAME_END:]
        return (f"{index.row() + 1:,}", start, f"{name}  ({len(series):,})")[index.column()]


class SequenceMenu(QMenu):
    added = Signal()
    rename_requested = Signal()

    def __init__(self, session: Session, parent: QWidget) -> None:
        super().__init__(parent)
        self._session = session
        self.aboutToShow.connect(self._fill)

    def _fill(self) -> None:
        session, count = self._session, len(self._session.scenario.sequences)
        self.clear()
        if count > MOST_LISTED:
            self._add_list()
        else:
            for index in range(count):
                choose = partial(session.choose_sequence, index)
                action(self, _title(session.scenario, index), choose, checked=index == session.sequence_index)
        self.addSeparator()
        action(self, _("New sequence"), self._add)
        action(self, _("Rename"), self.rename_requested.emit).setEnabled(count > 0)
        action(self, _("Delete"), self._delete).setEnabled(count > 0)
        action(self, _("Delete all the others"), self._delete_others).setEnabled(count > 1)

    def _add_list(self) -> None:
        # Unlike a list view, a table with rows of one height asks only for the rows on show.
        view = QTableView(showGrid=False, wordWrap=False)
        view.setTabKeyNavigation(False)
        view.setAccessibleName(_("Sequences"))
        view.setModel(_Titles(self._session.scenario, view))
        view.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        view.verticalScrollBar().setStyleSheet(f"QScrollBar::handle {{ background: {self._session.palette.muted} }}")
        count, digit = len(self._session.scenario.sequences), self.fontMetrics().horizontalAdvance("0")
        view.setColumnWidth(0, digit * (len(f"{count:,}") + 2))
        view.setColumnWidth(2, digit * (_NAME_END + 10))
        view.horizontalHeader().setSectionResizeMode(1, QHeaderView.ResizeMode.Stretch)
        view.horizontalHeader().hide()
        view.verticalHeader().hide()
        view.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 6)
        view.setFixedSize(80 * digit, MOST_LISTED * view.verticalHeader().defaultSectionSize())
        view.clicked.connect(self._choose)
        view.activated.connect(self._choose)
        holder = QWidgetAction(self)
        holder.setDefaultWidget(view)
        self.addAction(holder)
        self.addAction(_("{count:,} sequences: scroll for the rest").format(count=count)).setEnabled(False)
        view.setCurrentIndex(view.model().index(self._session.sequence_index, 0))
        view.setFocus()

    def _choose(self, index: QModelIndex) -> None:
        self._session.choose_sequence(index.row())
        self.close()

    def _add(self) -> None:
        scenario = self._session.scenario
        empty, last = parse_series("", scenario), len(scenario.sequences)
        if self._session.edit(_("New sequence"), lambda now: sequences.add_sequences(now, [empty]), sequence=last):
            self.added.emit()

    def _delete(self) -> None:
        index = self._session.sequence_index
        self._session.edit(_("Delete sequence"), lambda scenario: sequences.remove_sequence(scenario, index))

    def _delete_others(self) -> None:
        index = self._session.sequence_index
        self._session.edit(_("Delete sequences"), lambda now: sequences.keep_only(now, index), sequence=0)


def _title(scenario: Scenario, index: int) -> str:
    return f"{shorten(scenario.sequence_name(index), 40)}  ({len(scenario.sequences[index]):,})"
