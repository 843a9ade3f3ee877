"""One variable's emissions: a heading, a table, and the states' densities if it is a number."""

import csv
import re
from functools import partial, reduce

from PySide6.QtCore import QPoint, QRect, Qt
from PySide6.QtWidgets import QLineEdit, QMenu, QWidget

from hmmgui.core import Form
from hmmgui.gui.panels.tables.curves import Curves
from hmmgui.gui.panels.tables.heading import HEIGHT, Heading
from hmmgui.gui.panels.tables.view import HEADER, SCROLL_BAR, MatrixView
from hmmgui.gui.panels.variable_menu import fill_adding_menu, fill_variable_menu
from hmmgui.gui.state.session import Session
from hmmgui.gui.widgets.controls import button
from hmmgui.gui.widgets.editors import NameEditor
from hmmgui.i18n import _
from hmmgui.scenario import Cell, Part
from hmmgui.scenario.edits import structure
from hmmgui.scenario.edits.variables import rename_variable
from hmmgui.scenario.labels import part_title, variable_name
from hmmgui.steps.formula.books import BOOKS
from hmmgui.text.lists import quote
from hmmgui.text.names import visible

_SEARCHED_FROM = 13  # Symbols.
_PLOT_SHARES = {1: 0.5, 2: 0.4, 3: 0.32}  # Of the width, by the table's columns. With more, the plots go beneath.
_LEAST_PLOT_SHARE = 0.25
_PLOT_HEIGHT, _TALLEST_PLOT = 68, 150
_MOST_PLOTS = 4


def frame_height(form: Form, scale: float) -> int:
    """What a variable takes besides its rows and any scroll bar."""
    return round(HEIGHT * scale) + (round(HEADER * scale) + plots_beneath(form) if form.n_columns else 0)


def plots_beneath(form: Form) -> int:
    """Their height."""
    return _PLOT_HEIGHT if _has_plots(form) and not _plot_share(form) else 0


def _plot_share(form: Form) -> float:
    return _PLOT_SHARES.get(form.n_columns, 0) if _has_plots(form) and form.width == 1 else 0


def _has_plots(form: Form) -> bool:
    return form.n_columns > 0 and not form.symbolic


class VariableTable(QWidget):
    def __init__(self, session: Session, number: int, parent: QWidget) -> None:
        super().__init__(parent)
        self._session, self.number = session, number
        self.view = MatrixView(session, "emission", _("Emissions"), number)
        self.search = QLineEdit(placeholderText=_("Find…"), clearButtonEnabled=True)
        self.search.setAccessibleName(_("Find a symbol"))
        self.search.setStyleSheet("QLineEdit { padding: 0 4px }")
        self.add_symbol = button(_("+ Symbol"), self._ask_for_symbols, _("Add one symbol, or several"), "quiet")
        self.menu = QMenu(self)
        self.options = button(_("Variable ▾"), self.menu, _("Its family, its name, and further variables"), "quiet")
        self.tools = (self.search, self.add_symbol, self.options)
        self.heading = Heading(self.view, *self.tools)
        self.plots: list[Curves] = []
        self.scroll_bar = 0  # Its height, where the columns need one.
        self._beside = 0  # The width of the plot beside the table.
        for child in (self.heading, self.view):
            child.setParent(self)
        self.heading.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.heading.customContextMenuRequested.connect(self._show_menu)
        self.heading.double_clicked.connect(self.ask_for_name)
        self.menu.aboutToShow.connect(self._fill_menu)
        self.search.returnPressed.connect(self.view.setFocus)
        self.view.selectionModel().currentChanged.connect(self._follow_selection)

    @property
    def part(self) -> Part:
        return self.view.matrix.scenario.parts[self.number]

    def refresh(self) -> None:
        scenario = self._session.shown
        searched = len(scenario.variables[self.number].symbols) >= _SEARCHED_FROM
        self.view.refresh(self.search.text() if searched else "")
        form = scenario.variables[self.number].form
        count = min(form.width, _MOST_PLOTS) if scenario.hidden and scenario.states and _has_plots(form) else 0
        while len(self.plots) > count:
            plot = self.plots.pop()
            plot.hide()
            plot.deleteLater()
        while len(self.plots) < count:
            self.plots.append(Curves(self._session, self.number))
            self.plots[-1].setParent(self)
            self.plots[-1].show()
        if scenario.hidden:
            editable = self.view.matrix.editable and not self._session.settings.presenting
            self.search.setVisible(searched)
            self.add_symbol.setVisible(form.symbolic and editable)
            self.options.setVisible(scenario.numeric and editable)
            self._follow_selection()

    def fit_width(self, width: int) -> None:
        """A plot beside the table shrinks, and then goes, before the columns scroll."""
        share = _plot_share(self.part.form)
        least = round(width * min(share, _LEAST_PLOT_SHARE))
        for beside in (round(width * share), least, 0):
            self._beside, self.scroll_bar = beside, SCROLL_BAR * self.view.fit_width(width, beside)
            if not (self.scroll_bar and share):
                break

    def arrange(self, box: QRect, row_height: int) -> None:
        form, width, top = self.part.form, box.width(), self.heading.maximumHeight()
        whole = frame_height(form, self._session.settings.text_scale) + self.view.matrix.rowCount() * row_height
        beside, beneath = self._beside, plots_beneath(form) * (box.height() >= whole)
        height = box.height() - top - beneath
        self.setGeometry(box)
        self.search.setMaximumWidth(round(0.3 * width))
        self.heading.setGeometry(0, 0, width, top)
        self.view.setGeometry(0, top, width - beside, height)
        self.view.set_row_height(row_height)
        for place, plot in enumerate(self.plots):
            plot.setVisible(bool(beside or beneath))
            if beside:
                plot.setGeometry(width - beside, top, beside, min(height, _TALLEST_PLOT))
            elif beneath:
                plot.setGeometry(place * width // len(self.plots), top + height, width // len(self.plots), beneath)

    def redraw(self) -> None:
        for plot in self.plots:
            plot.redraw()

    def select(self, cell: Cell) -> None:
        if not self.view.matrix.index_of(cell).isValid():
            self.search.clear()
        self.view.select(cell)

    def ask_for_name(self) -> None:
        if self.part.form.family.by_state or not self.view.commands.may_edit():
            return
        session, part = self._session, self.part

        def accept(text: str) -> bool:
            names = _names_in(text) if part.form.width > 1 else [text]
            return text == shown or session.edit(
                _("Rename variable"), partial(rename_variable, number=self.number, names=names)
            )

        names = (variable_name(session.scenario, index) for index in range(part.observed.start, part.observed.stop))
        shown = ", ".join(quote(name) if "," in name and part.form.width > 1 else name for name in names)
        NameEditor(session, self, self.heading.geometry(), shown, accept).setAccessibleName(_("Rename variable"))

    def _follow_selection(self) -> None:
        """Where a multivariate variable has more columns than plots, they include that of the current cell."""
        scenario, part, index = self.view.matrix.scenario, self.part, self.view.currentIndex()
        first = 0
        if part.form.width > _MOST_PLOTS and index.isValid():
            column = self.view.matrix.cell_at(index).column
            first = scenario.form.block_at(column).variables_of(column)[0] - part.observed.start
        first = min(first - first % _MOST_PLOTS, part.form.width - len(self.plots))
        for place, plot in enumerate(self.plots):
            plot.index = first + place
        self.redraw()
        settings, title = self._session.settings, part_title(scenario, part)
        if scenario.symbolic:
            lettered = BOOKS[settings.notation.book].start.startswith("π") and not settings.presenting
            title = _("Emissions B") if lettered else _("Emissions")
            if name := part.variable.names[0]:
                title += f"  ·  {visible(name, 40)}"
        self.heading.refresh(title)

    def _show_menu(self, position: QPoint) -> None:
        if self.view.commands.may_edit():
            self.menu.popup(self.heading.mapToGlobal(position))

    def _fill_menu(self) -> None:
        fill_variable_menu(self.menu, self._session, self.window(), self.number)
        self.menu.addSeparator()
        fill_adding_menu(self.menu.addMenu(_("Add variable")), self._session, self.window())

    def _ask_for_symbols(self) -> None:
        editor = NameEditor(self._session, self, self.heading.geometry(), "", self._add_symbols)
        editor.setPlaceholderText(_("New symbols, with commas between them"))
        editor.setAccessibleName(_("New symbols"))

    def _add_symbols(self, text: str) -> bool:
        names: list[str | None] = [*_names_in(text)] or [None]
        first = self.part.columns.stop
        added = self.view.matrix.edit(_("Add symbol"), lambda scenario: reduce(structure.add_symbol, names, scenario))
        if added and self._session.scenario.states:
            self._session.revealed.emit(Cell("emission", 0, first))
        return added


def _names_in(text: str) -> list[str]:
    cells = next(csv.reader([re.sub("[，、\t\r\n]", ",", text)], skipinitialspace=True))
    return [name for name in cells if name.strip()]
