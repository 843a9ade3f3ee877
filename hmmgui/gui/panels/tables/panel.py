"""The card with both tables."""

import csv
import re
from functools import reduce
from itertools import pairwise

from PySide6.QtCore import QRect
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QLineEdit, QWidget

from hmmgui.gui.panels.tables.heading import Heading
from hmmgui.gui.panels.tables.view import SCROLL_BAR, MatrixView
from hmmgui.gui.state.session import Session
from hmmgui.gui.widgets.controls import button, column, label, plain_tip, set_role
from hmmgui.gui.widgets.editors import NameEditor
from hmmgui.i18n import _
from hmmgui.scenario import Cell
from hmmgui.scenario.edits import structure
from hmmgui.scenario.parameter_tables import parameter_tables
from hmmgui.steps.formula.books import BOOKS
from hmmgui.table import Table

_SEARCHED_FROM = 13  # Symbols.
_LOWEST_ROW, _SCROLLED_ROW, _HIGHEST_ROW = 16, 21, 31


class TablesPanel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.transitions = MatrixView(session, "transition", _("Transitions"))
        self.emissions = MatrixView(session, "emission", _("Emissions"))
        self._views = (self.transitions, self.emissions)
        self.search = QLineEdit(placeholderText=_("Find a symbol"), clearButtonEnabled=True)
        self.search.setMaximumWidth(150)
        self.search.setAccessibleName(_("Find a symbol"))
        self.search.setStyleSheet("QLineEdit { padding: 0 4px }")
        self.add_symbol = button(_("+ Symbol"), self._ask_for_symbols, _("Add one symbol, or several"), "quiet")
        self.headings = (Heading(self.transitions), Heading(self.emissions, self.search, self.add_symbol))
        self.note = label(role="muted", wrap=True)
        self.note.setContentsMargins(0, 4, 0, 0)
        first, second = self.headings
        self._layout = column(first, self.transitions, second, self.emissions, self.note, None, spacing=0)
        self._layout.insertSpacing(2, 6)
        self.setLayout(self._layout)
        menders = [each for line in self.headings for each in (line.transpose, line.normalise, line.fill)]
        for one, next_one in pairwise([*self._views, *menders, self.search, self.add_symbol]):
            self.setTabOrder(one, next_one)
        for view in self._views:
            self._layout.setStretchFactor(view, 1000)
            view.matrix.refused.connect(self._refuse)
            view.selectionModel().currentChanged.connect(self._show_headings)
            view.itemDelegate().closeEditor.connect(self._show_note)
        self.search.textChanged.connect(self._refresh)
        self.search.returnPressed.connect(self.emissions.setFocus)
        session.opened.connect(self._start_afresh)
        for signal in (session.changed, session.previewed, session.restyled):
            signal.connect(self._refresh)
        session.explained.connect(self._follow_step)
        session.pointed.connect(self._follow_pointer)
        session.revealed.connect(self._reveal)
        self._refresh()

    def tables(self) -> list[Table]:
        return parameter_tables(self._session.shown)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()

    def _start_afresh(self) -> None:
        self.search.clear()
        for view in self._views:
            view.reset()
            view.scrollToTop()
            view.horizontalScrollBar().setValue(0)

    def _refresh(self) -> None:
        scenario = self._session.shown
        searched = len(scenario.symbols) >= _SEARCHED_FROM
        self.transitions.refresh()
        self.emissions.refresh(self.search.text() if searched else "")
        self.search.setVisible(searched)
        presenting = self._session.settings.presenting
        self.add_symbol.setVisible(scenario.symbolic and self.emissions.matrix.editable and not presenting)
        self.headings[1].setVisible(scenario.hidden)
        for view in self._views:
            view.setVisible(view.matrix.rowCount() > 0 and view.matrix.columnCount() > 0)
        self._show_headings()
        self._show_note()

    def _show_headings(self) -> None:
        scenario = self._session.shown
        if self._session.settings.presenting:
            titles = _("Start and transitions"), _("Emissions")
        elif BOOKS[self._session.settings.notation.book].start.startswith("π"):
            titles = _("Start π and transitions A  (from row, to column)"), _("Emissions B")
        else:
            titles = _("Start and transitions  (from row, to column)"), _("Emissions")
        if scenario.numeric and len(scenario.variables) == 1:
            titles = titles[0], _("{family} emissions").format(family=_(scenario.form.family.title))
        self.headings[0].refresh(titles[0])
        self.headings[1].refresh(titles[1])

    def _show_note(self) -> None:
        self.note.setToolTip(plain_tip("\n".join(found.message for found in self._session.shown.review.notices[:20])))
        self._put_note(self._remark(), "muted")

    def _remark(self) -> str:
        scenario = self._session.shown
        notices = scenario.review.notices
        if not scenario.states:
            return _("The tables appear with the first state.")
        if scenario.symbolic and not scenario.symbols:
            return _("No symbols yet. Press + Symbol, or type some observations.")
        if scenario.hidden and not self.emissions.matrix.columnCount():
            return _("No symbol holds “{text}”.").format(text=self.search.text().strip())
        if self._session.preview and self._session.preview_before:
            return _("A preview: ▲ rose, ▼ fell. Point at a value to see what it was.")
        if self._session.preview:
            return _("A preview, so it cannot be edited.")
        if len(notices) > 1:
            text = _("{count} rows are off by what looks like rounding, so they are scaled to sum to 1.")
            return text.format(count=len(notices))
        if notices:
            return notices[0].message
        if scenario.start_before:
            return _("The start is for the step before the first observation.")
        if scenario.partial:
            return _("An excerpt of a larger model: its rows may sum to less than 1.")
        return _("A visible chain: the states themselves are observed.") if not scenario.hidden else ""

    def _refuse(self, reason: str) -> None:
        self._session.complain(reason)
        self._put_note(reason, "error")

    def _put_note(self, text: str, role: str) -> None:
        self.note.setText(text)
        self.note.setVisible(bool(text))
        set_role(self.note, role)
        self._fit()

    def _fit(self) -> None:
        """Rows grow lower before a table has to scroll."""
        scale = self._session.settings.text_scale
        views = [view for view in self._views if not view.isHidden()]
        frames = [SCROLL_BAR * view.fit_width(self.width()) + view.columns.thickness for view in views]
        note = 0 if self.note.isHidden() else self.note.heightForWidth(self.width())
        room = (
            self.height() - sum(frames) - note - 6 - sum(h.maximumHeight() for h in self.headings if not h.isHidden())
        )
        count = len(self._session.shown.states)
        height = min(room // max(1, count * len(views)), round(_HIGHEST_ROW * scale))
        if height < round(_LOWEST_ROW * scale):
            height = round(_SCROLLED_ROW * scale)
        for view, frame in zip(views, frames, strict=True):
            if height != view.rows.defaultSectionSize():
                view.rows.setDefaultSectionSize(height)
                view.updateGeometries()  # Qt leaves the scroll range as it was for the former rows.
            view.setMaximumHeight(max(view.minimumHeight(), frame + count * height))

    def _follow_step(self) -> None:
        for view in self._views:
            view.bring_into_view(self._session.highlight.parameters)

    def _follow_pointer(self) -> None:
        cell = self._session.pointed_cell
        for view in self._views:
            view.bring_into_view([cell] if cell else [])

    def _reveal(self, cell: Cell) -> None:
        view = self.emissions if cell.table == "emission" else self.transitions
        if not view.matrix.index_of(cell).isValid():
            self.search.clear()
        index = view.matrix.index_of(cell)
        view.setFocus()
        view.setCurrentIndex(index)
        view.scrollTo(index)

    def _ask_for_symbols(self) -> None:
        box = QRect(self.headings[1].geometry())
        editor = NameEditor(self._session, self, box, "", self._add_symbols)
        editor.setPlaceholderText(_("New symbols, with commas between them"))
        editor.setAccessibleName(_("New symbols"))

    def _add_symbols(self, text: str) -> bool:
        cells = next(csv.reader([re.sub("[，、\t\r\n]", ",", text)], skipinitialspace=True))
        names: list[str | None] = [name for name in cells if name.strip()] or [None]
        first = len(self._session.scenario.symbols)
        added = self._session.edit(_("Add symbol"), lambda scenario: reduce(structure.add_symbol, names, scenario))
        if added and self._session.scenario.states:
            self._reveal(Cell("emission", 0, first))
        return added
