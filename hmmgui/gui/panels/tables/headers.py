"""The names of states and symbols along a table's edges: shown, renamed in place, and dragged into order."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from PySide6.QtCore import QItemSelection, QPoint, QPointF, QRect, QSize, Qt
from PySide6.QtGui import QColor, QPainter, QPen
from PySide6.QtWidgets import QHeaderView, QMenu, QTableView

from hmmgui.figures.profile import states_palette
from hmmgui.gui.panels.model_actions import add_silent_action, remove_states_asking, remove_symbols_asking
from hmmgui.gui.panels.tables.cells import SMALLEST_SIZE, fitted, text_width
from hmmgui.gui.panels.tables.model import MatrixModel
from hmmgui.gui.widgets.controls import action
from hmmgui.gui.widgets.editors import NameEditor
from hmmgui.i18n import N_, _
from hmmgui.scenario import Scenario
from hmmgui.scenario.edits import structure
from hmmgui.scenario.labels import brief_heading
from hmmgui.scenario.review import Finding
from hmmgui.text.names import initials, visible
from hmmgui.text.numerals import format_probability

Align = Qt.AlignmentFlag
NAME_SIZE, HEADING_SIZE = 13, 12
_MOST_INITIALS = 5  # More states are not remembered by them.


@dataclass(frozen=True)
class _Kind:
    rename: Callable[[Scenario, int, str], Scenario]
    move: Callable[[Scenario, int, int], Scenario]
    labels: tuple[str, str, str]  # Of those two, and of removing.


_STATE = _Kind(
    structure.rename_state,
    structure.move_state,
    (N_("Rename state"), N_("Move state"), N_("Remove state")),
)
_SYMBOL = _Kind(
    structure.rename_symbol,
    structure.move_symbol,
    (N_("Rename symbol"), N_("Move symbol"), N_("Remove symbol")),
)


class NameHeader(QHeaderView):
    def __init__(self, orientation: Qt.Orientation, model: MatrixModel, view: QTableView) -> None:
        super().__init__(orientation, view)
        self._model, self._view = model, view
        self._across = orientation == Qt.Orientation.Horizontal
        self._kind = _SYMBOL if self._across and model.table == "emission" else _STATE
        self.thickness = 20
        self.type_size: float = HEADING_SIZE  # One size for all the names.
        self._brief = False
        self.setMinimumSectionSize(1)
        self.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.setSectionsClickable(True)
        self.setSectionsMovable(True)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.sectionDoubleClicked.connect(self.rename)
        self.sectionMoved.connect(self._dropped)
        self.customContextMenuRequested.connect(self._show_menu)

    def sizeHint(self) -> QSize:
        return QSize(self.thickness, self.thickness)

    def selectionChanged(self, selected: QItemSelection, deselected: QItemSelection) -> None:
        """Headings do not show the selection, and finding out which are wholly selected would visit every cell."""

    @property
    def shows_sums(self) -> bool:
        """A single sum that is off is told above the table."""
        return len(self._model.problems) > 1

    def choose_headings(self, sections: range, room: int) -> int:
        """Where names do not fit, parameters go by letters and states by initials. The answer is the widest width."""
        model, scale = self._model, self._model.session.settings.text_scale

        def widest(size: int) -> int:
            return max(
                (text_width(self._heading(section)[:40], round(size * scale)) for section in sections), default=0
            )

        self._brief = False
        self._brief = not model.symbolic and widest(SMALLEST_SIZE) > room - 4
        return widest(HEADING_SIZE)

    def _heading(self, section: int) -> str:
        model = self._model
        cell, states = model.cell(0, section), model.scenario.states
        if self._brief and cell.table == "emission":
            return brief_heading(model.scenario, cell.column)
        if self._brief and cell.table == "transition" and len(states) <= _MOST_INITIALS:
            return initials(states)[cell.column]
        return model.column_name(section)

    def named(self, section: int) -> int | None:
        """The state or symbol that a section stands for, if it is one that can be changed now."""
        if not self._model.editable or not 0 <= section < self.count():
            return None
        if not self._across:
            return section
        cell = self._model.cell(0, section)
        fixed = cell.table in ("start", "end") or (cell.table == "emission" and not self._model.symbolic)
        return None if fixed else cell.column - self._model.columns.start

    def fill_menu(self, menu: QMenu, section: int) -> None:
        if (index := self.named(section)) is None:
            return
        rename, _move, remove = map(_, self._kind.labels)
        action(menu, rename, partial(self.rename, section))
        moves = (_("Move left"), _("Move right")) if self._across else (_("Move up"), _("Move down"))
        for text, to in zip(moves, (section - 1, section + 1), strict=True):
            action(menu, text, partial(self._move, section, to)).setEnabled(self._may_move(section, to))
        if self._kind is _STATE:
            add_silent_action(menu, self._model.session, [index])
        action(menu, remove, partial(self._remove, index))

    def _remove(self, index: int) -> None:
        if self._kind is _SYMBOL:
            remove_symbols_asking(self._view, self._model.session, [index], self._model.variable)
        else:
            remove_states_asking(self._view, self._model.session, [index])

    def _edit(self, label: str, change: Callable[[Scenario], Scenario]) -> bool:
        return (self._model if self._kind is _SYMBOL else self._model.session).edit(_(label), change)

    def rename(self, section: int) -> None:
        """Tab goes on to the next name."""
        if (index := self.named(section)) is None:
            return
        view, session, kind = self._view, self._model.session, self._kind
        row, column = max(0, view.rowAt(0)), max(0, view.columnAt(0))
        view.scrollTo(self._model.index(row, section) if self._across else self._model.index(section, column))
        view.clearSelection()
        place, size = self.sectionViewportPosition(section), self.sectionSize(section)
        width = min(view.width(), max(110, size if self._across else self.width()))
        box = QRect(min(self.x() + place, view.width() - width), 0, width, self.height() + 4)
        editor = NameEditor(
            session,
            view,
            box if self._across else QRect(0, self.y() + place, width, size),
            self._model.headerData(section, self.orientation()),
            lambda name: self._edit(kind.labels[0], lambda scenario: kind.rename(scenario, index, name)),
        )
        editor.setAccessibleName(_(kind.labels[0]))
        editor.tabbed.connect(lambda step: self.rename(section + step))

    def _may_move(self, section: int, to: int) -> bool:
        filtered = self._across and bool(self._model.search)
        return not filtered and self.named(section) is not None and self.named(to) is not None

    def _move(self, section: int, to: int) -> None:
        index, target = self.named(section), self.named(to)
        if index is not None and target is not None and self._may_move(section, to):
            self._edit(self._kind.labels[1], lambda scenario: self._kind.move(scenario, index, target))

    def _dropped(self, section: int, _old: int, new: int) -> None:
        """The document holds the order, so the header's own is put back."""
        if new != section:
            self.moveSection(new, section)
            self._move(section, new)

    def _show_menu(self, position: QPoint) -> None:
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.fill_menu(menu, self.logicalIndexAt(position))
        if menu.isEmpty():
            menu.deleteLater()
        else:
            menu.popup(self.mapToGlobal(position))

    def paintSection(self, painter: QPainter, rect: QRect, section: int) -> None:
        painter.fillRect(rect, QColor(self._model.session.palette.paper))
        (self._paint_column if self._across else self._paint_row)(painter, rect, section)

    def _paint_column(self, painter: QPainter, rect: QRect, section: int) -> None:
        model, palette = self._model, states_palette(self._model.scenario, self._model.session.palette)
        total = _total(model.problems.get(("start", 0))) if self.shows_sums and not section else ""
        name, cell = self._heading(section), model.cell(0, section)
        colour = (
            palette.state(cell.column)
            if cell.table == "transition" and name != model.column_name(section)
            else palette.muted
        )
        colour = palette.bad if total else colour
        self._write(painter, rect, total or visible(name), colour, self.type_size)

    def _paint_row(self, painter: QPainter, rect: QRect, section: int) -> None:
        model, palette = self._model, states_palette(self._model.scenario, self._model.session.palette)
        scale = model.session.settings.text_scale
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        colour = QColor(palette.state(section))
        if model.scenario.emits(section):
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(colour)
        else:
            painter.setPen(QPen(colour, 1.4))
            painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.drawEllipse(QPointF(rect.left() + 5 * scale, rect.top() + rect.height() / 2), 4.5 * scale, 4.5 * scale)
        rect = rect.adjusted(round(15 * scale), 0, -2, 0)
        if self.shows_sums and (total := _total(model.problems.get((model.table, section)))):
            width = text_width(total, round(SMALLEST_SIZE * scale)) + 4
            self._write(painter, rect.adjusted(rect.width() - width, 0, 0, 0), total, palette.bad, SMALLEST_SIZE)
            rect.adjust(0, 0, -width, 0)
        self._write(painter, rect, model.scenario.states[section], palette.ink, self.type_size)

    def _write(self, painter: QPainter, rect: QRect, text: str, colour: str, size: float) -> None:
        scale = self._model.session.settings.text_scale
        text, face = fitted(text[:200], rect.width() - 2, max(SMALLEST_SIZE, int(size * scale + 1e-6)), SMALLEST_SIZE)
        painter.setFont(face)
        painter.setPen(QColor(colour))
        side = Align.AlignHCenter if self._across else Align.AlignLeft
        painter.drawText(rect, side | Align.AlignVCenter | Qt.TextFlag.TextSingleLine, text)


def _total(problem: Finding | None) -> str:
    if problem is None or problem.total is None:
        return ""
    return "Σ " + format_probability(problem.total)
