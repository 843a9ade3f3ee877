"""A table view whose columns leave room for long data."""

from PySide6.QtGui import QResizeEvent

from hmmgui.gui.state.session import Session
from hmmgui.gui.widgets.table_view import TableView
from hmmgui.table import Table

_MOST_SPACED = 30


class SpacedTable(TableView):
    """Each column is wide enough for the last row, where the counts are longest, and any spare width is shared."""

    def __init__(self, session: Session, name: str) -> None:
        super().__init__(session, name)
        self._widths: list[int] = []

    def show_table(self, table: Table, digits: int = 4) -> None:
        self.horizontalHeader().setStretchLastSection(False)
        super().show_table(table, digits)
        last = (self.model().index(table.length - 1, place) for place in range(min(len(table.header), _MOST_SPACED)))
        self._widths = [max(self.columnWidth(cell.column()), self.sizeHintForIndex(cell).width() + 4) for cell in last]
        self._share_width()

    def resizeEvent(self, event: QResizeEvent, /) -> None:
        super().resizeEvent(event)
        self._share_width()

    def _share_width(self) -> None:
        spare = max(0, self.viewport().width() - sum(self._widths)) // max(1, len(self._widths))
        for place, width in enumerate(self._widths):
            self.setColumnWidth(place, width + spare)
