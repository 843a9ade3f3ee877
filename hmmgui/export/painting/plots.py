"""A Plot on a pyqtgraph plot item."""

from collections.abc import Sequence
from html import escape
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter

from hmmgui.export.painting.drawings import font
from hmmgui.figures.palette import Palette
from hmmgui.figures.plot import Bars, Line, Plot, Rule
from hmmgui.numerals import format_number

_LONG = 2_000  # Points past which a line is thinned, and drawn with the fast one-pixel pen.


class _Axis(pg.AxisItem):  # type: ignore[misc]
    whole = False
    names: Sequence[str] | None = None

    def tickSpacing(self, low: float, high: float, size: float) -> Any:
        levels = super().tickSpacing(low, high, size)[:2]
        if not self.whole:
            return levels
        return [(spacing, offset) for spacing, offset in levels if spacing % 1 == 0] or [(1, 0)]

    def tickStrings(self, values: list[float], scale: float, spacing: float) -> list[str]:
        if self.names is not None:
            return [str(self.names[round(x)]) if 0 <= round(x) < len(self.names) else "" for x in values]
        return [format_number(round(x / spacing) * spacing, 10) for x in values]


def new_plot_item() -> Any:
    item = pg.PlotItem(axisItems={"left": _Axis("left"), "bottom": _Axis("bottom")}, enableMenu=False)
    item.hideButtons()
    item.layout.setContentsMargins(2, 4, 12, 2)
    item.addLegend(offset=(-8, -8), verSpacing=-6)
    return item


def fill(item: Any, plot: Plot, palette: Palette, scale: float = 1) -> list[tuple[Any, Line]]:
    """Returns each line with its curve, for clicks. pyqtgraph reads titles and legends as HTML."""
    size = round(12 * scale)
    item.clear()
    item.legend.setLabelTextColor(palette.ink)
    item.legend.setLabelTextSize(f"{size}px")
    item.legend.setBrush(pg.mkBrush(palette.paper + "d0"))
    item.setTitle(escape(plot.title) or None, color=palette.ink, size=f"{size + 1}px", bold=True)
    for side, label in (("bottom", plot.x_label), ("left", plot.y_label)):
        axis = item.getAxis(side)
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
    item.legend.setVisible(bool(item.legend.items))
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
    fill(item, plot, palette)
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


def _add_line(item: Any, line: Line) -> Any:
    x, y = np.asarray(line.x, dtype=float), np.asarray(line.y, dtype=float)
    long = len(x) > _LONG
    style = Qt.PenStyle.DashLine if line.dashed else Qt.PenStyle.SolidLine
    curve = pg.PlotDataItem(
        x,
        y,
        pen=pg.mkPen(line.colour, width=1 if long else line.weight, style=style) if line.weight else None,
        name=escape(line.label) or None,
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
