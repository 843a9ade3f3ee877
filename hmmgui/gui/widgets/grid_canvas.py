"""A widget that shows a PlotGrid. Importing it loads pyqtgraph."""

from dataclasses import replace

import pyqtgraph as pg
from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QScrollBar, QSizePolicy, QWidget

from hmmgui.export.painting.grids import GridItem, rows_of
from hmmgui.figures.plot import PlotGrid
from hmmgui.gui.state.session import Session
from hmmgui.gui.widgets.controls import row
from hmmgui.i18n import _

_LEAST_STACKED, _AXIS = 40, 44  # Heights in pixels.
_LEAST_WIDTH, _LEAST_HEIGHT = 200, 130

_MANY = 12  # Plots.


class GridCanvas(QWidget):
    """Only the rows that fit are drawn, and a scroll bar chooses which. The title and the legend are left out."""

    drawn = Signal()

    def __init__(self, session: Session, name: str, least_height: int = _LEAST_HEIGHT) -> None:
        super().__init__()
        self._session, self._least_height = session, least_height
        self.grid = PlotGrid("", [])
        self._fitted = 0, 0
        self.item = GridItem()
        self.graphics = pg.GraphicsView(background=None)
        self.graphics.setCentralItem(self.item)
        self.graphics.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.graphics.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.bar = QScrollBar(Qt.Orientation.Vertical)
        self.bar.setMaximum(0)
        self.bar.hide()
        self.bar.setAccessibleName(_("Variables"))
        self.bar.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.bar.valueChanged.connect(self._draw_rows)
        self._resized = QTimer(self, singleShot=True, interval=1)  # Opening a page resizes it several times.
        self._resized.timeout.connect(self._refit)
        self.setAccessibleName(name)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setMinimumSize(120, 100)
        layout = row(self.graphics, self.bar, spacing=0)
        layout.setStretch(0, 1)
        self.setLayout(layout)

    def show_grid(self, grid: PlotGrid) -> None:
        self.grid = grid
        self._draw_rows()

    @property
    def first_plot(self) -> int:
        return self.bar.value() * self._fitted[1]

    def bring_into_view(self, plot: int) -> None:
        rows, columns = self._fitted
        self.bar.setValue(min(max(self.bar.value(), plot // columns - rows + 1), plot // columns))

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if len(self.grid.plots) > _MANY:
            self._resized.start()
        else:
            self._refit()

    def _refit(self) -> None:
        if self._fitting() != self._fitted:
            self._draw_rows()

    def _fitting(self) -> tuple[int, int]:
        """How many rows and columns."""
        grid, scale = self.grid, self._session.settings.text_scale
        width, height = self.width() / scale, self.height() / scale
        columns = max(1, min(grid.columns, int(width // _LEAST_WIDTH)))
        rows = (height - _AXIS) // _LEAST_STACKED if grid.stacked else height // self._least_height
        return min(max(1, int(rows)), replace(grid, columns=columns).rows), columns

    def _draw_rows(self) -> None:
        self._fitted = rows, columns = self._fitting()
        grid = replace(self.grid, title="", keys=(), columns=columns)
        self.bar.blockSignals(True)
        self.bar.setMaximum(grid.rows - rows)
        self.bar.setPageStep(rows)
        self.bar.blockSignals(False)
        self.bar.setVisible(rows < grid.rows)
        self.graphics.setBackground(self._session.palette.paper)
        self.item.show_grid(
            rows_of(grid, self.bar.value(), rows), self._session.palette, self._session.settings.text_scale
        )
        for cell in self.item.cells:
            cell.setMouseEnabled(x=False, y=False)
        self.drawn.emit()
