"""A PlotGrid on a pyqtgraph layout, and any chart painted off screen."""

from dataclasses import replace
from html import escape
from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter

from hmmgui.caching import cached_property
from hmmgui.export.painting.plots import Legend, fill, new_plot_item
from hmmgui.figures.palette import Palette
from hmmgui.figures.plot import Chart, Plot, PlotGrid

_EXPORT_SCALE = 1.25  # An exported plot is larger than one on screen, and is often shrunk on its page.
_HEAD = 2  # Rows of the layout: the title and the legend.


class GridItem(pg.GraphicsLayout):  # type: ignore[misc]
    """Its plot items are kept while the grid keeps its shape, so that a drag goes on across a redrawing."""

    def __init__(self) -> None:
        super().__init__()
        self.setContentsMargins(0, 0, 0, 0)
        self.setSpacing(0)
        self.setMinimumSize(1, 1)
        self.setMaximumSize(1e6, 1e6)  # Otherwise it shrinks while it is empty, and stays so.
        self.cells: list[Any] = []
        self._spare: list[Any] = []
        self._names: list[Any] = []
        self._shape: object = None
        self._title, self._keys = pg.LabelItem(), Legend()

    @cached_property
    def ruler(self) -> Any:
        """The x axis of a stack, in a row of its own so that the plots are equally high."""
        item = new_plot_item()
        item.setMouseEnabled(x=False, y=False)
        return item

    def show_grid(self, grid: PlotGrid, palette: Palette, scale: float = 1) -> None:
        size = round(12 * scale)
        if (
            shape := (len(grid.plots), grid.columns, bool(grid.row_names), bool(grid.title), grid.stacked)
        ) != self._shape:
            self._shape = shape
            self._lay_out(grid)
        self._title.setText(escape(grid.title), color=palette.ink, size=f"{size + 1}px", bold=True)
        self._keys.show_keys(grid.keys, palette.ink, size)
        for label, name in zip(self._names, grid.row_names, strict=True):
            label.setText(escape(name), color=palette.ink, size=f"{size}px")
            label.setMaximumHeight(2 * size)
        for number, (cell, plot) in enumerate(zip(self.cells, grid.plots, strict=True)):
            fill(cell, plot, palette, scale)
            self.layout.setRowStretchFactor(_HEAD + number // grid.columns, grid.heights[number] if grid.heights else 1)
        if grid.stacked and self.cells:
            self._share_axis(grid, palette, scale)

    def _share_axis(self, grid: PlotGrid, palette: Palette, scale: float) -> None:
        last = grid.plots[-1]
        fill(self.ruler, replace(last, y_label="", items=[], y_names=[]), palette, scale)
        self.ruler.getAxis("left").setPen(None)
        self.ruler.setFixedHeight(12 * scale * 3.6)
        self.ruler.setXRange(*self.cells[-1].viewRange()[0], padding=0)
        for cell in (*self.cells, self.ruler):
            cell.showAxis("bottom", cell is self.ruler)
            cell.layout.setContentsMargins(2, 0 if cell is self.ruler else 4, 12, 0)
            # One width for all, so that they line up.
            cell.getAxis("left").setWidth(12 * scale * (6 if last.y_label else 5))
            cell.getAxis("left").setStyle(hideOverlappingLabels=4 if len(self.cells) > 1 else False)

    def _lay_out(self, grid: PlotGrid) -> None:
        for number in range(self.layout.rowCount()):
            self.layout.setRowStretchFactor(number, 0)
        for number in range(self.layout.columnCount()):
            self.layout.setColumnStretchFactor(number, 0)
        for cell in self.cells:
            cell.clear()
        self.clear()
        self._spare += [new_plot_item() for _plot in grid.plots[len(self._spare) :]]
        self.cells = self._spare[: len(grid.plots)]
        self._names = [pg.LabelItem(justify="right") for _name in grid.row_names]
        if grid.title:
            self.addItem(self._title, 0, 1, colspan=grid.columns)
        self.addItem(self._keys, 1, 1, colspan=grid.columns)
        for number, label in enumerate(self._names):
            self.addItem(label, _HEAD + number, 0)
            self.layout.setAlignment(label, Qt.AlignmentFlag.AlignVCenter | Qt.AlignmentFlag.AlignRight)
        for number, cell in enumerate(self.cells):
            cell.setPreferredSize(1, 1)
            self.addItem(cell, _HEAD + number // grid.columns, 1 + number % grid.columns)
            self.layout.setColumnStretchFactor(1 + number % grid.columns, 1)
        if grid.stacked and self.cells:
            self.addItem(self.ruler, _HEAD + grid.rows, 1)
            self.ruler.setXLink(self.cells[-1])


def rows_of(grid: PlotGrid, first: int, count: int) -> PlotGrid:
    rows, plots = slice(first, first + count), slice(first * grid.columns, (first + count) * grid.columns)
    return replace(grid, plots=grid.plots[plots], row_names=grid.row_names[rows], heights=grid.heights[rows])


def paint_chart(painter: QPainter, chart: Chart, palette: Palette, area: QRectF) -> None:
    """pyqtgraph's own SVG exporter fails with this Qt, so its scene is rendered instead."""
    view, item = pg.GraphicsView(background=None), new_plot_item() if isinstance(chart, Plot) else GridItem()
    view.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
    view.setCentralItem(item)
    view.resize(area.size().toSize())
    view.show()
    if isinstance(chart, Plot):
        fill(item, chart, palette, _EXPORT_SCALE)
    else:
        item.show_grid(chart, palette, _EXPORT_SCALE)
    # The axes learn how much room their labels need only by being painted.
    for _pass in range(2):
        view.grab()
        for each in (item, *(item.cells if isinstance(item, GridItem) else ())):
            each.layout.activate()
    for part in view.scene().items():
        if isinstance(part, Legend):  # In an SVG it would be left with the clip of the item before it.
            part.setFlag(part.GraphicsItemFlag.ItemClipsToShape)
        if hasattr(part, "setExportMode"):
            part.setExportMode(True, {"antialias": True, "resolutionScale": painter.transform().m11()})
    view.scene().render(painter, area, area)
    view.close()
    view.deleteLater()
