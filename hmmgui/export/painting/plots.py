"""A Plot on a pyqtgraph plot item."""

import math
from collections.abc import Iterator, Sequence
from html import escape
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QPainter
from PySide6.QtWidgets import QGraphicsPathItem

from hmmgui.export.painting.drawings import font
from hmmgui.figures.palette import Palette, channels
from hmmgui.figures.plot import Bars, Image, Line, Plot, Rule, Text
from hmmgui.text.numerals import format_number

_LONG = 2_000  # Points past which a line is downsampled, and drawn with the fast one-pixel pen.
_FAR = 1e6
_LEAST_PIXELS = 1000  # An image's cells are repeated up to this size, since viewers of PDF and SVG blur a small one.


class _Axis(pg.AxisItem):  # type: ignore[misc]
    whole = False
    least_gap = 12
    names: Sequence[str] | None = None
    upright_label = "", 12  # Of the left axis: the whole text, and its size.

    def resizeEvent(self, event: object = None) -> None:
        """A label that is taller than its plot ends in an ellipsis."""
        text, size = self.upright_label
        if text and (plot := self.parentItem()):
            middle = self.geometry().center().y()
            room = 2 * min(middle, plot.size().height() - middle) - 6
            self.labelText = escape(QFontMetricsF(font(size)).elidedText(text, Qt.TextElideMode.ElideMiddle, room))
            self.label.setHtml(self.labelString())
        super().resizeEvent(event)

    def tickSpacing(self, low: float, high: float, size: float) -> Any:
        levels = super().tickSpacing(low, high, size)[:2]
        if self.whole:
            levels = [(spacing, offset) for spacing, offset in levels if spacing % 1 == 0] or [(1, 0)]
        if self.orientation == "left":  # On a low plot the labels would overlap.
            while levels and levels[0][0] * size < self.least_gap * abs(high - low) and size > self.least_gap:
                levels = [(2 * levels[0][0], 0)]
        elif self.names is not None and size > 0:
            least = self._label_width(low, high, 1) * abs(high - low) / size
            levels = levels if levels[0][0] >= least else [(math.ceil(least), 0)]
        elif levels and levels[0][0] * size < (self._label_width(low, high, levels[0][0]) - 4) * abs(high - low):
            levels = [(2 * levels[0][0], 0)]
        return levels

    def _label_width(self, low: float, high: float, spacing: float) -> float:
        """Of the widest among a few of the labels in view."""
        texts = self.tickStrings(np.linspace(low, high, 5).tolist(), 1, spacing)
        return max(map(QFontMetricsF(self.style["tickFont"] or font(12)).horizontalAdvance, texts)) + 8

    def tickStrings(self, values: list[float], scale: float, spacing: float) -> list[str]:
        if self.names is not None:
            return [str(self.names[round(x)]) if 0 <= round(x) < len(self.names) else "" for x in values]
        return [format_number(round(x / spacing) * spacing, 10) for x in values]


class Legend(pg.GraphicsWidget):  # type: ignore[misc]
    """A row of keys above the data, or more rows where one is too short."""

    _lines: Sequence[Line] = ()
    _size, _ink = 12, "#000000"

    def show_keys(self, lines: Sequence[Line], ink: str, size: int) -> None:
        self._lines, self._ink, self._size = lines, ink, size
        self.resizeEvent(None)
        self.update()

    def resizeEvent(self, _event: object) -> None:
        self.setFixedHeight(max((place.y() + self._size for place in self._places()), default=0))

    def paint(self, painter: QPainter, *_details: object) -> None:
        size = self._size
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setFont(font(size))
        for line, place in zip(self._lines, self._places(), strict=True):
            if line.weight:
                pen = _pen(line, line.weight)
                pen.setCosmetic(False)
                painter.setPen(pen)
                cap = QPointF(line.weight / 2, 0)
                painter.drawLine(place + cap, place + QPointF(1.5 * size, 0) - cap)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(line.colour))
            if line.dots:
                painter.drawEllipse(place + QPointF(0.75 * size, 0), line.dots / 2, line.dots / 2)
            painter.setPen(QColor(self._ink))
            painter.drawText(place + QPointF(2 * size, 0.36 * size), line.label)

    def _places(self) -> Iterator[QPointF]:
        size, metrics = self._size, QFontMetricsF(font(self._size))
        x, y = 0.0, 0.7 * size
        for line in self._lines:
            width = 2 * size + metrics.horizontalAdvance(line.label)
            if x and x + width > self.size().width():
                x, y = 0, y + 1.4 * size
            yield QPointF(x, y)
            x += width + size


def new_plot_item() -> Any:
    item = pg.PlotItem(axisItems={"left": _Axis("left"), "bottom": _Axis("bottom")}, enableMenu=False)
    item.hideButtons()
    item.layout.setContentsMargins(2, 4, 12, 2)
    item.keys = Legend()
    item.layout.removeItem(item.getAxis("top"))
    item.layout.addItem(item.keys, 1, 1)
    return item


def fill(item: Any, plot: Plot, palette: Palette, scale: float = 1) -> list[tuple[Any, Line]]:
    """Returns each line with its curve, for clicks. pyqtgraph reads titles and labels as HTML."""
    size = round(12 * scale)
    item.clear()
    item.keys.show_keys([each for each in plot.items if isinstance(each, Line) and each.label], palette.ink, size)
    note = plot.note and f'<br><span style="font-size:{size - 1}px;font-weight:normal">{escape(plot.note)}</span>'
    title = escape(plot.title) + note
    item.setTitle(title or None, color=palette.ink, size=f"{size + 1}px", bold=True)
    if title:
        height = (size + 10) * (2 if note else 1)
        item.titleLabel.setMaximumHeight(height)
        item.layout.setRowFixedHeight(0, height)
    for side, label in (("bottom", plot.x_label), ("left", plot.y_label)):
        item.showAxis(side, plot.axes or side == "bottom")
        axis = item.getAxis(side)
        axis.least_gap = (1.2 if plot.y_names is None else 0.95) * size
        axis.upright_label = label if side == "left" else "", size
        axis.enableAutoSIPrefix(False)
        axis.setPen(palette.line if plot.axes else None)
        axis.setTextPen(palette.muted)
        axis.setStyle(tickFont=font(size), tickLength=3, showValues=plot.axes)
        axis.setLabel(escape(label) or None, **{"color": palette.muted, "font-size": f"{size}px"})
        axis.resizeEvent()
    bottom, left = item.getAxis("bottom"), item.getAxis("left")
    left.whole, left.names = plot.y_names is not None, plot.y_names
    bottom.whole, bottom.names = plot.whole_x or plot.x_names is not None, plot.x_names
    curves = []
    for shown in plot.items:
        match shown:
            case Line():
                curves.append((_add_line(item, shown), shown))
            case Bars():
                item.addItem(
                    pg.BarGraphItem(
                        x=shown.x, height=shown.heights, width=shown.width, brush=shown.colour, pen=pg.mkPen(None)
                    )
                )
            case Rule():
                _add_rule(item, shown, size)
            case Text():
                text = pg.TextItem(shown.text, shown.colour, anchor=shown.anchor)
                text.setFont(font(size))
                text.setPos(shown.x, shown.y)
                item.addItem(text)
            case Image():
                item.addItem(_image(shown))
    item.setAspectLocked(plot.equal, plot.x_unit)
    item.enableAutoRange()
    if plot.equal and plot.x_range and plot.y_range:
        item.setRange(xRange=plot.x_range, yRange=plot.y_range, padding=0.04)
        return curves
    if plot.x_range:
        item.setXRange(*plot.x_range, padding=0.02)
    if plot.y_range:
        item.setYRange(*plot.y_range, padding=0.04)
    return curves


def _image(image: Image) -> Any:
    cells = image.cells
    for axis, length in enumerate(cells.shape):
        cells = cells if 2 * length > _LEAST_PIXELS else cells.repeat(_LEAST_PIXELS // length, axis)
    colours = np.zeros((256, 3), np.uint8)
    colours[: len(image.colours)] = [channels(colour) for colour in image.colours]
    (left, right), (low, high) = image.x_range, image.y_range
    rect = QRectF(left, low, right - left, high - low)
    return pg.ImageItem(cells, axisOrder="row-major", lut=colours, levels=(0, 255), rect=rect)


def _pen(line: Line, width: float) -> Any:
    return pg.mkPen(line.colour, width=width, style=Qt.PenStyle.DashLine if line.dashed else Qt.PenStyle.SolidLine)


def _add_line(item: Any, line: Line) -> Any:
    x, y = np.asarray(line.x, dtype=float), np.asarray(line.y, dtype=float)
    long, seen = len(x) > _LONG, np.isfinite(x) & np.isfinite(y)
    pen = _pen(line, 1 if long else line.weight) if line.weight else None
    # A PlotDataItem thins a long line and clips far points, but draws itself anew at each change of the view.
    plain = not long and np.abs(y[seen]).max(initial=0) < _FAR
    curve = (pg.PlotCurveItem if plain else pg.PlotDataItem)(x, y, pen=pen, connect="finite", antialias=not long)
    if line.fill:
        inside = QGraphicsPathItem(pg.arrayToQPath(x, y, connect="finite"))
        inside.setBrush(QColor(line.fill))
        inside.setPen(pg.mkPen(None))
        item.addItem(inside)
    item.addItem(curve)
    if line.dots and seen.any():  # As part of the curve, they would be made anew at each change of the view.
        item.addItem(
            pg.ScatterPlotItem(x[seen], y[seen], size=line.dots, brush=line.colour, pen=None, antialias=not long)
        )
    if long and (np.diff(x) >= 0).all() and line.weight:
        curve.setDownsampling(auto=True, method="peak")
        curve.setClipToView(True)
    return curve


def _add_rule(item: Any, rule: Rule, size: int) -> None:
    line = pg.InfiniteLine(
        rule.at, angle=90 if rule.vertical else 0, pen=pg.mkPen(rule.colour, style=Qt.PenStyle.DashLine)
    )
    if rule.label:
        # The label is a format string to pyqtgraph.
        text = rule.label.replace("{", "{{").replace("}", "}}")
        line.label = pg.InfLineLabel(line, text, position=0.92 if rule.vertical else 0.2, color=rule.colour)
        line.label.setFont(font(size))
    item.addItem(line)
