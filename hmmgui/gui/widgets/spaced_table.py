"""A table view whose columns leave room for long data."""

from collections.abc import Container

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
        self.dispensable: Container[int] = ()  # Columns that are hidden where the table would scroll sideways.

    @property
    def least_width(self) -> int:
        needed = sum(width for place, width in enumerate(self._widths) if place not in self.dispensable)
        return needed + self.verticalScrollBar().sizeHint().width() + 2 * self.frameWidth()

    def show_table(self, table: Table, digits: int = 4) -> None:
        self.horizontalHeader().setStretchLastSection(False)
        for place in range(len(self._widths)):
            self.showColumn(place)
        super().show_table(table, digits)
        last = (self.model().index(table.length - 1, place) for place in range(min(len(table.header), _MOST_SPACED)))
        self._widths = [max(self.columnWidth(cell.column()), self.sizeHintForIndex(cell).width() + 4) for cell in last]
        self._share_width()

    def resizeEvent(self, event: QResizeEvent, /) -> None:
        super().resizeEvent(event)
        self._share_width()

    def _share_width(self) -> None:
        room = self.viewport().width()
        hidden = self.dispensable if sum(self._widths) > room else ()
        shown = [width for place, width in enumerate(self._widths) if place not in hidden]
        spare = max(0, room - sum(shown)) // max(1, len(shown))
        for place, width in enumerate(self._widths):
            self.setColumnHidden(place, place in hidden)
            self.setColumnWidth(place, width + spare)
