"""A table of parameters as Qt sees it. Nothing is stored for a cell: all is read from the document when asked."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QObject, Qt, Signal

from hmmgui.errors import InputError
from hmmgui.figures.graph.wording import value_label
from hmmgui.gui.state.session import Session
from hmmgui.gui.widgets.controls import plain_tip
from hmmgui.gui.widgets.table_view import AnyIndex
from hmmgui.i18n import _
from hmmgui.scenario import Cell, Scenario
from hmmgui.scenario.edits import values
from hmmgui.scenario.edits.variables import edit_variable
from hmmgui.scenario.grid import TableName
from hmmgui.scenario.labels import parameter_name, part_columns
from hmmgui.scenario.review import Finding
from hmmgui.steps.formula.writer import used_value, value_before
from hmmgui.text.intervals import interval_text
from hmmgui.text.numerals import exact_text, format_number

if TYPE_CHECKING:
    from hmmgui.learning.checking.bootstrap import Intervals

Role = Qt.ItemDataRole
_ROOT = QModelIndex()
_FIXED = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable
_EDITABLE = _FIXED | Qt.ItemFlag.ItemIsEditable
_SHORT_ROW = 12  # In a longer row, small probabilities are usual, and keep their digits.


class MatrixModel(QAbstractTableModel):
    """One variable's emissions; or the start, the transitions and the end, side by side."""

    refused = Signal(str)

    def __init__(self, session: Session, table: TableName, variable: int, parent: QObject) -> None:
        super().__init__(parent)
        self.session, self.table, self.variable = session, table, variable
        self.columns = range(0)  # The variable's, in the emission table.
        self.scenario = session.shown
        self.problems: dict[tuple[TableName, int], Finding] = {}
        self.search = ""
        self._intervals: Intervals | None = None
        self._names: Sequence[str] = ()
        self._sources: Sequence[int] = ()  # Of the columns on show, among `_names`.
        self._rows = 0
        self.refresh()

    def refresh(self, search: str | None = None) -> None:
        scenario, self._intervals = self.session.shown, self.session.intervals
        part = scenario.parts[self.variable] if self.table == "emission" and scenario.hidden else None
        names = part_columns(scenario, part) if part else ()
        if self.table == "transition":
            names = (_("start"), *scenario.targets)
        search = self.search if search is None else search
        sources = self._sources
        self.scenario, before = scenario, self.scenario
        if search != self.search or (names is not self._names and names != self._names):
            sources = self._matching(names, search.strip() if part and part.form.symbolic else "")
        reshaped = (len(scenario.states), len(sources)) != (self._rows, len(self._sources)) or search != self.search
        if reshaped:
            self.scenario = before
            self.beginResetModel()
        self.scenario, self.search, self.columns = scenario, search, part.columns if part else range(0)
        self._names, self._sources, self._rows = names, sources, len(scenario.states)
        self.problems = {
            (found.table, found.row): found
            for found in reversed(scenario.review.problems)
            if self.holds(Cell(found.table, found.row, found.column)) and self._rows and sources
        }
        if reshaped:
            self.endResetModel()

    def _matching(self, names: Sequence[str], search: str) -> Sequence[int]:
        """First the symbol that this very word is read as, then those that begin with it, then those that hold it."""
        if not search:
            return range(len(names))
        wanted, itself = search.casefold(), names.index(search) if search in names else None
        if self.scenario.open_vocabulary:
            itself = self.scenario.alphabet.find(search)
        found = [index for index, name in enumerate(names) if wanted in name.casefold() and index != itself]
        found.sort(key=lambda index: not names[index].casefold().startswith(wanted))
        return found if itself is None else [itself, *found]

    @property
    def editable(self) -> bool:
        return self.session.preview is None

    @property
    def symbolic(self) -> bool:
        """Whether its columns are symbols."""
        return bool(self.columns) and self.scenario.variables[self.variable].form.symbolic

    @property
    def transposable(self) -> bool:
        return len(self.columns) == self._rows > 1 and self.symbolic if self.table == "emission" else self._rows > 1

    def edit(self, label: str, change: Callable[[Scenario], Scenario]) -> bool:
        """For a variable's table, `change` is given the document as if it had no other variable."""
        own = partial(edit_variable, number=self.variable, edit=change)
        return self.session.edit(label, own if self.table == "emission" else change)

    def holds(self, cell: Cell) -> bool:
        return cell.column in self.columns if cell.table == "emission" else self.table != "emission"

    def cell(self, row: int, column: int) -> Cell:
        if self.table == "emission":
            return Cell("emission", row, self.columns[self._sources[column]])
        return Cell.move(row, column - 1, self._rows) if column else Cell("start", row)

    def cell_at(self, index: AnyIndex) -> Cell:
        return self.cell(index.row(), index.column())

    def index_of(self, cell: Cell) -> QModelIndex:
        """Invalid where the cell is in another table, or is hidden by the search."""
        if not self.holds(cell):
            return QModelIndex()
        if cell.table != "emission":
            return self.index(cell.row, 0 if cell.table == "start" else cell.target(self._rows) + 1)
        own = cell.column - self.columns.start
        return self.index(cell.row, self._sources.index(own)) if own in self._sources else QModelIndex()

    def column_name(self, column: int) -> str:
        return self._names[self._sources[column]]

    def label(self, cell: Cell, digits: int = 0) -> str:
        if self.scenario.is_unused(cell):
            return "–"
        training = self.session.preview is not None and self.columnCount() <= _SHORT_ROW
        return value_label(self.scenario, cell, digits or self.session.settings.notation.digits, training)

    def interval(self, cell: Cell, digits: int = 2) -> str:
        """Empty unless intervals are on show and the number is uncertain."""
        low, high = self._intervals.of(cell) if self._intervals and not self.scenario.is_unused(cell) else (0, 0)
        low, high = (float("inf") if self.scenario.as_good_as_infinite(cell, end) else end for end in (low, high))
        return interval_text(low, high, digits) if low < high else ""

    def problem_at(self, cell: Cell) -> Finding | None:
        return self.problems.get((cell.summed_in, 0 if cell.table == "start" else cell.row))

    def former_value(self, cell: Cell) -> float | None:
        """During a preview, what the cell held before, if that was something else."""
        before = self.session.preview_before
        grid = before.grids.get(cell.table) if before and self.session.preview else None
        if (
            self.scenario.is_unused(cell)
            or before is None
            or grid is None
            or grid.values.shape != self.scenario.grids[cell.table].values.shape
        ):
            return None
        old, new = value_before(before, cell), self.scenario.value(cell)
        return old if abs(new - old) > 1e-9 * max(abs(new), abs(old)) else None

    def rowCount(self, parent: AnyIndex = _ROOT) -> int:
        return 0 if parent.isValid() else self._rows

    def columnCount(self, parent: AnyIndex = _ROOT) -> int:
        return 0 if parent.isValid() else len(self._sources)

    def flags(self, index: AnyIndex) -> Qt.ItemFlag:
        return (
            _EDITABLE
            if self.editable and not (index.isValid() and self.scenario.is_unused(self.cell_at(index)))
            else _FIXED
        )

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if role not in (Role.DisplayRole, Role.ToolTipRole):
            return None
        across = orientation == Qt.Orientation.Horizontal
        if not 0 <= section < (len(self._sources) if across else self._rows):
            return None
        name = self.column_name(section) if across else self.scenario.states[section]
        return name if role == Role.DisplayRole else plain_tip(name)

    def data(self, index: AnyIndex, role: int = Role.DisplayRole) -> Any:
        if role not in (Role.DisplayRole, Role.EditRole, Role.ToolTipRole) or not index.isValid():
            return None
        cell = self.cell_at(index)
        if role == Role.ToolTipRole:
            return "".join(map(plain_tip, self._tip(cell)))
        return self.label(cell) if role == Role.DisplayRole else self.scenario.grids[cell.table].text(*cell[1:])

    def setData(self, index: AnyIndex, value: Any, role: int = Role.EditRole) -> bool:
        if not self.editable:
            return False
        try:
            self.scenario.require_used(self.cell_at(index))
            edited = values.set_entries(self.session.scenario, {self.cell_at(index): value})
        except InputError as error:
            self.refused.emit(str(error))
            return False
        return self.session.edit(_("Change a value"), lambda _before: edited)

    def _tip(self, cell: Cell) -> list[str]:
        scenario = self.scenario
        if scenario.is_unused(cell):
            return [_("“{state}” is silent, so it has no emissions.").format(state=scenario.states[cell.row])]
        spellings = dict.fromkeys([scenario.grids[cell.table].text(*cell[1:]), exact_text(scenario.value(cell))])
        lines = [" = ".join([parameter_name(scenario, cell), *spellings])]
        if not scenario.review.problems and (used := format_number(used_value(scenario, cell), 6)) != format_number(
            scenario.value(cell), 6
        ):
            lines.append(_("It is used as {value}, since its row is scaled to sum to 1.").format(value=used))
        if (old := self.former_value(cell)) is not None:
            lines.append(_("It was {value}.").format(value=exact_text(old)))
        if interval := self.interval(cell, 3):
            lines.append(_("95% interval: {interval}").format(interval=interval))
        if problem := self.problem_at(cell):
            lines.append(problem.message)
        if values.is_locked(scenario, cell):
            lines.append(_("Locked: dragging and training leave it alone."))
        elif self.editable:
            lines.append(_("Type over it, or drag it sideways."))
        return lines
