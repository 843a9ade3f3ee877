"""The menu of a document's sequences."""

from functools import partial
from typing import Any

from PySide6.QtCore import QAbstractListModel, QModelIndex, QObject, Qt, Signal
from PySide6.QtWidgets import QHeaderView, QMenu, QTableView, QWidget, QWidgetAction

from hmmgui.gui.session import Session
from hmmgui.gui.table_view import AnyIndex
from hmmgui.gui.widgets import action
from hmmgui.i18n import _
from hmmgui.numerals import shorten
from hmmgui.scenario import Scenario, sequences
from hmmgui.scenario.typed_observations import parse_series

_MOST_LISTED = 12  # More than this scroll.
_ROOT = QModelIndex()


class _Titles(QAbstractListModel):
    def __init__(self, scenario: Scenario, parent: QObject) -> None:
        super().__init__(parent)
        self._scenario = scenario

    def rowCount(self, parent: AnyIndex = _ROOT) -> int:
        return len(self._scenario.sequences)

    def data(self, index: AnyIndex, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if role != Qt.ItemDataRole.DisplayRole:
            return None
        scenario, series = self._scenario, self._scenario.sequences[index.row()]
        joint = " " if scenario.open_vocabulary else ", "
        start = joint.join(scenario.observation_text(series, time) for time in range(min(20, len(series))))
        return f"{_title(scenario, index.row())}   {start}"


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
        if count > _MOST_LISTED:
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
        view.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        view.horizontalHeader().hide()
        view.verticalHeader().hide()
        view.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 6)
        view.setFixedSize(520, _MOST_LISTED * view.verticalHeader().defaultSectionSize())
        view.clicked.connect(self._choose)
        view.activated.connect(self._choose)
        holder = QWidgetAction(self)
        holder.setDefaultWidget(view)
        self.addAction(holder)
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
