"""A Plot on a pyqtgraph plot item."""

from collections.abc import Iterator, Sequence
from html import escape
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QPainter

from hmmgui.export.painting.drawings import font
from hmmgui.figures.palette import Palette
from hmmgui.figures.plot import Bars, Line, Plot, Rule
from hmmgui.text.numerals import format_number

_LONG = 2_000  # Points past which a line is downsampled, and drawn with the fast one-pixel pen.
_EXPORT_SCALE = 1.25  # An exported plot is larger than one on screen, and is often shrunk on its page.


class _Axis(pg.AxisItem):  # type: ignore[misc]
    whole = False
    least_gap = 12
    names: Sequence[str] | None = None

    def tickSpacing(self, low: float, high: float, size: float) -> Any:
        levels = super().tickSpacing(low, high, size)[:2]
        if self.orientation == "left":  # On a low plot the labels would overlap.
            while levels and levels[0][0] * size < self.least_gap * abs(high - low) and size > self.least_gap:
                levels = [(2 * levels[0][0], 0)]
        if not self.whole:
            return levels
        return [(spacing, offset) for spacing, offset in levels if spacing % 1 == 0] or [(1, 0)]

    def tickStrings(self, values: list[float], scale: float, spacing: float) -> list[str]:
        if self.names is not None:
            return [str(self.names[round(x)]) if 0 <= round(x) < len(self.names) else "" for x in values]
        return [format_number(round(x / spacing) * spacing, 10) for x in values]


class _Legend(pg.GraphicsWidget):  # type: ignore[misc]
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
                painter.drawLine(place, place + QPointF(1.5 * size, 0))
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
    item.keys = _Legend()
    item.layout.removeItem(item.getAxis("top"))
    item.layout.addItem(item.keys, 1, 1)
    return item


def fill(item: Any, plot: Plot, palette: Palette, scale: float = 1) -> list[tuple[Any, Line]]:
    """Returns each line with its curve, for clicks. pyqtgraph reads titles and labels as HTML."""
    size = round(12 * scale)
    item.clear()
    item.keys.show_keys([each for each in plot.items if isinstance(each, Line) and each.label], palette.ink, size)
    item.setTitle(escape(plot.title) or None, color=palette.ink, size=f"{size + 1}px", bold=True)
    if plot.title:
        item.titleLabel.setMaximumHeight(size + 10)
        item.layout.setRowFixedHeight(0, size + 10)
    for side, label in (("bottom", plot.x_label), ("left", plot.y_label)):
        axis = item.getAxis(side)
        axis.least_gap = 1.2 * size
        axis.enableAutoSIPrefix(False)
        axis.setPen(palette.line)
        axis.setTextPen(palette.muted)
        axis.setStyle(tickFont=font(size), tickLength=3)
        axis.setLabel(escape(label) or None, **{"color": palette.muted, "font-size": f"{size}px"})
    bottom = item.getAxis("bottom")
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
    item.enableAutoRange()
    if plot.x_range:
        item.setXRange(*plot.x_range, padding=0.02)
    if plot.y_range:
        item.setYRange(*plot.y_range, padding=0.04)
    return curves


def paint_plot(painter: QPainter, plot: Plot, palette: Palette, area: QRectF) -> None:
    """Off screen. pyqtgraph's own SVG exporter fails with this Qt, so its scene is rendered instead."""
    view, item = pg.GraphicsView(background=None), new_plot_item()
    view.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
    view.setCentralItem(item)
    view.resize(area.size().toSize())
    view.show()
    fill(item, plot, palette, _EXPORT_SCALE)
    # The axes learn how much room their labels need only by being painted.
    for _pass in range(2):
        view.grab()
        item.layout.activate()
    for part in view.scene().items():
        if hasattr(part, "setExportMode"):
            part.setExportMode(True, {"antialias": True, "resolutionScale": 1})
    view.scene().render(painter, area, area)
    view.close()
    view.deleteLater()


def _pen(line: Line, width: float) -> Any:
    return pg.mkPen(line.colour, width=width, style=Qt.PenStyle.DashLine if line.dashed else Qt.PenStyle.SolidLine)


def _add_line(item: Any, line: Line) -> Any:
    x, y = np.asarray(line.x, dtype=float), np.asarray(line.y, dtype=float)
    long = len(x) > _LONG
    curve = pg.PlotDataItem(
        x,
        y,
        pen=_pen(line, 1 if long else line.weight) if line.weight else None,
        connect="finite",
        antialias=not long,
        **(
            {"symbol": "o", "symbolSize": line.dots, "symbolBrush": line.colour, "symbolPen": None} if line.dots else {}
        ),
    )
    item.addItem(curve)
    if long:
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
