"""How a cell is painted, and how it is typed in."""

from functools import lru_cache

from PySide6.QtCore import QEvent, QObject, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QFocusEvent, QFont, QFontMetrics, QKeyEvent, QPainter, QPen
from PySide6.QtWidgets import QStyle, QStyledItemDelegate, QStyleOptionViewItem, QWidget

from hmmgui.export.painting.drawings import font
from hmmgui.gui.panels.tables.model import MatrixModel
from hmmgui.gui.widgets.controls import set_role
from hmmgui.gui.widgets.editors import Editor
from hmmgui.gui.widgets.table_view import AnyIndex
from hmmgui.scenario import Cell
from hmmgui.scenario.edits import values

Key = Qt.Key
NUMBER_SIZE, CROWDED_SIZE, SMALLEST_SIZE = 14, 12, 11
MARGINS, LEAST_MARGINS = 8, 4  # Of a cell, left and right together.
_TREND_WIDTH = 5  # What a number leaves to its ▲ or ▼, besides most of the margins.
INTERVAL_HEIGHT = 12  # Of the line beneath a number.
_LEAVING_KEYS = (Key.Key_Return, Key.Key_Enter, Key.Key_Tab, Key.Key_Backtab, Key.Key_Up, Key.Key_Down)
_RETURNING = (Qt.FocusReason.PopupFocusReason, Qt.FocusReason.ActiveWindowFocusReason)  # A menu or a dialog.


@lru_cache(4096)
def text_width(text: str, size: int, bold: bool = False) -> int:
    return QFontMetrics(font(size, bold)).horizontalAdvance(text)


def fitting_size(text: str, room: int, largest: int, smallest: int, bold: bool = False) -> int:
    return next((size for size in range(largest, smallest, -1) if text_width(text, size, bold) <= room), smallest)


@lru_cache(4096)
def fitted(text: str, room: int, largest: int, smallest: int, bold: bool = False) -> tuple[str, QFont]:
    """In smaller type if that makes it fit; else cut short."""
    size = fitting_size(text, room, largest, smallest, bold)
    face = font(size, bold)
    if text_width(text, size, bold) <= room:
        return text, face
    # A number, and a name like “Match 12”, are told apart by their ends.
    cut = Qt.TextElideMode.ElideMiddle if text[-1:].isdigit() else Qt.TextElideMode.ElideRight
    return QFontMetrics(face).elidedText(text, cut, room), face


class CellEditor(Editor):
    def __init__(self, parent: QWidget, delegate: QStyledItemDelegate, model: MatrixModel) -> None:
        super().__init__(parent, alignment=Qt.AlignmentFlag.AlignCenter)
        self._delegate, self._model = delegate, model
        self.place = 0, 0
        self.textEdited.connect(self._unmark)

    def commit(self) -> bool:
        if not self._model.setData(self._model.index(*self.place), self.text()):
            set_role(self, "error")
            return False
        self.discard()
        return True

    def discard(self) -> None:
        self._delegate.closeEditor.emit(self, QStyledItemDelegate.EndEditHint.NoHint)

    def _unmark(self) -> None:
        set_role(self, "")


class CellDelegate(QStyledItemDelegate):
    left = Signal(int)  # The key by which a good entry was left.

    def __init__(self, model: MatrixModel, view: QWidget) -> None:
        super().__init__(view)
        self._model, self._view = model, view
        self.type_size = NUMBER_SIZE  # In pixels; one size for the whole table.

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: AnyIndex) -> None:
        model, session = self._model, self._model.session
        cell, palette, scale = model.cell_at(index), session.palette, session.settings.text_scale
        unused = model.scenario.is_unused(cell)
        value = 0.0 if unused else model.scenario.value(cell)
        used = cell in session.highlight.parameters or cell == session.pointed_cell
        selected = bool(option.state & QStyle.StateFlag.State_Selected) and self._is_active()
        box = QRectF(option.rect).adjusted(1.5, 1.5, -1.5, -1.5)
        fill = palette.paper if unused else palette.tint(palette.shade, 0.1 + 0.9 * self._strength(cell, value))
        if model.problem_at(cell):
            fill = palette.tint(palette.bad, 0.08 + 0.14 * self._strength(cell, value))
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        lit = cell == session.pointed_cell or (used and selected)
        painter.setBrush(QColor(palette.tint(palette.accent, 0.3) if lit else fill))
        if selected:
            painter.setPen(QPen(QColor(palette.state(0)), 2))
        elif used:
            painter.setPen(QPen(QColor(palette.accent), 2))
        elif cell in session.highlight.rivals:
            painter.setPen(QPen(QColor(palette.tint(palette.accent, 0.6)), 1.2, Qt.PenStyle.DashLine))
        else:
            painter.setPen(Qt.PenStyle.NoPen)
        painter.drawRoundedRect(box, 4, 4)
        old = model.former_value(cell)
        beside = 0 if old is None else _TREND_WIDTH
        text, room = model.label(cell), option.rect.width() - MARGINS - beside
        size = max(SMALLEST_SIZE, min(self.type_size, option.rect.height() - 5))
        digits = session.settings.notation.digits
        while digits > 1 and text_width(text, size) > room:  # Only some cells were measured to choose the size.
            digits -= 1
            text = model.label(cell, digits)
        crowded = text_width(text, size) > room
        room += (MARGINS + beside - LEAST_MARGINS) * (digits == 1)
        text, face = fitted(text, room, size, SMALLEST_SIZE, used and text_width(text, size, True) <= room)
        painter.setFont(face)
        trend = None if old is None else palette.good if value > old else palette.bad
        ink = palette.ink if value or used else palette.muted
        painter.setPen(QColor(trend if trend and crowded else ink))  # With no room for ▲ or ▼, the colour tells.
        interval, below = model.interval(cell), round(INTERVAL_HEIGHT * scale)
        marked = box.adjusted(1.5, 0, -beside - 3.5, 0) if trend and not crowded else box
        painter.drawText(marked.adjusted(0, 0, 0, -below * bool(interval)), Qt.AlignmentFlag.AlignCenter, text)
        if interval:
            text, face = fitted(interval, option.rect.width() - 4, round(SMALLEST_SIZE * scale), SMALLEST_SIZE)
            painter.setFont(face)
            painter.drawText(box, Qt.AlignmentFlag.AlignHCenter | Qt.AlignmentFlag.AlignBottom, text)
        if trend and not crowded:
            _paint_trend(painter, box, trend == palette.good, QColor(trend))
        if values.is_locked(model.scenario, cell):
            _paint_lock(painter, box, QColor(palette.muted))
        painter.restore()

    def _is_active(self) -> bool:
        """A selection shows only while it can be acted on, so that the step's own marks stand alone."""
        focus = self._view.window().focusWidget()
        return focus is not None and self._view.isAncestorOf(focus)

    def _strength(self, cell: Cell, value: float) -> float:
        scenario = self._model.scenario
        if scenario.is_probability(cell):
            return min(1.0, max(0.0, value))
        column = scenario.grids[cell.table].values[scenario.emitting_states or slice(None), cell.column]
        low, high = min(0.0, float(column.min())) / 2, float(column.max()) / 2
        return 0.7 * (value / 2 - low) / (high - low) if high > low else 0

    def createEditor(self, parent: QWidget, option: QStyleOptionViewItem, index: AnyIndex) -> QWidget:
        editor = CellEditor(parent, self, self._model)
        editor.setAccessibleName(self._model.column_name(index.column()))
        return editor

    def updateEditorGeometry(self, editor: QWidget, option: QStyleOptionViewItem, index: AnyIndex) -> None:
        editor.setGeometry(option.rect)
        if isinstance(editor, CellEditor):
            editor.place = index.row(), index.column()

    def eventFilter(self, editor: QObject, event: QEvent) -> bool:
        """A bad entry stays in its editor, to be mended."""
        if isinstance(event, QFocusEvent) and event.lostFocus() and event.reason() in _RETURNING:
            return False
        pressed = isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress and event.key()
        if pressed not in _LEAVING_KEYS or not isinstance(editor, CellEditor):
            return super().eventFilter(editor, event)
        if editor.commit():
            self.left.emit(pressed)
        return True


def _paint_trend(painter: QPainter, box: QRectF, rose: bool, colour: QColor) -> None:
    x = box.right() - 4
    base, tip = (box.top() + 6.5, box.top() + 1.5) if rose else (box.bottom() - 6.5, box.bottom() - 1.5)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(colour)
    painter.drawPolygon([QPointF(x - 3, base), QPointF(x + 3, base), QPointF(x, tip)])


def _paint_lock(painter: QPainter, box: QRectF, colour: QColor) -> None:
    x, y = box.left() + 3, box.top() + 3
    painter.setPen(QPen(colour, 1.1))
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.drawRoundedRect(QRectF(x + 1.5, y, 4, 6), 2, 2)
    painter.fillRect(QRectF(x, y + 3.5, 7, 5), colour)
