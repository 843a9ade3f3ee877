"""What can be done to the cells that are selected: copy, paste, clear, lock."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QMenu, QTableView

from hmmgui.export.tables import to_tsv
from hmmgui.gui.panels.tables.model import MatrixModel
from hmmgui.gui.panels.tables.pasting import SMALL_TEXT, paste_model_or
from hmmgui.gui.widgets.controls import action
from hmmgui.gui.widgets.key_names import native_keys
from hmmgui.i18n import _
from hmmgui.scenario import Cell, Scenario
from hmmgui.scenario.edits import values
from hmmgui.scenario.edits.pasted_matrix import paste_matrix, paste_variable
from hmmgui.scenario.grid import TableName
from hmmgui.scenario.parameter_tables import parameter_tables, variable_table
from hmmgui.table import Table

_SMALL_SELECTION = 10_000
_LARGEST_LOCK = 100_000


class Commands:
    def __init__(self, view: QTableView, model: MatrixModel) -> None:
        self._view, self._model, self._session = view, model, model.session

    def fill_menu(self, menu: QMenu) -> None:
        model = self._model
        action(menu, _("Copy") + native_keys("\tCtrl+C"), self.copy)
        action(menu, _("Copy table with headings"), self.copy_table)
        if not model.editable:
            return
        action(menu, _("Paste") + native_keys("\tCtrl+V"), self.paste)
        cell = self._current()
        menu.addSeparator()
        locked = values.is_locked(model.scenario, cell)
        action(menu, _("Unlock") if locked else _("Lock"), lambda: self.lock(not locked))
        if values.in_distribution(model.scenario, cell):
            table = cell.summed_in
            action(menu, _("Normalise"), lambda: self.normalise(table))
            if not model.scenario.partial:
                action(menu, _("Use my numbers as they are"), partial(self.use_as_typed, True))
            if model.transposable and table != "start":
                action(menu, _("Transpose"), self.transpose)

    def normalise(self, table: TableName) -> None:
        self._model.edit(_("Normalise"), lambda scenario: values.normalise(scenario, table))

    def use_as_typed(self, on: bool) -> None:
        label = _("Use my numbers as they are") if on else _("Require rows to sum to 1")
        self._session.edit(label, lambda scenario: replace(scenario, partial=on))

    def transpose(self) -> None:
        self._model.edit(_("Transpose"), lambda scenario: values.transpose(scenario, self._model.table))

    def copy(self) -> None:
        """The numbers alone; with nothing selected, the whole table. A spreadsheet would take 1/3 for a date."""
        rows, columns = self._extent()
        if not rows:
            self.copy_table()
            return
        scenario, places = self._model.scenario, [self._model.cell(0, column) for column in columns]
        grids = scenario.grids

        def numbers(index: int) -> list[float | None]:
            cells = (cell._replace(row=rows[index]) for cell in places)
            return [None if scenario.is_unused(cell) else float(grids[cell.table].values[cell[1:]]) for cell in cells]

        self._to_clipboard(Table("", [], len(rows), numbers), len(rows) * len(columns))

    def copy_table(self) -> None:
        scenario, emitting = self._model.scenario, self._model.table == "emission"
        table = (
            variable_table(scenario, scenario.parts[self._model.variable])
            if emitting
            else parameter_tables(scenario)[1]
        )
        self._to_clipboard(table, table.length * len(table.header))

    def paste(self) -> None:
        if not self.may_edit():
            return
        text, scenario, at = QGuiApplication.clipboard().text(), self._session.scenario, self._current()
        if self._model.search and len(text.split()) > 1:
            self._session.complain(_("Clear the search before you paste: some columns are hidden."))
            return

        paste = partial(paste_matrix, scenario, text, at)
        if at.table == "emission":
            own = at._replace(column=at.column - self._model.columns.start)
            paste = partial(paste_variable, scenario, self._model.variable, text, own)

        def pasted(after: Scenario) -> None:
            self._session.edit(_("Paste"), lambda _before: after)

        def paste_here() -> None:
            self._session.jobs.run("paste", paste, pasted, small=len(text) < SMALL_TEXT, label=_("Pasting…"))

        if scenario.numeric or scenario.symbols:
            paste_here()
        else:  # There is no table of emissions yet, so they too may be pasted here.
            paste_model_or(self._session, text, paste_here)

    def clear(self) -> None:
        if self.may_edit() and (cells := self._selected()):
            self._session.edit(_("Clear"), lambda scenario: values.set_entries(scenario, dict.fromkeys(cells, 0.0)))

    def lock(self, locked: bool) -> None:
        if cells := self._selected():
            self._session.edit(_("Lock") if locked else _("Unlock"), lambda now: values.set_locked(now, cells, locked))

    def may_edit(self) -> bool:
        if not self._model.editable:
            self._session.notify(_("These numbers are a preview, so they cannot be edited."))
        return self._model.editable

    def _current(self) -> Cell:
        """The top left of the selection."""
        ranges = self._view.selectionModel().selection().toList()
        if not ranges:
            return Cell(self._model.table, 0, self._model.columns.start)
        return self._model.cell(min(part.top() for part in ranges), min(part.left() for part in ranges))

    def _blocks(self) -> Iterator[tuple[range, range]]:
        for part in self._view.selectionModel().selection().toList():
            yield range(part.top(), part.bottom() + 1), range(part.left(), part.right() + 1)

    def _extent(self) -> tuple[list[int], list[int]]:
        blocks = list(self._blocks())
        rows, columns = (sorted({index for block in blocks for index in block[axis]}) for axis in (0, 1))
        return rows, columns

    def _selected(self) -> list[Cell]:
        if sum(len(rows) * len(columns) for rows, columns in self._blocks()) > _LARGEST_LOCK:
            self._session.complain(_("Select at most {most:,} cells for this.").format(most=_LARGEST_LOCK))
            return []
        return [self._model.cell(i, j) for rows, columns in self._blocks() for i in rows for j in columns]

    def _to_clipboard(self, table: Table, size: int) -> None:
        self._session.jobs.run(
            "copy",
            lambda _progress: to_tsv(table),
            QGuiApplication.clipboard().setText,
            small=size < _SMALL_SELECTION,
            label=_("Copying…"),
            follows_document=False,
        )
