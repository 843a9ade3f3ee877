"""The tables of a decoded sequence, and their export."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import QModelIndex, Signal
from PySide6.QtWidgets import QButtonGroup, QMenu, QWidget

from hmmgui.data.segments import Decoded, decode, segments_table, steps_table
from hmmgui.export import exportable
from hmmgui.gui.exporting.delivery import ask_path, to_file
from hmmgui.gui.state.kept import Kept, selected_row
from hmmgui.gui.state.session import Session
from hmmgui.gui.widgets.controls import action, button, column, row
from hmmgui.gui.widgets.spaced_table import SpacedTable
from hmmgui.i18n import _
from hmmgui.progress import Progress
from hmmgui.table import Table

TableMaker = Callable[[Sequence[Decoded], int], Table]
_TABLES: tuple[TableMaker, ...] = (segments_table, steps_table)
_AROUND_A_STEP = 10


class DecodedTables(QWidget):
    steps_chosen = Signal(int, int)
    width_wanted = Signal(int)

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._decoded: Decoded | None = None
        self._revision = -1
        self.table = SpacedTable(session, _("Decoded states"))
        self.table.clicked.connect(self._choose_row)
        self.table.activated.connect(self._choose_row)
        self.tabs = QButtonGroup(self)
        tips = (_("Each run of one state. Click one to zoom to it."), _("Each step’s state and posteriors"))
        for index, (text, tip) in enumerate(zip((_("Segments"), _("Steps")), tips, strict=True)):
            tab = button(text, self._fill, tip, "subtab")
            tab.setCheckable(True)
            tab.setChecked(index == 0)
            self.tabs.addButton(tab, index)
        self.export_menu = QMenu(self)
        action(self.export_menu, _("This sequence…"), partial(self._export, everything=False))
        action(self.export_menu, _("All sequences…"), partial(self._export, everything=True))
        self.export = button(_("Export…"), self._offer_export, _("Save this table as CSV"), "quiet")
        self.setLayout(column(row(*self.tabs.buttons(), None, self.export, spacing=2), self.table))

    def show_decoded(self, decoded: Decoded) -> None:
        self._decoded, self._revision = decoded, self._session.revision
        self.table.round_off({f"P({name})" for name in decoded.scenario.grouping.names})
        self._fill()

    def kept(self) -> dict[str, Kept]:
        by_step = Kept(
            lambda: self.tabs.checkedId() == 1 or None, lambda on: self.tabs.button(bool(on)).setChecked(True)
        )
        return {"by_step": by_step, **selected_row("list", self.table)}

    def release(self) -> None:
        self._decoded = None
        self.table.clear()

    def tables(self) -> list[Table]:
        decoded, first_time = self._current, self._session.settings.notation.first_time
        return [make([decoded], first_time) for make in _TABLES] if decoded else []

    @property
    def _current(self) -> Decoded | None:
        return self._decoded if self._revision == self._session.revision else None

    def _fill(self) -> None:
        if tables := self.tables():
            by_step, series = self.tabs.checkedId(), self._session.series
            timed = series is not None and series.times is not None
            first = tables[0].header.index(_("first t"))
            self.table.dispensable = (first, first + 1) if timed and not by_step else ()  # The times say the same.
            self.table.show_table(tables[by_step], self._session.settings.notation.digits)
            if not by_step:
                self.width_wanted.emit(self.table.least_width)

    def _choose_row(self, index: QModelIndex) -> None:
        if decoded := self._current:
            number = index.row()
            start, end = (number, number + 1) if self.tabs.checkedId() else decoded.bounds[number : number + 2].tolist()
            self.steps_chosen.emit(max(0, start - _AROUND_A_STEP), min(len(decoded.path), end + _AROUND_A_STEP))

    def _offer_export(self) -> None:
        if len(self._session.scenario.sequences) > 1:
            self.export_menu.popup(self.export.mapToGlobal(self.export.rect().bottomLeft()))
        else:
            self._export(everything=False)

    def _export(self, *, everything: bool) -> None:
        if not (shown := self._current):
            return
        make, notation = _TABLES[self.tabs.checkedId()], self._session.settings.notation

        def write(suffix: str, progress: Progress) -> exportable.Made:
            table = make(decode(shown.scenario) if everything else [shown], notation.first_time)
            return exportable.table(table, notation.digits).make(suffix, progress)

        thing = exportable.Exportable(self.table.table.title, {".csv": "CSV"}, write)
        if path := ask_path(self._session, self, thing, [".csv"]):
            to_file(self._session, self, thing, path)
