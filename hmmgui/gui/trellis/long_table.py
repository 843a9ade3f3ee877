"""A table whose copying does not hold up the window, however long it is."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from PySide6.QtGui import QGuiApplication

from hmmgui.export.tables import to_tsv
from hmmgui.gui.session import Session
from hmmgui.gui.table_view import TableView
from hmmgui.i18n import _
from hmmgui.progress import Progress
from hmmgui.table import Entry, Table

_COPIED_AT_ONCE = 3_000  # Cells.


class LongTableView(TableView):
    def __init__(self, session: Session, name: str) -> None:
        super().__init__(name)
        self._session = session

    def copy(self) -> None:
        small = self.table.length * len(self.table.header) <= _COPIED_AT_ONCE
        self._session.jobs.run("copy", partial(_text, self.table), self._copied, small=small, label=_("Copying…"))

    def _copied(self, text: str) -> None:
        QGuiApplication.clipboard().setText(text)
        self._session.notify(_("The table is on the clipboard."))


def _text(table: Table, progress: Progress) -> str:
    def row(number: int) -> Sequence[Entry]:
        progress.check()
        progress.fraction = number / table.length
        return table.row(number)

    return to_tsv(replace(table, row=row))
